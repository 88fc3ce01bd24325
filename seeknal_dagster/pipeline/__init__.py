"""What users' Python files import, how their nodes are found, and how their functions run."""
