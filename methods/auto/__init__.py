"""`auto`: the other methods' evidence, each kind weighed by how far its assumptions hold for the pair."""
