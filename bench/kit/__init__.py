"""The plugin author's kit: a package to start from, and checks."""
