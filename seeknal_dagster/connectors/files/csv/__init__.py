"""CSV files: finding the table in one, and reading many as one."""
