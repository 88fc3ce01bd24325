"""The options of tables that keep rows from one load to the next."""
