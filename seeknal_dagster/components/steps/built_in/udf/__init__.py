"""The `udf` step, and how each engine calls a user's function."""
