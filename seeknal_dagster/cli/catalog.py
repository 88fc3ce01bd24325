"""The command that lists a database's tables."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from seeknal_dagster.cli import options
from seeknal_dagster.cli.display import print_json, print_table
from seeknal_dagster.errors import BuildError, ProjectError, UsageError, did_you_mean

if TYPE_CHECKING:
    from seeknal_dagster.planning.tasks import BoundProject

Tables = dict[tuple[str, str], dict[str, str]]


def catalog(
    connection: Annotated[str, Argument(help="A connection of the profile.")],
    path: options.ProjectPath = options.HERE,
    add: Annotated[
        str | None, Option(metavar="TABLE", help="Write a source node for this table.")
    ] = None,
    format: options.Format = "text",
    profile: options.Profile = None,
    env: options.Environment = None,
) -> None:
    """List a connection's schemas, tables and columns."""
    bound = options.load(path, profile=profile, environment=env)
    type, tables = _read_catalog(bound, connection)
    if add:
        node_id, file = _add_source(bound, connection, type, tables, add)
        if format == "json":
            print_json({"node": node_id, "file": file})
        else:
            print(f"Wrote {node_id} to {file}.")
    elif format == "json":
        schemas: dict[str, dict[str, Any]] = {}
        for (schema, table), columns in tables.items():
            schemas.setdefault(schema, {})[table] = columns
        print_json({"connection": connection, "schemas": schemas})
    else:
        rows = ((*table, *column) for table, each in tables.items() for column in each.items())
        print_table(["schema", "table", "column", "type"], rows)


def _read_catalog(bound: BoundProject, connection: str) -> tuple[str, Tables]:
    from seeknal_dagster.connectors.databases.source import DatabaseSource
    from seeknal_dagster.connectors.registry import DATABASES, source_connector
    from seeknal_dagster.execution.reading import open_access

    project = bound.project
    if faults := [f for f in project.faults if Path(f.file or "").name.startswith("profiles")]:
        raise ProjectError(faults)
    try:
        keys = project.profiles.connection(connection, project.variables)
    except BuildError as error:
        raise UsageError(str(error)) from None
    type = str(keys.get("type", "postgresql")).lower()
    if type not in DATABASES:
        raise UsageError(f"A connection's `type` must be one of {', '.join(DATABASES)} here.")
    source = source_connector(type, None, {"connection": connection, "query": "SELECT 1"})
    assert isinstance(source, DatabaseSource)
    tables: Tables = {}
    with open_access(bound) as access:
        for schema, table, column, declared in source.listing(access):
            tables.setdefault((schema, table), {})[column] = declared
    return type, tables


def _add_source(
    bound: BoundProject, connection: str, type: str, tables: Tables, wanted: str
) -> tuple[str, str]:
    import yaml

    from seeknal_dagster.connectors.databases.database import dotted_name

    names = {table: dotted_name(table) for table in tables}
    found = [table for table in tables if wanted in (names[table], ".".join(table), table[1])]
    if not found:
        known = [*names.values(), *(table for _, table in tables)]
        raise UsageError(f"{connection} has no table '{wanted}'.{did_you_mean(wanted, known)}")
    if len(found) > 1:
        raise UsageError(f"Give one of {', '.join(names[table] for table in found)}.")
    name = re.sub(r"\W", "_", found[0][1])
    node_id, file = f"source.{name}", f"seeknal/sources/{name}.yml"
    path = bound.project.root / file
    if node_id in bound.project.nodes or path.exists():
        raise UsageError(f"{node_id} or {file} exists already. Rename it to add this table.")
    node = {"kind": "source", "name": name, "source": type, "table": names[found[0]]}
    document = {**node, "params": {"connection": connection}, "columns": tables[found[0]]}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(yaml.safe_dump(document, sort_keys=False, allow_unicode=True), "utf-8")
    return node_id, file
