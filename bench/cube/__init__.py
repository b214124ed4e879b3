"""The result of a run: its schema, its file, and ways to select and combine it."""
