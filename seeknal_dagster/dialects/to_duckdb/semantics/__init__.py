"""Spark's rules for types, casts, arithmetic and patterns, written as DuckDB SQL."""
