"""JSON files: the shape of their records, and their values without loss."""
