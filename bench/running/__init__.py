"""Carrying out a plan: supervised workers, the journal, and the keys that keep it fresh."""
