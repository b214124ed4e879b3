"""Leaderboards for people: in the terminal, as documents and as figures."""
