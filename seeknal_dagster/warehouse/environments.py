"""Environments: sets of pointers that stand beside production's."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from seeknal_dagster.errors import UsageError, did_you_mean
from seeknal_dagster.project.settings import PRODUCTION
from seeknal_dagster.warehouse.database import Database
from seeknal_dagster.warehouse.runs import RunLog
from seeknal_dagster.warehouse.state import State
from seeknal_dagster.warehouse.warehouse import Warehouse

RERUN_KEPT_FOR = timedelta(days=7)

_RERUN = "rerun-"


@dataclass(frozen=True)
class Summary:
    name: str
    nodes: int
    """How many have a build that production does not."""
    bytes: int
    """Of the files that production does not need."""
    last_run: datetime | None
    expires: datetime | None


def environment_name(name: str | None) -> str:
    if name in (None, "", "production"):
        return PRODUCTION
    if not re.fullmatch(r"\w[\w.-]*", name or ""):
        raise UsageError(f"'{name}' cannot name an environment. Use letters, digits, - and _.")
    return str(name)


def rerun_environment(run_id: str) -> str:
    return _RERUN + re.sub(r"[^\w.-]", "_", run_id)


def create_environment(warehouse: Warehouse, name: str) -> State:
    database = warehouse.database
    if name != PRODUCTION and name not in _names(database):
        if name.startswith(_RERUN) and name not in map(rerun_environment, RunLog(warehouse).ids()):
            raise UsageError(
                f"Names that start with '{_RERUN}' are for the environments of `rerun`, which "
                "expire. Choose another."
            )
        database.query("INSERT OR IGNORE INTO environments VALUES (?)", (name,))
    return State(database, name)


def existing_environment(database: Database, given: str | None) -> State:
    name, known = environment_name(given), _names(database)
    if name != PRODUCTION and name not in known:
        hint = did_you_mean(name, known) or f" Make it with `run --env {name}`."
        raise UsageError(f"There is no environment '{name}'.{hint}")
    return State(database, name)


def summarize_environments(warehouse: Warehouse) -> Iterator[Summary]:
    database, last_runs = warehouse.database, RunLog(warehouse).last_started()
    production = {head.build.id: head.build for head in State(database).heads().values()}
    shared = {file for build in production.values() for file in build.files}
    for name in _names(database):
        heads = State(database, name).heads().values()
        own = [head.build for head in heads if head.build.id not in production]
        paths = map(warehouse.path, {file for build in own for file in build.files} - shared)
        size = sum(path.stat().st_size for path in paths if path.is_file())
        last_run = last_runs.get(name)
        nodes = len({build.node_id for build in own})
        yield Summary(name, nodes, size, last_run, _expiry(name, last_run))


def check_idle(warehouse: Warehouse, name: str) -> None:
    if RunLog(warehouse).is_running(name):
        raise UsageError(f"A run is building '{name}'. Try again when it has finished.")


def drop_environment(warehouse: Warehouse, state: State) -> None:
    if state.is_production:
        raise UsageError("Production cannot be dropped.")
    with state.database.transaction():
        check_idle(warehouse, state.environment)
        clear_pointers(state)
        state.database.query("DELETE FROM deliveries WHERE environment = ?", (state.environment,))
        state.database.query("DELETE FROM environments WHERE name = ?", (state.environment,))


def drop_expired_environments(warehouse: Warehouse) -> None:
    runs = RunLog(warehouse)
    reruns = [name for name in _names(warehouse.database) if name.startswith(_RERUN)]
    last_runs = runs.last_started() if reruns else {}
    for name in reruns:
        expiry = _expiry(name, last_runs.get(name))
        if (expiry is None or expiry < datetime.now(UTC)) and not runs.is_running(name):
            drop_environment(warehouse, State(warehouse.database, name))


def clear_pointers(state: State) -> None:
    for table in ("heads", "failures"):
        state.database.query(f"DELETE FROM {table} WHERE environment = ?", (state.environment,))


def _names(database: Database) -> list[str]:
    return [name for (name,) in database.query("SELECT name FROM environments ORDER BY name")]


def _expiry(name: str, last_run: datetime | None) -> datetime | None:
    return last_run + RERUN_KEPT_FOR if last_run and name.startswith(_RERUN) else None
