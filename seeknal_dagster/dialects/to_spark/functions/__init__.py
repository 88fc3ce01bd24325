"""The functions that are known to translate, by name and by the kinds of their arguments."""
