"""Delta tables, through deltalake or through Spark."""
