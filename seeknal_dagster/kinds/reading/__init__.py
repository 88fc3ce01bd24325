"""How a source gets its rows: by increments, from its database, or on Spark."""
