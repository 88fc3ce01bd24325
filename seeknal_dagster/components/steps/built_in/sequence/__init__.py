"""The `sequence` step: its entries, and the SQL of each."""
