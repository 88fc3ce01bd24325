"""The SQLite file that holds the state, and its format."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from seeknal_dagster.errors import SeeknalError

# Script N takes the state from format N to N + 1. A released script is never edited.
MIGRATIONS = (
    """
    CREATE TABLE builds (
        id TEXT PRIMARY KEY,
        record TEXT NOT NULL,
        files TEXT NOT NULL,
        retired_at INTEGER
    );
    CREATE TABLE heads (
        environment TEXT NOT NULL,
        node_id TEXT NOT NULL,
        partition TEXT NOT NULL,
        build_id TEXT NOT NULL REFERENCES builds (id),
        borrowed INTEGER NOT NULL,
        forked_from TEXT,
        PRIMARY KEY (environment, node_id, partition)
    ) WITHOUT ROWID;
    CREATE INDEX heads_by_build ON heads (build_id);
    CREATE TABLE failures (
        environment TEXT NOT NULL,
        node_id TEXT NOT NULL,
        partition TEXT NOT NULL,
        error TEXT NOT NULL,
        PRIMARY KEY (environment, node_id, partition)
    ) WITHOUT ROWID;
    CREATE TABLE deliveries (
        environment TEXT NOT NULL,
        node_id TEXT NOT NULL,
        target TEXT NOT NULL,
        content TEXT NOT NULL,
        PRIMARY KEY (environment, node_id, target)
    ) WITHOUT ROWID;
    CREATE TABLE environments (name TEXT PRIMARY KEY);
    CREATE TABLE snapshots (digest TEXT PRIMARY KEY, content BLOB NOT NULL);
    CREATE TABLE runs (
        id TEXT PRIMARY KEY,
        started_at REAL NOT NULL,
        finished_at REAL,
        lease TEXT NOT NULL,
        snapshot TEXT NOT NULL REFERENCES snapshots (digest),
        record TEXT NOT NULL
    );
    CREATE TABLE outcomes (
        run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
        node_id TEXT NOT NULL,
        status TEXT NOT NULL,
        PRIMARY KEY (run_id, node_id)
    ) WITHOUT ROWID
    """,
)
FORMAT = len(MIGRATIONS)

_APPLICATION_ID = int.from_bytes(b"SKNL")
_BUSY_SECONDS = 60


class WarehouseError(SeeknalError):
    """The warehouse cannot be read or written."""


class Database:
    """One connection, shared by a run's threads."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self._lock = threading.RLock()
        with self._errors():
            self._connection = sqlite3.connect(
                path or ":memory:",
                timeout=_BUSY_SECONDS,
                isolation_level=None,
                check_same_thread=False,
            )
        try:
            self._prepare()
        except WarehouseError:
            self.close()
            raise

    def query(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        with self._lock, self._errors():
            return self._connection.execute(sql, values).fetchall()

    @contextmanager
    def transaction(self, *, read_only: bool = False) -> Iterator[None]:
        """Commit everything in the block, or none of it. An inner block joins the outer one."""
        with self._lock:
            if self._connection.in_transaction:
                yield
                return
            self.query("BEGIN" if read_only else "BEGIN IMMEDIATE")
            try:
                yield
                self.query("COMMIT")
            finally:
                self._connection.rollback()

    def copy_to_memory(self) -> Database:
        copy = Database(None)
        with self._lock, self._errors():
            self._connection.backup(copy._connection)
        return copy

    def close(self) -> None:
        self._connection.close()

    def _prepare(self) -> None:
        self.query("PRAGMA foreign_keys = ON")
        self.query("PRAGMA synchronous = FULL")
        if self._format() < FORMAT:
            self.query("PRAGMA journal_mode = WAL")
            with self.transaction():
                for script in MIGRATIONS[self._format() :]:
                    for statement in script.split(";"):
                        self.query(statement)
                self.query(f"PRAGMA user_version = {FORMAT}")
                self.query(f"PRAGMA application_id = {_APPLICATION_ID}")

    def _format(self) -> int:
        [(version, application, tables)] = self.query(
            "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_user_version, pragma_application_id"
        )
        if tables and application != _APPLICATION_ID:
            raise damaged(self.path, "it belongs to another program")
        if version > FORMAT:
            raise WarehouseError(
                f"{self.path} has format {version}, and this version of seeknal-dagster reads "
                f"formats up to {FORMAT}. Upgrade seeknal-dagster. Nothing was changed."
            )
        return int(version)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise damaged(self.path, str(error)) from error
            raise WarehouseError(f"Cannot use the state in {self.path}: {error}.") from error


def damaged(path: Path | None, cause: str) -> WarehouseError:
    return WarehouseError(
        f"The warehouse's state file {path} is damaged: {cause}. Nothing was changed. Restore its "
        "folder from a backup, or move the folder aside and run again, which rebuilds everything "
        "but kept history."
    )
