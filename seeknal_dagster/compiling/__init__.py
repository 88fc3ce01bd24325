"""A node as a script that runs without this package."""
