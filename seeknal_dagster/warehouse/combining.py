"""Reading the builds of a node's partitions as one."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from seeknal_dagster.digests import digest
from seeknal_dagster.results import Column
from seeknal_dagster.warehouse.records import Build, Table


def combine(parts: Sequence[Build]) -> Build | None:
    """`parts` is one build of an unpartitioned node, or builds of partitions in order of time."""
    if not parts or not parts[0].partition:
        return parts[0] if parts else None
    newest = max(parts, key=lambda build: build.built_at)
    tables = {
        id: _stacked([part.tables[id] for part in parts if id in part.tables], table)
        for id, table in newest.tables.items()
    }
    return replace(
        newest,
        id=digest([part.id for part in parts]),
        partition="",
        version=digest([part.version for part in parts]),
        tables=tables,
    )


def _stacked(parts: Sequence[Table], newest: Table) -> Table:
    """Partitions that were built before an edit may have other columns, and keep their values."""
    types = dict(newest.columns)
    for name, type in dict.fromkeys(column for part in parts for column in part.columns):
        types[name] = _common_type(types.get(name, type), type)
    return Table(
        files=tuple(file for part in parts for file in part.files),
        columns=tuple(map(Column, types, types.values(), strict=True)),
        rows=sum(part.rows for part in parts),
        version=digest([part.version for part in parts]),
        column_versions={
            name: digest([(part.rows, part.column_versions.get(name)) for part in parts])[:12]
            for name in types
        },
    )


@cache
def _common_type(one: str, other: str) -> str:
    if one == other:
        return one
    import duckdb

    with duckdb.connect() as connection:
        return str(connection.sql(f"SELECT NULL::{one} UNION ALL SELECT NULL::{other}").types[0])
