"""A DuckDB file as a source and as a target. It is held open only while rows are copied."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic import AliasChoices, Field, NonNegativeFloat

from seeknal_dagster.connectors.connector import Access, Delivery, Mark, Signs
from seeknal_dagster.connectors.databases.connection import DatabaseFile
from seeknal_dagster.connectors.databases.database import Rows, name_parts
from seeknal_dagster.connectors.databases.source import FileDatabaseSource
from seeknal_dagster.connectors.databases.target import DatabaseTarget
from seeknal_dagster.connectors.databases.writer import Writer
from seeknal_dagster.digests import digest
from seeknal_dagster.engines.session import Session
from seeknal_dagster.errors import BuildError
from seeknal_dagster.project.project import Project
from seeknal_dagster.sqltext import quote_identifier, quote_string

_BUSY = ("Could not set lock", "file handle conflict", "already open", "used by another process")
_PAUSE_SECONDS = 0.1


class DuckDBFile(DatabaseFile):
    types = ("duckdb",)

    path: str = Field(validation_alias=AliasChoices("path", "database"))
    lock_timeout: NonNegativeFloat = 5
    """Seconds to wait for another program to close the file."""
    connection_config: dict[str, Any] = Field(default_factory=dict)
    """DuckDB's settings for a write, over the project's."""


class DuckDBSource(FileDatabaseSource):
    file_kind = DuckDBFile

    def signs(self, project: Project) -> Signs:
        return Signs(files=self.file(project).files(project.root, ".wal"))

    def read(self, access: Access, since: Mark | None = None) -> str:
        table = ".".join(map(quote_identifier, name_parts(self.table_name or "main")))
        rows = f"SELECT * FROM (\n{self.bare_query or f'FROM {table}'}\n)"
        copy = f"copied_{os.urandom(6).hex()}"
        with self._opened(access):
            access.session.execute(f"CREATE TEMP TABLE {copy} AS {rows}")
        return f"SELECT * FROM {copy}"

    def listing(self, access: Access) -> Rows:
        with self._opened(access):
            return access.session.rows(
                "SELECT schema_name, table_name, column_name, data_type FROM duckdb_columns()"
                " WHERE database_name = current_database() AND NOT internal"
                " ORDER BY schema_name, table_name, column_index"
            )

    @contextmanager
    def _opened(self, access: Access) -> Iterator[None]:
        file = self.file(access.project)
        assert isinstance(file, DuckDBFile)
        self.signs(access.project)
        with _attached(access, file, file.under(access.project.root), read_only=True):
            yield


class DuckDBTarget(DatabaseTarget):
    def address(self, project: Project) -> str:
        """One for each file, however it is spelled, or an `append` would be repeated."""
        path = self.place(DuckDBFile, project).under(project.root)
        is_inside = path.is_relative_to(project.root)
        return (path.relative_to(project.root) if is_inside else path).as_posix()

    def is_intact(self, project: Project) -> bool:
        return self.place(DuckDBFile, project).under(project.root).is_file()

    def write(self, access: Access, delivery: Delivery) -> None:
        file = self.place(DuckDBFile, access.project)
        path = file.under(access.project.root)
        path.parent.mkdir(parents=True, exist_ok=True)
        schema, name = ["main", *self.parts][-2:]
        query, token = delivery.query, delivery.token

        def commit(access: Access) -> None:
            access = _configured(access, file.connection_config)
            session = access.session
            with _attached(access, file, path, read_only=False):
                session.execute("BEGIN")
                try:
                    _DuckDBWriter(session, schema, name, query).write(self, token)
                except BaseException:
                    session.execute("ROLLBACK")
                    raise
                session.execute("COMMIT")

        delivery.send(access, commit, path)


class _DuckDBWriter(Writer):
    def __init__(self, session: Session, schema: str, name: str, query: str) -> None:
        self._session, self._name = session, (schema, name)
        self.schema = quote_identifier(schema)
        self.table = f"{self.schema}.{quote_identifier(name)}"
        self.staged, self.staged_types = query, dict(session.columns(query))

    def execute(self, sql: str) -> None:
        self._session.execute(sql)

    def rows(self, query: str) -> Rows:
        return self._session.rows(query)

    def stored_types(self) -> dict[str, str]:
        schema, name = (f"lower({quote_string(part)})" for part in self._name)
        exists = self.rows(
            "SELECT 1 FROM duckdb_tables() WHERE database_name = current_database()"
            f" AND lower(schema_name) = {schema} AND lower(table_name) = {name}"
        )
        return dict(self._session.columns(f"FROM {self.table}")) if exists else {}

    def create(self) -> None:
        self.execute(f"CREATE SCHEMA IF NOT EXISTS {self.schema}")
        self.execute(f"CREATE OR REPLACE TABLE {self.table} AS FROM ({self.staged}) LIMIT 0")


def _configured(access: Access, config: dict[str, Any]) -> Access:
    """Most settings belong to a whole database, and the run's is shared by its nodes."""
    if not config:
        return access
    from seeknal_dagster.engines.duckdb import DuckDBEngine

    settings = access.project.settings
    engine = DuckDBEngine(settings.timezone, settings.duckdb | config, access.scratch)
    return replace(access, session=access.resources.enter_context(engine.session(private=True)))


@contextmanager
def _attached(access: Access, file: DuckDBFile, path: Path, *, read_only: bool) -> Iterator[None]:
    """Make the file the session's current database."""
    session, path = access.session, path.resolve()
    alias, [(home,)] = f"file_{os.urandom(6).hex()}", session.rows("SELECT current_database()")
    options = "TYPE duckdb" + ", READ_ONLY" * read_only
    # A run's own nodes take turns for as long as they need, in threads or on executors.
    with FileLock((access.locks or access.scratch) / digest(str(path)), poll_interval=0.01):
        _when_free(session, f"ATTACH {quote_string(str(path))} AS {alias} ({options})", file)
        try:
            session.execute(f"USE {alias}")
            yield
        finally:
            session.execute(f"USE {quote_identifier(home)}; DETACH {alias}")


def _when_free(session: Session, attach: str, file: DuckDBFile) -> None:
    deadline = time.monotonic() + file.lock_timeout
    while True:
        try:
            return session.execute(attach)
        except BuildError as error:
            if not any(sign in str(error) for sign in _BUSY):
                raise
            if time.monotonic() >= deadline:
                raise BuildError(
                    f"Another program has held {file.path} open for {file.lock_timeout:g} seconds. "
                    f"Close it there, or raise `lock_timeout`.\n{error}"
                ) from None
        time.sleep(_PAUSE_SECONDS)
