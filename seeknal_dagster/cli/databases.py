"""The commands that look into a database: what it holds, and which steps it can run."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from seeknal_dagster.cli import options
from seeknal_dagster.cli.display import print_json, print_table
from seeknal_dagster.errors import BuildError, UsageError, did_you_mean

if TYPE_CHECKING:
    from seeknal_dagster.connectors.connector import Access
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


def _read_catalog(bound: "BoundProject", connection: str) -> tuple[str, Tables]:
    from seeknal_dagster.connectors.databases.source import DatabaseSource
    from seeknal_dagster.connectors.registry import DATABASES, source_connector
    from seeknal_dagster.errors import ProjectError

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
    with _looking(bound) as access:
        for schema, table, column, declared in source.listing(access):
            tables.setdefault((schema, table), {})[column] = declared
    return type, tables


def _add_source(
    bound: "BoundProject", connection: str, type: str, tables: Tables, wanted: str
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


def explain(
    node: Annotated[str, Argument(help="A node's id, name or file.")],
    path: options.ProjectPath = options.HERE,
    format: options.Format = "text",
    param: options.Param = None,
    params: options.Params = None,
    date: options.Date = None,
    profile: options.Profile = None,
    env: options.Environment = None,
    engine: options.Engine = None,
) -> None:
    """Show a node's engine, and where each of its steps runs and why."""
    from seeknal_dagster.planning.selection import find_node
    from seeknal_dagster.project.parameters import parameter_values

    given = options.given_parameters(param, params)
    values = parameter_values(given, day=date, start_date=None, end_date=None)
    bound = options.load(path, values, profile=profile, environment=env, engine=engine)
    bound.check()
    node_id = find_node(bound.project, node)
    bound.check([node_id])
    report = _explanation(bound, node_id)
    if format == "json":
        print_json(report)
        return
    print(f"{node_id} runs on {report['engine']}. {report['reason']}")
    rows: list[tuple[str, ...]] = []
    for number, step in enumerate(report["steps"], 1):
        rows.append((f"{number}. {step['step']}", step["runs_in"], step["status"], step["reason"]))
        rows += [(f"     {name}", "", *use.values()) for name, use in step["functions"].items()]
    if rows:
        print_table(["step", "runs in", "in a database", "why"], rows)
    if report["sql"]:
        print(f"\nThe database runs:\n{report['sql']}")


def _explanation(bound: "BoundProject", node_id: str) -> dict[str, Any]:
    from seeknal_dagster.kinds.reading.placement import ENGINE, in_engine
    from seeknal_dagster.kinds.source import Source

    task, sql = bound.tasks[node_id], None
    spec = task.spec
    if isinstance(spec, Source):
        with _looking(bound) as access:
            placements, sql = spec.placements(access, task.dialect)
    else:
        why = "only a source's steps can run in a database"
        placements = [in_engine(step, why) for step in getattr(spec, "steps", ())]
    engine = spec.engine_in(bound.project)
    reason = "The node asks for it." if spec.engine else "It is the project's engine."
    if engine == "spark" and spec.why_not_spark:
        engine, reason = "duckdb", spec.why_not_spark
    elif engine == "spark" and not spec.engine:
        reason += " If its SQL cannot be translated, the build says so and uses DuckDB."
    steps = [
        {
            "step": each.step,
            "runs_in": engine if each.runs_in == ENGINE else each.runs_in,
            **asdict(each.verdict),
            "functions": {name: asdict(use) for name, use in each.functions.items()},
        }
        for each in placements
    ]
    sql = sql and bound.redactor.text(sql)
    return {"node": node_id, "engine": engine, "reason": reason, "steps": steps, "sql": sql}


@contextmanager
def _looking(bound: "BoundProject") -> Iterator["Access"]:
    """Access for a connector outside any run, with no secret in its errors."""
    from seeknal_dagster.connectors.connector import Access
    from seeknal_dagster.engines.duckdb import DuckDBSession, connect

    with ExitStack() as stack:
        session = DuckDBSession(stack.enter_context(connect(bound.project.settings.timezone)))
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        try:
            yield Access(session, bound.project, scratch, stack)
        except BuildError as error:
            raise BuildError(bound.redactor.error(str(error))) from None
