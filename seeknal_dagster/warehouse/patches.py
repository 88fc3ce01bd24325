"""Reading a table whose base files hold rows that later loads have replaced or removed."""

from collections.abc import Callable
from dataclasses import replace

from seeknal_dagster.warehouse.records import Patch, Table


def patched_query(table: Table, scan: Callable[[Table], str], quote: Callable[[str], str]) -> str:
    """A query for either engine, given its `scan` of the plain rows of some files."""
    if (patch := table.patch) is None:
        return scan(table)

    def rows_of(files: tuple[str, ...]) -> str:
        return scan(replace(table, files=files, patch=None)) if files else ""

    first = table.files.index(patch.base[0])
    standing = (
        f"SELECT base.* FROM ({rows_of(patch.base)}) AS base"
        f" ANTI JOIN ({scan(patch.replaced)}) AS replaced ON {is_replaced(patch, quote)}"
    )
    before, after = table.files[:first], table.files[first + len(patch.base) :]
    parts = " UNION ALL ".join(filter(None, [rows_of(before), standing, rows_of(after)]))
    return f"SELECT * FROM ({parts}) AS patched"


def is_replaced(patch: Patch, quote: Callable[[str], str]) -> str:
    """The condition of a join of `base` with `replaced`."""
    keys = (quote(column.name) for column in patch.replaced.columns)
    return " AND ".join(f"base.{key} IS NOT DISTINCT FROM replaced.{key}" for key in keys)
