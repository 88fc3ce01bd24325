"""What users' Python files import as `seeknal.*`."""
