"""MySQL, MariaDB and StarRocks as sources. They share a protocol."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import TYPE_CHECKING, Any

from pydantic import Field

from seeknal_dagster.connectors.connector import Signs
from seeknal_dagster.connectors.databases.connection import Server, TlsFile
from seeknal_dagster.connectors.databases.database import (
    Database,
    RemoteColumn,
    Rows,
    Sizing,
    cursor_batches,
    decimal_that_holds,
)
from seeknal_dagster.connectors.databases.flavours import MYSQL, STARROCKS
from seeknal_dagster.connectors.databases.source import UNSEEN, RemoteSource
from seeknal_dagster.errors import BuildError
from seeknal_dagster.extras import import_extra
from seeknal_dagster.project.project import Project
from seeknal_dagster.sqltext import outer_words

if TYPE_CHECKING:
    import pyarrow as pa

_BINARY_CHARSET = 63
_INTEGERS = {"TINY": "TINYINT", "SHORT": "SMALLINT", "INT24": "INTEGER", "LONG": "INTEGER"}
_INTEGERS |= {"LONGLONG": "BIGINT"}
_WIDER = {"TINYINT": "SMALLINT", "SMALLINT": "INTEGER", "INTEGER": "BIGINT", "BIGINT": "UBIGINT"}
_SPELLED = {"DOUBLE": "DOUBLE", "YEAR": "SMALLINT", "TIME": "INTERVAL", "NULL": "INTEGER"}
_DATED = {"DATE": "DATE", "DATETIME": "TIMESTAMP", "TIMESTAMP": "TIMESTAMP WITH TIME ZONE"}
_REAL_DATE = (
    "CASE WHEN {0} IS NOT NULL THEN coalesce(TRY_CAST({0} || '+00' AS {type}), TRY_CAST({0} AS "
    "{type}), error('The column {name} holds a date that does not exist, such as 0000-00-00. "
    "Replace it in a `query`.')) END"
)
_OWN_SCHEMAS = "'information_schema', 'performance_schema', 'mysql', 'sys', '_statistics_'"


class MySQLServer(Server):
    types = ("mysql", "mariadb", "starrocks")

    port: int = Field(3306, ge=1, le=65535)
    user: str = "root"
    database: str = ""
    ssl_ca: TlsFile | None = None
    """A certificate file. With it, the server must prove its name over TLS."""


class StarRocksServer(MySQLServer):
    port: int = Field(9030, ge=1, le=65535)


class MySQL(Database):
    flavour = MYSQL

    def __init__(self, cursor: Any) -> None:
        self._cursor = cursor

    def rows(self, query: str) -> Rows:
        self._cursor.execute(query)
        return list(self._cursor.fetchall())

    def batches(self, query: str) -> Iterator[pa.RecordBatch]:
        self._cursor.execute(query)
        return cursor_batches(self._cursor)

    def describe(self, query: str) -> list[RemoteColumn]:
        self.rows(f"SELECT * FROM (\n{query}\n) AS given LIMIT 0")
        # The public description lacks the sign and the character set.
        return [self._column(field) for field in self._cursor._result.fields]

    def listing(self) -> Rows:
        return self.rows(
            "SELECT table_schema, table_name, column_name, column_type"
            f" FROM information_schema.columns WHERE table_schema NOT IN ({_OWN_SCHEMAS})"
            " ORDER BY table_schema, table_name, ordinal_position"
        )

    def limit_statements(self, seconds: int, server_version: str) -> None:
        is_mariadb = "MariaDB" in server_version
        self.rows(f"SET max_statement_time = {seconds}" if is_mariadb else self._limit(seconds))

    def _limit(self, seconds: int) -> str:
        return f"SET max_execution_time = {seconds * 1000}"

    def text_column(self, name: str) -> RemoteColumn:
        return RemoteColumn(name, "VARCHAR", "CONVERT({0} USING utf8mb4)")

    def _column(self, field: Any) -> RemoteColumn:
        from pymysql.constants import FIELD_TYPE, FLAG

        def is_one_of(*kinds: str) -> str | None:
            return next((k for k in kinds if getattr(FIELD_TYPE, k) == field.type_code), None)

        name, is_unsigned = field.name, bool(field.flags & FLAG.UNSIGNED)
        if kind := is_one_of(*_INTEGERS):
            return RemoteColumn(name, _WIDER[_INTEGERS[kind]] if is_unsigned else _INTEGERS[kind])
        if kind := is_one_of(*_SPELLED):
            # Without arithmetic, a YEAR would compare with 24 as if that were 2024.
            return RemoteColumn(name, _SPELLED[kind], "({0} + 0)" if kind == "YEAR" else "{0}")
        if kind := is_one_of(*_DATED):
            return RemoteColumn(name, _DATED[kind], received=_REAL_DATE)
        if is_one_of("FLOAT"):  # The server prints only six digits of one.
            widened = "CAST(CAST({0} AS DOUBLE) AS {type})"
            return RemoteColumn(name, "FLOAT", sent=("{0} + 0e0",), received=widened)
        if is_one_of("BIT"):
            return RemoteColumn(name, "UBIGINT", "CAST({0} AS UNSIGNED)")
        if is_one_of("DECIMAL", "NEWDECIMAL"):
            digits = field.length - bool(field.scale) - (not is_unsigned)
            if digits <= 38:
                return RemoteColumn(name, f"DECIMAL({digits},{field.scale})")
            measures = ("length(truncate(abs({0}), 0))", str(field.scale))
            return RemoteColumn(name, "VARCHAR", sizing=Sizing(measures, decimal_that_holds))
        if field.charsetnr == _BINARY_CHARSET and not is_one_of("JSON"):
            return RemoteColumn(name, "BLOB")
        return self.text_column(name)


class StarRocks(MySQL):
    flavour = STARROCKS

    def _limit(self, seconds: int) -> str:
        return f"SET query_timeout = {seconds}"

    def text_column(self, name: str) -> RemoteColumn:
        return RemoteColumn(name, "VARCHAR")

    def pushdown_obstacle(self) -> str:
        return "no form has been checked against a StarRocks server"


class MySQLSource(RemoteSource):
    def signs(self, project: Project) -> Signs:
        return UNSEEN

    def address(self, project: Project) -> str:
        server = self._server(project)
        return f"{server.host}:{server.port}/{server.database}"

    def rows_query(self, database: Database) -> str:
        query = super().rows_query(database)
        # A subquery keeps its order only if it has a limit.
        needs_limit = self.has_row_order and "limit" not in outer_words(query)
        return f"{query}\nLIMIT {2**63 - 1}" if needs_limit else query

    @contextmanager
    def connect(self, project: Project) -> Iterator[Database]:
        pymysql, server = import_extra("pymysql", "mysql"), self._server(project)
        is_starrocks = self.type == "starrocks"
        try:
            with _connection(pymysql, server) as connection:
                database = (StarRocks if is_starrocks else MySQL)(connection.cursor())
                database.rows("SET time_zone = '+00:00'")
                database.limit_statements(server.query_timeout, connection.get_server_info())
                if not is_starrocks:
                    database.rows("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY")
                yield database
        except pymysql.Error as error:
            name = "StarRocks" if is_starrocks else "MySQL"
            raise BuildError(f"{name}: {error.args[-1]}") from None

    def _server(self, project: Project) -> MySQLServer:
        return self.place(StarRocksServer if self.type == "starrocks" else MySQLServer, project)


def _connection(pymysql: ModuleType, server: MySQLServer) -> Any:
    try:
        connection = pymysql.connect(
            **server.model_dump(include={"host", "port", "user", "connect_timeout", "ssl_ca"}),
            password=server.password.encode(),
            database=server.database or None,
            read_timeout=server.connect_timeout,  # It also bounds the server's greeting.
            write_timeout=server.query_timeout,
            ssl_verify_cert=bool(server.ssl_ca),
            ssl_verify_identity=bool(server.ssl_ca),
            conv=pymysql.converters.encoders,  # No decoders: the server's text is exact.
            cursorclass=pymysql.cursors.SSCursor,
        )
    except RuntimeError as error:  # The user's way of logging in needs another package.
        raise BuildError(f"Cannot log in: {error}. Install it with pip.") from None
    except OSError:  # The driver gives the errors of the network a type of its own.
        raise BuildError(f"`ssl_ca`: there is no certificate at {server.ssl_ca}.") from None
    # This bounds only a silence, and comes into play if the server's own limit does not.
    connection._read_timeout = server.query_timeout + server.connect_timeout
    return connection
