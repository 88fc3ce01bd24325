"""Running a user's SQL, and querying the rows that a node reads."""
