"""The default engine: embedded DuckDB."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import duckdb

from seeknal_dagster.engines.session import Session
from seeknal_dagster.errors import BuildError
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import quote_identifier, quote_string


def connect(**config: str) -> duckdb.DuckDBPyConnection:
    """A new in-memory database that gives the same results on every machine."""
    connection = duckdb.connect(config={"autoinstall_known_extensions": "false", **config})
    connection.execute("SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian'")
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

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection = connection
        # Otherwise a missing table could be answered by one of our own local variables.
        connection.execute("SET python_enable_replacements = false")

    def execute(self, sql: str) -> None:
        with engine_errors(sql):
            self.connection.execute(sql)

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        with engine_errors(query):
            return self.connection.execute(query).fetchall()

    def columns(self, query: str) -> tuple[Column, ...]:
        with engine_errors(query):
            relation = self.connection.sql(query)
            return tuple(map(Column, relation.columns, map(str, relation.types)))
