"""Which input columns each output column of a build comes from, for display."""

from collections.abc import Mapping

from seeknal_dagster.digests import digest
from seeknal_dagster.kinds.sql.scripts import input_aliases
from seeknal_dagster.planning.cache import Cache
from seeknal_dagster.planning.tasks import Task
from seeknal_dagster.sqltext import statements
from seeknal_dagster.warehouse.records import Build, Table

Sources = dict[str, list[list[str]]]
"""For each output column, pairs of a table id and one of its columns."""


def column_sources(task: Task, build: Build, inputs: Mapping[str, Table], cache: Cache) -> Sources:
    """Empty where the SQL cannot be followed, as for a script or a Python node."""
    if not (build.sql and build.table and inputs) or len(statements(build.sql)) != 1:
        return {}
    names = {**{id: id for id in inputs}, **input_aliases(task.node), **_first_as_source(task)}
    tables = {name: (id, inputs[id]) for name, id in names.items() if id in inputs}
    outputs = [column.name for column in build.table.columns]
    key = digest([build.sql, outputs, [(name, id, t.columns) for name, (id, t) in tables.items()]])
    sources: Sources | None = cache.get(task.node.id, key)
    if sources is None:
        dialect = task.dialect if task.spec.plain_query else "duckdb"
        sources = _trace(build.sql, dialect, outputs, tables)
        cache.put(task.node.id, key, sources)
    return sources


def _first_as_source(task: Task) -> dict[str, str]:
    is_group = task.node.kind == "feature_group" and task.node.inputs
    return {"source": task.node.inputs[0]} if is_group else {}


def _trace(
    sql: str, dialect: str, outputs: list[str], tables: Mapping[str, tuple[str, Table]]
) -> Sources:
    import sqlglot
    from sqlglot import exp
    from sqlglot.lineage import lineage

    by_name = {name.lower(): found for name, found in tables.items()}
    spellings = {
        name: {column.name.lower(): column.name for column in table.columns}
        for name, (_, table) in by_name.items()
    }
    try:
        query = sqlglot.parse_one(sql, dialect=dialect)
        for table in query.find_all(exp.Table):
            if table.db:  # A schema's tables must all have names of one depth.
                table.set("alias", table.args.get("alias") or exp.TableAlias(this=table.this))
                table.set("this", exp.to_identifier(f"{table.db}.{table.name}", quoted=True))
                table.set("db", None)
        schema = {f'"{name}"': dict.fromkeys(spellings[name], "UNKNOWN") for name in by_name}
        traced = lineage(None, query, schema, dialect=dialect, trim_selects=False, copy=False)
    except sqlglot.errors.SqlglotError, RecursionError:
        return {}

    nodes = {name.lower(): node for name, node in traced.items()}
    sources: Sources = {}
    for output in outputs:
        leaves = nodes[output.lower()].walk() if output.lower() in nodes else ()
        found = set()
        for leaf in leaves:
            name = leaf.source.name.lower() if isinstance(leaf.source, exp.Table) else ""
            column = leaf.name.rpartition(".")[2].strip('"`').lower()
            if column in spellings.get(name, ()):
                found.add((by_name[name][0], spellings[name][column]))
        sources[output] = [list(pair) for pair in sorted(found)]
    return sources
