"""Scores and their uncertainty, computed from a cube alone."""
