"""Rewriting DuckDB SQL for a database, only where the result is known to be the same."""
