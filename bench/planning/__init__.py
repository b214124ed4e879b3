"""From what the user asked for to a plan of trials, and each trial's data."""
