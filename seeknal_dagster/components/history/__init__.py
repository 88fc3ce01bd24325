"""Tables that keep rows from one load to the next."""
