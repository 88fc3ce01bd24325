"""Everything that Dagster sees, and the only importer of Dagster."""
