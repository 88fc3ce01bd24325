"""Delta and Iceberg tables, with and without a JVM."""
