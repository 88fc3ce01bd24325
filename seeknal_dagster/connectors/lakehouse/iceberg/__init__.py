"""Iceberg tables, through pyiceberg or through Spark."""
