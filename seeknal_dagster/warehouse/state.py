"""Which build each node, or each partition of one, points to in an environment."""

import json
import os
from collections import defaultdict
from collections.abc import Mapping
from functools import cache

from pydantic import TypeAdapter, ValidationError

from seeknal_dagster.project.settings import PRODUCTION
from seeknal_dagster.warehouse.combining import combine
from seeknal_dagster.warehouse.database import Database, damaged
from seeknal_dagster.warehouse.records import Build, Head, Slot

_HEADS = "SELECT record, borrowed, forked_from FROM heads JOIN builds ON builds.id = build_id"
_OF_NODE = "environment = ? AND node_id = ?"
_OF_SLOT = f"{_OF_NODE} AND partition = ?"


@cache
def _build_format() -> TypeAdapter[Build]:
    return TypeAdapter(Build)


class State:
    def __init__(self, database: Database, environment: str = PRODUCTION) -> None:
        self.database = database
        self.environment = environment

    @property
    def is_production(self) -> bool:
        return self.environment == PRODUCTION

    @property
    def production(self) -> State:
        return State(self.database)

    def frozen(self) -> State:
        """The state as it is now, read at once, for looking at many nodes."""
        return _FrozenState(self.database, self.environment)

    def head(self, slot: Slot) -> Head | None:
        return self._heads(_OF_SLOT, *slot).get(slot)

    def heads(self, node_id: str | None = None) -> Mapping[Slot, Head]:
        return self._heads("environment = ?") if node_id is None else self._heads(_OF_NODE, node_id)

    def visible_parts(self, node_id: str) -> list[Build]:
        """What a reader sees of a node: this environment's builds, and else production's."""
        heads = self.heads(node_id)
        if not self.is_production:
            schemes = {slot.scheme for slot in heads}
            inherited = self.production.heads(node_id).items()
            heads = {**{s: h for s, h in inherited if not schemes or s.scheme in schemes}, **heads}
        return [heads[slot].build for slot in sorted(heads)]

    def visible_build(self, node_id: str) -> Build | None:
        return combine(self.visible_parts(node_id))

    def visible_builds(self) -> dict[str, Build]:
        state = self.frozen()
        node_ids = {slot.node_id: None for slot in (*state.production.heads(), *state.heads())}
        return {id: build for id in node_ids if (build := state.visible_build(id))}

    def failure(self, slot: Slot) -> str | None:
        """The error of the last attempt to build it, unless that succeeded."""
        sql = f"SELECT error FROM failures WHERE {_OF_SLOT}"
        rows = self.database.query(sql, (self.environment, *slot))
        return str(rows[0][0]) if rows else None

    def failures(self) -> dict[Slot, str]:
        sql = "SELECT node_id, partition, error FROM failures WHERE environment = ?"
        return {
            Slot(*slot): error for *slot, error in self.database.query(sql, (self.environment,))
        }

    def deliveries(self, node_id: str) -> dict[str, str]:
        """What each of the node's outside targets last received."""
        sql = f"SELECT target, content FROM deliveries WHERE {_OF_NODE}"
        return dict(self.database.query(sql, (self.environment, node_id)))

    def publish(self, head: Head) -> None:
        build, query = head.build, self.database.query
        slot = build.slot
        with self.database.transaction():
            query(
                "INSERT INTO builds VALUES (?, ?, ?, NULL)"
                " ON CONFLICT DO UPDATE SET retired_at = NULL",
                (build.id, _build_format().dump_json(build).decode(), json.dumps(build.files)),
            )
            # Partitions of another scheme would overlap these, and repeat their rows.
            for table in ("heads", "failures"):
                query(
                    f"DELETE FROM {table} WHERE {_OF_NODE}"
                    " AND (partition = ? OR substr(partition, 1, instr(partition, ':')) <> ?)",
                    (self.environment, *slot, slot.scheme),
                )
            query(
                "INSERT INTO heads VALUES (?, ?, ?, ?, ?, ?)",
                (self.environment, *slot, build.id, head.borrowed, head.forked_from),
            )

    def record_failure(self, slot: Slot, error: str) -> None:
        sql = "INSERT OR REPLACE INTO failures VALUES (?, ?, ?, ?)"
        self.database.query(sql, (self.environment, *slot, error))

    def begin_delivery(self, node_id: str, target: str, content: str) -> str:
        """A token that stays the same until the target is sent other content."""
        attempt = f"{target} attempt"
        with self.database.transaction():
            sent, _, token = self.deliveries(node_id).get(attempt, "").rpartition(" ")
            if sent != content:
                token = os.urandom(16).hex()
                self.record_delivery(node_id, attempt, f"{content} {token}")
                self.record_delivery(node_id, target, "")  # After a crash it may hold either.
        return token

    def record_delivery(self, node_id: str, target: str, content: str) -> None:
        sql = "INSERT OR REPLACE INTO deliveries VALUES (?, ?, ?, ?)"
        self.database.query(sql, (self.environment, node_id, target, content))

    def forget(self, slot: Slot) -> None:
        with self.database.transaction():
            for table in ("heads", "failures"):
                sql = f"DELETE FROM {table} WHERE {_OF_SLOT}"
                self.database.query(sql, (self.environment, *slot))

    def _heads(self, condition: str, *values: str) -> dict[Slot, Head]:
        rows = self.database.query(f"{_HEADS} WHERE {condition}", (self.environment, *values))
        try:
            heads = [
                Head(_build_format().validate_json(record), bool(borrowed), forked_from)
                for record, borrowed, forked_from in rows
            ]
        except ValidationError as error:
            raise damaged(self.database.path, "a build's record cannot be read") from error
        return {head.build.slot: head for head in heads}


class _FrozenState(State):
    def __init__(self, database: Database, environment: str) -> None:
        super().__init__(database, environment)
        with database.transaction(read_only=True):
            self._all_heads, self._failures = super().heads(), super().failures()
            self._production = self if self.is_production else super().production.frozen()
        self._by_node: dict[str, dict[Slot, Head]] = defaultdict(dict)
        for slot, head in self._all_heads.items():
            self._by_node[slot.node_id][slot] = head

    @property
    def production(self) -> State:
        return self._production

    def frozen(self) -> State:
        return self

    def head(self, slot: Slot) -> Head | None:
        return self._all_heads.get(slot)

    def heads(self, node_id: str | None = None) -> Mapping[Slot, Head]:
        return self._all_heads if node_id is None else self._by_node[node_id]

    def failure(self, slot: Slot) -> str | None:
        return self._failures.get(slot)
