"""The answer for a user's own data."""
