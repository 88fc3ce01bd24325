"""Keeping a partition to the rows of its window."""

from typing import TYPE_CHECKING

from seeknal_dagster.errors import BuildError, did_you_mean
from seeknal_dagster.project.partitions import Partitions

if TYPE_CHECKING:
    from seeknal_dagster.kinds.context import BuildContext


def in_window(
    context: "BuildContext", partitions: Partitions | None, query: str, *, required: bool = True
) -> str:
    """Unless `required`, a query that has no partition column yet is left as it is."""
    if not (partitions and partitions.column and context.window):
        return query
    session = context.session
    names = [column.name for column in session.columns(query)]
    if partitions.column.lower() not in map(str.lower, names):
        if not required:
            return query
        hint = did_you_mean(partitions.column, names) or f" The columns: {', '.join(names)}."
        raise BuildError(f"The partition column '{partitions.column}' is not in the output.{hint}")
    moment = f"CAST({session.identifier(partitions.column)} AS TIMESTAMP)"
    start, end = (f"TIMESTAMP '{bound}'" for bound in context.window)
    return f"SELECT * FROM (\n{query}\n) AS whole WHERE {moment} >= {start} AND {moment} < {end}"
