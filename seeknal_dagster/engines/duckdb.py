"""The default engine: embedded DuckDB."""

import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from seeknal_dagster.engines.session import Session
from seeknal_dagster.errors import BuildError
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import quote_identifier, quote_string


def connect(timezone: str = "UTC", **config: str) -> duckdb.DuckDBPyConnection:
    """A new in-memory database that gives the same results on every machine."""
    with engine_errors(None):
        connection = duckdb.connect(config={"autoinstall_known_extensions": "false", **config})
    connection.execute(f"SET GLOBAL TimeZone = {quote_string(timezone)}")
    connection.execute("SET GLOBAL Calendar = 'gregorian'; SET enable_progress_bar = false")
    return connection


@contextmanager
def engine_errors(sql: str | None) -> Iterator[None]:
    """Report DuckDB's own message together with the SQL that caused it."""
    try:
        yield
    except duckdb.Error as error:
        raise BuildError(str(error), sql=sql) from error


class DuckDBSession(Session):
    dialect = "duckdb"
    identifier = staticmethod(quote_identifier)
    string = staticmethod(quote_string)

    def __init__(self, connection: duckdb.DuckDBPyConnection, *, private: bool = False) -> None:
        self.connection = connection
        self.catalog = "memory" if private else None
        """Where its schemas are. In a shared database it attaches one of its own."""

    def execute(self, sql: str) -> None:
        with engine_errors(sql):
            self.connection.execute(sql)

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        with engine_errors(query):
            return self.connection.execute(query).fetchall()

    def columns(self, query: str) -> tuple[Column, ...]:
        with engine_errors(query):
            relation = self.connection.sql(query)
            return tuple(map(Column, relation.columns, map(str, relation.types), strict=True))

    def create_view(self, name: str, query: str) -> None:
        self.execute(f"CREATE OR REPLACE TEMP VIEW {quote_identifier(name)} AS {query}")

    def create_table(self, name: str, query: str) -> None:
        self.execute(f"CREATE OR REPLACE TEMP TABLE {quote_identifier(name)} AS {query}")

    def create_node_view(self, table_id: str, query: str) -> None:
        """Make a query reachable as `<kind>.<name>`, which a temporary view cannot be."""
        if self.catalog is None:
            self.catalog = f"node_{os.urandom(6).hex()}"
            self.execute(f"ATTACH ':memory:' AS {self.catalog}; USE {self.catalog}")
        schema, name = map(quote_identifier, table_id.split(".", 1))
        self.execute(f"CREATE SCHEMA IF NOT EXISTS {schema}")
        self.execute(f"CREATE OR REPLACE VIEW {schema}.{name} AS {query}")


class DuckDBEngine:
    """One database for a whole run, since opening one costs more than building a small node."""

    def __init__(self, timezone: str, config: Mapping[str, str], scratch: Path) -> None:
        self._timezone, self._config, self._scratch = timezone, config, scratch
        self._shared: duckdb.DuckDBPyConnection | None = None
        self._scratch.mkdir(parents=True, exist_ok=True)
        self._lock = threading.Lock()
        self._active: set[duckdb.DuckDBPyConnection] = set()

    def connect(self) -> duckdb.DuckDBPyConnection:
        """A database of its own, which spills to disk inside the warehouse."""
        spill = {"temp_directory": str(self._scratch / f"spill_{os.urandom(4).hex()}")}
        return connect(self._timezone, **spill | dict(self._config))

    def _connect_for_sql(self) -> duckdb.DuckDBPyConnection:
        connection = self.connect()
        # Otherwise a missing table could be answered by one of our own local variables.
        connection.execute("SET GLOBAL python_enable_replacements = false")
        return connection

    @contextmanager
    def session(self, *, private: bool = False) -> Iterator[DuckDBSession]:
        """A script needs a private database, or its tables and settings would outlive it."""
        with self._lock:
            if not private and self._shared is None:
                self._shared = self._connect_for_sql()
            shared = None if private else self._shared
            connection = shared.cursor() if shared else self._connect_for_sql()
            self._active.add(connection)
        session = DuckDBSession(connection, private=private)
        try:
            yield session
        finally:
            with self._lock:
                self._active.remove(connection)
                connection.close()
                if shared and session.catalog:
                    shared.execute(f"DETACH DATABASE IF EXISTS {session.catalog}")

    def interrupt(self) -> None:
        """Stop the queries that are running, from any thread."""
        with self._lock:
            for connection in self._active:
                connection.interrupt()

    def close(self) -> None:
        if self._shared:
            self._shared.close()
