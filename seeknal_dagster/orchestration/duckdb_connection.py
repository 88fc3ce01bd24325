"""A resource of dagster-duckdb as one of the project's connections."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from seeknal_dagster.errors import UsageError
from seeknal_dagster.project.project import Project

CONNECTION = "duckdb"


def with_duckdb_resource(project: Project, resource: Any) -> Project:
    """Its own `get_connection` is not used, since that waits 102 s on a locked file."""
    if not resource.database or resource.database.startswith((":memory:", "md:")):
        raise UsageError("The `duckdb` resource must name a file in `database`.")
    keys = {
        **(project.profiles.connections.get(CONNECTION) or {}),
        "type": "duckdb",
        "path": str(Path(resource.database).expanduser().absolute()),
        "connection_config": dict(resource.connection_config),
    }
    connections = {**project.profiles.connections, CONNECTION: keys}
    profiles = project.profiles.model_copy(update={"connections": connections})
    return replace(project, profiles=profiles)
