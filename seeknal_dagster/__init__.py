"""Run Seeknal projects as Dagster assets."""
