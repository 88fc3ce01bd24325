"""The column functions, and translation between SQL dialects."""
