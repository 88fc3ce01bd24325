"""Environments: sets of pointers that stand beside production's."""

import re
from collections.abc import Iterable

from seeknal_dagster.errors import UsageError, did_you_mean
from seeknal_dagster.project.settings import PRODUCTION
from seeknal_dagster.warehouse.database import Database
from seeknal_dagster.warehouse.records import Head, Slot
from seeknal_dagster.warehouse.state import State
from seeknal_dagster.warehouse.warehouse import Warehouse


def environment_name(name: str | None) -> str:
    if name in (None, "", "production"):
        return PRODUCTION
    if not re.fullmatch(r"\w[\w.-]*", name or ""):
        raise UsageError(f"'{name}' cannot name an environment. Use letters, digits, - and _.")
    return str(name)


def list_environments(database: Database) -> list[str]:
    return [name for (name,) in database.query("SELECT name FROM environments ORDER BY name")]


def create_environment(database: Database, name: str) -> State:
    if name != PRODUCTION:
        database.query("INSERT OR IGNORE INTO environments VALUES (?)", (name,))
    return State(database, name)


def existing_environment(database: Database, name: str) -> State:
    known = list_environments(database)
    if name != PRODUCTION and name not in known:
        hint = did_you_mean(name, known) or f" Make it with `run --env {name}`."
        raise UsageError(f"There is no environment '{name}'.{hint}")
    return State(database, name)


def drop_environment(state: State) -> None:
    if state.is_production:
        raise UsageError("Production cannot be dropped.")
    with state.database.transaction():
        _clear(state)
        state.database.query("DELETE FROM deliveries WHERE environment = ?", (state.environment,))
        state.database.query("DELETE FROM environments WHERE name = ?", (state.environment,))


def promote(warehouse: Warehouse, state: State) -> list[str]:
    """Point production at an environment's builds, all at once. Returns the nodes that moved."""
    if state.is_production:
        raise UsageError("Name the environment to promote, not production itself.")
    name, production = state.environment, state.production
    again = f"Run `run --env {name}`, then promote again."
    with state.database.transaction():
        if failed := state.failures():
            raise UsageError(f"In '{name}', the last build of {_named(failed)} failed. {again}")
        heads, current = state.heads(), production.heads()
        if moved_on := [
            slot for slot, head in heads.items() if _loses_history(head, current.get(slot))
        ]:
            raise UsageError(
                f"Production's history of {_named(moved_on)} has moved on since '{name}' "
                "forked, and promoting would lose those loads. "
                f"Start afresh with `gc --drop-env {name}`. {again}"
            )
        if lost := [slot for slot, head in heads.items() if not warehouse.has_files(head.build)]:
            raise UsageError(f"In '{name}', the files of {_named(lost)} are gone. {again}")
        moved = [
            slot
            for slot, head in heads.items()
            if slot not in current or current[slot].build.id != head.build.id
        ]
        for slot in moved:
            production.publish(Head(heads[slot].build))
        _clear(state)
    return list(dict.fromkeys(slot.node_id for slot in moved))


def _loses_history(head: Head, production: Head | None) -> bool:
    if production is None or not production.build.keeps_history:
        return False
    return production.build.version not in (head.forked_from, head.build.version)


def _clear(state: State) -> None:
    for table in ("heads", "failures"):
        state.database.query(f"DELETE FROM {table} WHERE environment = ?", (state.environment,))


def _named(slots: Iterable[Slot]) -> str:
    return ", ".join(dict.fromkeys(slot.node_id for slot in slots))
