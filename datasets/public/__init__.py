"""Public recordings with a known direction. The project ships none of their files."""
