"""Keeping a partition to the rows of its window."""

from typing import TYPE_CHECKING

from seeknal_dagster.components.column_names import find_name, require_name
from seeknal_dagster.project.partitions import Partitions

if TYPE_CHECKING:
    from seeknal_dagster.kinds.context import BuildContext


def in_window(
    context: BuildContext, partitions: Partitions | None, query: str, *, required: bool = True
) -> str:
    """Unless `required`, a query that has no partition column yet is left as it is."""
    if not (partitions and partitions.column and context.window):
        return query
    session = context.session
    names = [column.name for column in session.columns(query)]
    if not (required or find_name(partitions.column, names)):
        return query
    column = require_name(partitions.column, names, "The partitioned output")
    moment = f"CAST({session.identifier(column)} AS TIMESTAMP)"
    start, end = (f"TIMESTAMP '{bound}'" for bound in context.window)
    return f"SELECT * FROM (\n{query}\n) AS whole WHERE {moment} >= {start} AND {moment} < {end}"
