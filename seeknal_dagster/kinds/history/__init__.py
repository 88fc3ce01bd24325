"""Combining a load with the rows that a node has stored."""
