"""Spark SQL as DuckDB SQL that gives the same values, types and errors, or a refusal by name.

The modules here read the syntax. `functions` is the table of functions, which the `sequence` step
offers too, and `semantics` writes Spark's operators and casts in DuckDB's SQL.
"""
