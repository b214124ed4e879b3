"""Finding plugins, reading their parameters, checking them, and writing new ones."""
