"""The call of a user's function that is under way, which `ctx` and `seeknal.dag` read from."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from seeknal_dagster.errors import BuildError, did_you_mean
from seeknal_dagster.pipeline.runtime.importing import Workspace

if TYPE_CHECKING:
    from seeknal_dagster.engines.duckdb import DuckDBSession
    from seeknal_dagster.pipeline.runtime.capture import Log


@dataclass(frozen=True)
class Input:
    query: str
    types: Mapping[str, str]
    """By column, in order."""
    attributes: Mapping[str, Any]


@dataclass(frozen=True)
class Call:
    """All that a function is given. It is plain data, since another process may do the work."""

    workspace: Workspace
    file: str
    node_id: str
    builder: str | None
    """The name of an undecorated function that builds a feature group."""
    config: Mapping[str, Any]
    params: Mapping[str, Any]
    run_values: Mapping[str, Any]
    run_id: str
    now: datetime
    inputs: Mapping[str, Input]
    definitions: Mapping[str, Mapping[str, Any]]
    """The catalogue's rules, transformations and aggregations among its inputs."""
    group: Mapping[str, Any]
    """The attributes of the feature group that it builds, if it builds one."""
    state: Mapping[str, Any]
    timezone: str
    duckdb_settings: Mapping[str, str]
    plugins: tuple[str, ...]
    output: Path

    def input(self, table_id: str) -> Input:
        if table_id not in self.inputs:
            raise NoSuchInputError(
                f"'{table_id}' is not an input of {self.node_id} that has a table."
                f"{did_you_mean(str(table_id), self.inputs)} Write the id out in the call, or list "
                f"it under `inputs=`. Its tables: {', '.join(self.inputs) or 'none'}."
            )
        return self.inputs[table_id]

    def definition(self, node_id: str) -> Mapping[str, Any]:
        if node_id not in self.definitions:
            raise BuildError(
                f"{node_id} is not an entry of the catalogue that {self.node_id} is known to use. "
                "Define it in `seeknal/common/`, and name it in the node's own file."
            )
        return self.definitions[node_id]


class NoSuchInputError(BuildError, ValueError):
    """A `ValueError` too, which is what code written for Seeknal catches."""


@dataclass
class Running:
    call: Call
    session: DuckDBSession
    log: Log
    groups: dict[str, Any] = field(default_factory=dict)
    """The `FeatureGroupDuckDB` objects made so far, by name."""


# Not a context variable: calls take turns, and a function's own threads need to see it.
_running: list[Running] = []


@contextmanager
def under_way(running: Running) -> Iterator[None]:
    _running.append(running)
    try:
        yield
    finally:
        _running.pop()


def current_or_none() -> Running | None:
    return _running[-1] if _running else None


def current() -> Running:
    if not _running:
        raise BuildError("Data can be read only while a node runs. Move this into its function.")
    return _running[-1]
