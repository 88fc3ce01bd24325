"""A SQLite file as a source. Any column may hold any type, so the values decide."""

import sqlite3
from collections.abc import Iterator, Set
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from seeknal_dagster.connectors.connector import Signs
from seeknal_dagster.connectors.databases.connection import DatabaseFile
from seeknal_dagster.connectors.databases.database import (
    Database,
    RemoteColumn,
    Rows,
    cursor_batches,
)
from seeknal_dagster.connectors.databases.flavours import SQLITE
from seeknal_dagster.connectors.databases.source import FileDatabaseSource, RemoteSource
from seeknal_dagster.errors import BuildError
from seeknal_dagster.project.project import Project
from seeknal_dagster.sqltext import quote_identifier

if TYPE_CHECKING:
    import pyarrow as pa

_BUSY_SECONDS = 10
_KIND = """CASE typeof({0})
    WHEN 'integer' THEN CASE WHEN {0} IN (0, 1) THEN 'bit'
        WHEN {0} BETWEEN -9007199254740992 AND 9007199254740992 THEN 'integer' ELSE 'long' END
    WHEN 'text' THEN {1} WHEN 'null' THEN NULL ELSE typeof({0}) END"""
_KIND_OF_DATE = """CASE WHEN date(substr({0}, 1, 10), '+0 days') IS NOT substr({0}, 1, 10)
        THEN 'text' WHEN length({0}) = 10 THEN 'date'
    WHEN length({0}) <= 26 AND substr({0}, 11, 1) IN (' ', 'T') AND substr({0}, 12, 2) < '24'
        AND time(substr({0}, 12, 8)) = substr({0}, 12, 8) AND substr({0}, 21) NOT GLOB '*[^0-9]*'
        AND substr({0}, 20, 1) IN ('', '.') THEN 'timestamp' ELSE 'text' END"""
_TEXT = "CAST({0} AS TEXT)"
# CAST keeps only 15 digits of a real, and the bytes of a blob need not be text.
_MIXED = f"CASE WHEN typeof({{0}}) IN ('real', 'blob') THEN quote({{0}}) ELSE {_TEXT} END"


class SQLiteFile(DatabaseFile):
    types = ("sqlite",)


class SQLite(Database):
    flavour = SQLITE

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def rows(self, query: str) -> Rows:
        return self._connection.execute(query).fetchall()

    def batches(self, query: str) -> Iterator[pa.RecordBatch]:
        return cursor_batches(self._connection.execute(query))

    def describe(self, query: str) -> list[RemoteColumn]:
        self.rows(f"CREATE TEMP VIEW seeknal_described AS {query}")
        found = self.rows("SELECT name, upper(type) FROM pragma_table_info('seeknal_described')")
        kinds = []
        for name, declared in found:
            column, is_dated = quote_identifier(name), "DATE" in declared or "TIME" in declared
            kind = _KIND.format(column, _KIND_OF_DATE.format(column) if is_dated else "'text'")
            kinds.append(f"group_concat(DISTINCT {kind})")
        [held] = self.rows(f"SELECT {', '.join(kinds)} FROM seeknal_described")
        self.rows("DROP VIEW seeknal_described")
        return [
            _column(name, declared, set(listed.split(",")) if listed else set())
            for (name, declared), listed in zip(found, held, strict=True)
        ]

    def listing(self) -> Rows:
        return self.rows(
            "SELECT 'main', t.name, c.name, c.type"
            " FROM sqlite_master t, pragma_table_info(t.name) c"
            " WHERE t.name NOT GLOB 'sqlite_*' ORDER BY t.name, c.cid"
        )

    def pushdown_obstacle(self) -> str | None:
        [(encoding,)] = self.rows("PRAGMA encoding")
        return None if encoding == "UTF-8" else f"text in {encoding} has another order than UTF-8"


def _column(name: str, declared: str, held: Set[str]) -> RemoteColumn:
    def declares(*words: str) -> bool:
        return any(word in declared for word in words)

    if declares("BOOL") and held <= {"bit"}:
        return RemoteColumn(name, "BOOLEAN")
    if declared == "DATE" and held <= {"date"}:
        return RemoteColumn(name, "DATE", _TEXT)
    if declares("DATE", "TIMESTAMP") and held <= {"date", "timestamp"}:
        return RemoteColumn(name, "TIMESTAMP", _TEXT)
    is_real = "real" in held or declares("REAL", "FLOA", "DOUB", "DEC", "NUMERIC")
    if is_real and held <= {"bit", "integer", "real"}:
        return RemoteColumn(name, "DOUBLE", "CAST({0} AS REAL)")
    if (held or declares("INT")) and held <= {"bit", "integer", "long"}:
        return RemoteColumn(name, "BIGINT")
    if (held or declares("BLOB")) and held <= {"blob"}:
        return RemoteColumn(name, "BLOB")
    return RemoteColumn(name, "VARCHAR", _MIXED if held & {"real", "blob"} else _TEXT)


class SQLiteSource(FileDatabaseSource, RemoteSource):
    file_kind = SQLiteFile

    def signs(self, project: Project) -> Signs:
        return Signs(files=self.file(project).files(project.root, "-wal"))

    @contextmanager
    def connect(self, project: Project) -> Iterator[Database]:
        uri = self.signs(project).files[0].absolute().as_uri() + "?mode=ro"
        try:
            with closing(sqlite3.connect(uri, timeout=_BUSY_SECONDS, uri=True)) as connection:
                connection.execute("BEGIN")
                yield SQLite(connection)
        except sqlite3.Error as error:
            raise BuildError(f"SQLite, in {self.file(project).path}: {error}") from None
