"""Where users' code runs: its imports, environment, output, errors and frames."""
