"""Reading Spark SQL and writing it for DuckDB. The only part of `dialects` that needs sqlglot."""
