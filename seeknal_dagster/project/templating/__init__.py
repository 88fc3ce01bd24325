"""Seeknal's `{{ }}`: the keys that it can name, and putting their values in place."""
