"""Which build each node points to, in one environment."""

import json
import os
from collections.abc import Iterable
from functools import cache

from pydantic import TypeAdapter, ValidationError

from seeknal_dagster.project.settings import PRODUCTION
from seeknal_dagster.warehouse.database import Database, damaged
from seeknal_dagster.warehouse.records import Build, Head

_HEADS = (
    "SELECT record, borrowed, forked_from FROM heads JOIN builds ON builds.id = build_id"
    " WHERE environment = ?"
)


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
    def production(self) -> "State":
        return State(self.database)

    def frozen(self) -> "State":
        """The state as it is now, read at once, for looking at many nodes."""
        return _FrozenState(self.database, self.environment)

    def head(self, node_id: str) -> Head | None:
        rows = self.database.query(f"{_HEADS} AND node_id = ?", (self.environment, node_id))
        return next(iter(self._heads(rows)), None)

    def heads(self) -> dict[str, Head]:
        rows = self.database.query(_HEADS, (self.environment,))
        return {head.build.node_id: head for head in self._heads(rows)}

    def visible_build(self, node_id: str) -> Build | None:
        """What a reader sees: this environment's build, or else production's."""
        head = self.head(node_id) or (None if self.is_production else self.production.head(node_id))
        return head.build if head else None

    def visible_builds(self) -> dict[str, Build]:
        with self.database.transaction(read_only=True):
            heads = self.heads() if self.is_production else self.production.heads() | self.heads()
        return {node_id: head.build for node_id, head in heads.items()}

    def failure(self, node_id: str) -> str | None:
        """The error of the last attempt to build the node, unless that succeeded."""
        rows = self._select("error FROM failures", node_id)
        return str(rows[0][0]) if rows else None

    def failures(self) -> dict[str, str]:
        sql = "SELECT node_id, error FROM failures WHERE environment = ?"
        return dict(self.database.query(sql, (self.environment,)))

    def deliveries(self, node_id: str) -> dict[str, str]:
        """What each of the node's outside targets last received."""
        return dict(self._select("target, content FROM deliveries", node_id))

    def publish(self, head: Head) -> None:
        build = head.build
        with self.database.transaction():
            self.database.query(
                "INSERT INTO builds VALUES (?, ?, ?, NULL)"
                " ON CONFLICT DO UPDATE SET record = excluded.record, retired_at = NULL",
                (build.id, _build_format().dump_json(build).decode(), json.dumps(build.files)),
            )
            self.database.query(
                "INSERT OR REPLACE INTO heads VALUES (?, ?, ?, ?, ?)",
                (self.environment, build.node_id, build.id, head.borrowed, head.forked_from),
            )
            self._delete("failures", build.node_id)

    def record_failure(self, node_id: str, error: str) -> None:
        sql = "INSERT OR REPLACE INTO failures VALUES (?, ?, ?)"
        self.database.query(sql, (self.environment, node_id, error))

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

    def forget(self, node_id: str) -> None:
        with self.database.transaction():
            for table in ("heads", "failures", "deliveries"):
                self._delete(table, node_id)

    def _select(self, what: str, node_id: str) -> list[tuple[str, str]]:
        sql = f"SELECT {what} WHERE environment = ? AND node_id = ?"
        return self.database.query(sql, (self.environment, node_id))

    def _delete(self, table: str, node_id: str) -> None:
        sql = f"DELETE FROM {table} WHERE environment = ? AND node_id = ?"
        self.database.query(sql, (self.environment, node_id))

    def _heads(self, rows: Iterable[tuple[str, int, str | None]]) -> list[Head]:
        try:
            return [
                Head(_build_format().validate_json(record), bool(borrowed), forked_from)
                for record, borrowed, forked_from in rows
            ]
        except ValidationError as error:
            raise damaged(self.database.path, "a build's record cannot be read") from error


class _FrozenState(State):
    def __init__(self, database: Database, environment: str) -> None:
        super().__init__(database, environment)
        with database.transaction(read_only=True):
            self._all_heads, self._failures = super().heads(), super().failures()
            self._production = self if self.is_production else super().production.frozen()

    @property
    def production(self) -> State:
        return self._production

    def head(self, node_id: str) -> Head | None:
        return self._all_heads.get(node_id)

    def heads(self) -> dict[str, Head]:
        return self._all_heads

    def failure(self, node_id: str) -> str | None:
        return self._failures.get(node_id)
