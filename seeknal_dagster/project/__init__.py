"""A project's files as typed, frozen values. Knows nothing of how nodes are built."""
