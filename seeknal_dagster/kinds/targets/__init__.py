"""The places outside the warehouse that a node delivers to."""
