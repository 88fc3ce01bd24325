"""A project's graph as data: writing it, reading it and comparing two."""
