"""Immutable data files, and the state that points to them."""
