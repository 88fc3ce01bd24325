"""Semantic models and metrics: their definitions, and the SQL that answers them."""
