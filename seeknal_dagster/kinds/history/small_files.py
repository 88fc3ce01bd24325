"""Merging the small files that many loads leave, since each costs every reader a little."""

from dataclasses import replace
from itertools import takewhile

from seeknal_dagster.kinds.history.memory import Kept
from seeknal_dagster.kinds.history.workspace import Workspace
from seeknal_dagster.warehouse.records import Table

MOST_SMALL_FILES = 128
SMALL_BYTES = 1 << 20
"""Together, these bound what one load can spend on merging."""


def with_fewer_files(work: Workspace, kept: Kept) -> Kept:
    tables = {name: getattr(kept, name) for name in ("current", "closed", "observed")}
    return kept.model_copy(update={name: _merged(work, t) for name, t in tables.items() if t})


def _merged(work: Workspace, table: Table) -> Table:
    """The same rows in the same order, and so the same version."""

    def is_small(file: str) -> bool:
        return work.context.warehouse.path(file).stat().st_size < SMALL_BYTES

    small = len(list(takewhile(is_small, reversed(table.files))))
    if table.patch or small < MOST_SMALL_FILES:
        return table
    newest = work.read(replace(table, files=table.files[-small:]))
    merged = work.store(f"SELECT * FROM {newest.source}")
    return replace(table, files=(*table.files[:-small], *merged.files))
