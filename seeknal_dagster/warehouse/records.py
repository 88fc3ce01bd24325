"""What the warehouse remembers about a build. These are stored, so fields are only ever added."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from pydantic import with_config

from seeknal_dagster.results import CheckResult, Column


class Slot(NamedTuple):
    """What one build fills: a node, or one partition of it."""

    node_id: str
    partition: str = ""
    """`<scheme>:<start>`, as in `day:2026-03-01`."""

    @property
    def scheme(self) -> str:
        return self.partition[: self.partition.find(":") + 1]

    @property
    def start(self) -> str:
        return self.partition.partition(":")[2]


@dataclass(frozen=True)
class Patch:
    """Which rows of a table's files no longer count."""

    base: tuple[str, ...]
    """Some consecutive files of the table."""
    base_rows: int
    replaced: Table
    """The keys of the rows of those files that have been replaced or removed."""


@dataclass(frozen=True)
class Table:
    files: tuple[str, ...]
    """Parquet files, relative to the warehouse. Their rows, less a patch's, are the table."""
    columns: tuple[Column, ...]
    """With DuckDB's types, whichever engine wrote the files."""
    rows: int
    version: str
    """Two tables with one version hold the same data."""
    column_versions: dict[str, str] = field(default_factory=dict)
    """Columns that keep their versions from one build to the next hold, together, the same rows."""
    patch: Patch | None = None

    @property
    def needed_files(self) -> tuple[str, ...]:
        return (*self.files, *(self.patch.replaced.files if self.patch else ()))


@dataclass(frozen=True)
class Fingerprint:
    """Digests of all that decides a node's result, apart from its inputs' data."""

    fields: dict[str, str]
    """Each key of the node, resolved."""
    outside: dict[str, str]
    """Files, Python modules and the date, under a user's name for each."""
    written: dict[str, str] = field(default_factory=dict)
    """Each key that has `{{ }}`, as written. It only explains a change, as does `substituted`."""
    substituted: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class InputState:
    """An input, as it was when a node read it."""

    version: str
    rows: int | None = None
    column_versions: dict[str, str] | None = None
    """None when the input is more than one plain table."""


@with_config(ser_json_inf_nan="constants")
@dataclass(frozen=True)
class Build:
    id: str
    node_id: str
    run_id: str
    built_at: datetime
    seconds: float
    version: str
    """Changes exactly when a reader of the node could see a difference."""
    fingerprint: Fingerprint
    inputs: dict[str, InputState]
    tables: dict[str, Table] = field(default_factory=dict)
    """By the name that SQL knows each as: the node's id, and `<id>_history` and the like."""
    artifacts: dict[str, str] = field(default_factory=dict)
    """Other files, such as a trained model."""
    attributes: dict[str, Any] = field(default_factory=dict)
    """What readers need besides rows, such as a feature group's keys."""
    memory: dict[str, Any] = field(default_factory=dict)
    """What the node leaves for its own next build."""
    keeps_history: bool = False
    """Whether it holds rows that no rebuild could bring back."""
    checks: tuple[CheckResult, ...] = ()
    metrics: dict[str, int | float | str] = field(default_factory=dict)
    sql: str | None = None
    parameters: dict[str, Any] | None = field(default_factory=dict)
    """The run parameters that it used; None when one of them was a secret."""
    volatile: str | None = None
    """Why it stands only until the next manual or scheduled run."""
    partition: str = ""

    @property
    def slot(self) -> Slot:
        return Slot(self.node_id, self.partition)

    @property
    def table(self) -> Table | None:
        return self.tables.get(self.node_id)

    @property
    def files(self) -> list[str]:
        in_tables = [file for table in self.tables.values() for file in table.needed_files]
        return list(dict.fromkeys([*in_tables, *self.artifacts.values()]))

    @property
    def as_input(self) -> InputState:
        if self.table is None or len(self.tables) > 1 or self.attributes:
            return InputState(self.version)
        return InputState(self.version, self.table.rows, self.table.column_versions)


@dataclass(frozen=True)
class Head:
    """An environment's pointer to the last successful build of a node."""

    build: Build
    borrowed: bool = False
    """Whether the build was made in production."""
    forked_from: str | None = None
    """The version that production had when this environment's line of builds left it."""
