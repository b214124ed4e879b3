"""Fitting `auto-graph` to simulated networks, which share no code with the leaderboards' generators."""
