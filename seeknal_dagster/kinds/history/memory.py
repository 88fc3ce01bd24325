"""What a node that keeps history leaves for its next load. It is stored, so it only grows."""

from collections.abc import Iterator
from datetime import datetime

from pydantic import Field

from seeknal_dagster.digests import digest
from seeknal_dagster.models import OpenModel
from seeknal_dagster.results import Column
from seeknal_dagster.warehouse.records import Table


class Kept(OpenModel):
    """The rows of a node between two loads."""

    loads: int = 0
    columns: tuple[Column, ...] = ()
    """Every column that an input has had, in a type that holds all of its values."""
    tracked: dict[str, tuple[int, int]] = Field(default_factory=dict)
    """For each column, the first and the last load that tracked it."""
    newest: datetime | None = None
    """When the newest version began or ended, in UTC."""
    current: Table | None = None
    closed: Table | None = None
    observed: Table | None = None
    """Every dated row that has arrived."""
    recent: Table | None = None
    """Those of them that decide the newest version of a key."""


class KeyMap(OpenModel):
    """Every surrogate key that was ever given, with what it stands for."""

    identity: tuple[str, ...]
    table: Table
    given: int


class LastLoad(OpenModel):
    data: str | None
    parameters: dict[str, str]
    instant: datetime
    batch: str | None = None
    """The version of the appended rows."""


class Memory(OpenModel):
    shape: str
    """A digest of the options that cannot change without a reset."""
    now: Kept = Field(default_factory=Kept)
    before: Kept = Field(default_factory=Kept)
    """As it was before the last load, so that the same load with other code replaces that one."""
    last: LastLoad | None = None
    keys: KeyMap | None = None

    def files(self) -> Iterator[str]:
        tables = [
            t
            for kept in (self.now, self.before)
            for t in (kept.current, kept.closed, kept.observed, kept.recent)
        ]
        for table in (*tables, self.keys and self.keys.table):
            yield from table.needed_files if isinstance(table, Table) else ()


def followed_by(first: Table | None, last: Table) -> Table:
    """One table of the files of both. `last` has every column, and only it may be patched."""
    if first is None or not first.rows:
        return last
    if not last.rows and first.columns == last.columns:
        return first
    files, version = (*first.files, *last.files), digest([first.version, last.version])
    return Table(files, last.columns, first.rows + last.rows, version, patch=last.patch)
