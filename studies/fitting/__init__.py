"""Fitting the weights of `auto` to simulated systems."""
