"""Reading from and writing to the places where data lives."""
