"""Changing a few rows of a large table without writing the others again."""

from dataclasses import replace
from typing import TYPE_CHECKING

from seeknal_dagster.digests import digest
from seeknal_dagster.kinds.history.workspace import names
from seeknal_dagster.warehouse.records import Patch, Table

if TYPE_CHECKING:
    from seeknal_dagster.kinds.history.dimension import Dimension

SMALLEST_BASE = 250_000
"""Fewer rows are rewritten in less time than it takes to patch them."""
LARGEST_SHARE = 0.25
"""Every reader pays for a patch, so one that outgrows this share of its base is folded in."""


def patched(d: Dimension, table: Table, affected: str, fresh: str) -> Table | None:
    """`table` with `fresh` in place of the rows of the affected keys, unless a rewrite is better.

    Each load writes the one patch again, so that readers never meet a chain of them.
    """
    work, old, keys = d.work, table.patch, names(d.keys)
    base = replace(table, files=old.base, rows=old.base_rows, patch=None) if old else table
    has_map_key = any("MAP(" in type for name, type in table.columns if name in d.keys)
    # Spark, which may read the table, cannot join on a map.
    if base.rows < SMALLEST_BASE or has_map_key or work.session.columns(fresh) != table.columns:
        return None

    touched, added = f"SELECT {keys} FROM {affected} AS a", table.rows - base.rows
    if old:
        touched += f" UNION ALL SELECT {keys} FROM {work.read(old.replaced).source}"
        added += old.replaced.rows
        newer = work.read(replace(base, files=table.files[len(base.files) :])).source
        fresh = f"SELECT * FROM {d.without_keys(newer, affected)} AS o UNION ALL {fresh}"
    of_base = d.with_keys(work.read(base).source, f"({touched})")
    replaced = work.store(f"SELECT {keys} FROM {of_base} AS o")
    if max(replaced.rows, added) > LARGEST_SHARE * base.rows:
        return None
    rows = work.store(fresh)
    return Table(
        files=(*base.files, *rows.files),
        columns=table.columns,
        rows=base.rows - replaced.rows + rows.rows,
        version=digest([table.version, replaced.version, rows.version]),
        patch=Patch(base.files, base.rows, replaced),
    )
