"""One transaction on a PostgreSQL server, through ADBC, whose DB-API layer would import pandas."""

from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa
from adbc_driver_manager import AdbcConnection, AdbcStatement, Error
from adbc_driver_postgresql import connect

from seeknal_dagster.connectors.databases.database import Database, RemoteColumn, Rows, name_parts
from seeknal_dagster.connectors.databases.flavours import POSTGRESQL
from seeknal_dagster.connectors.databases.postgresql import PostgreSQLServer
from seeknal_dagster.connectors.databases.postgresql_types import remote_column
from seeknal_dagster.errors import BuildError, did_you_mean
from seeknal_dagster.sqltext import quote_identifier, quote_string

_TABLES = """pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    AND c.relkind IN ('r', 'p', 'v', 'm', 'f')"""
_COLUMNS = (
    f"{_TABLES} JOIN pg_attribute a ON a.attrelid = c.oid AND attnum > 0 AND NOT attisdropped"
)


class PostgreSQL(Database):
    flavour = POSTGRESQL

    def __init__(self, connection: AdbcConnection, default_schema: str) -> None:
        self._connection, self._default_schema = connection, default_schema

    def execute(self, sql: str) -> None:
        with AdbcStatement(self._connection) as statement:
            statement.set_sql_query(sql)
            statement.execute_update()

    def append(self, temporary_table: str, batch: pa.RecordBatch) -> None:
        options = {"target_table": temporary_table, "temporary": "true"}
        options["mode"] = "adbc.ingest.mode.append"
        with AdbcStatement(self._connection) as statement:
            statement.set_options(**{f"adbc.ingest.{key}": v for key, v in options.items()})
            statement.bind(batch)
            statement.execute_update()

    def rows(self, query: str) -> Rows:
        with self._reading(query) as reader:
            return list(zip(*(c.to_pylist() for c in reader.read_all().columns), strict=True))

    def batches(self, query: str) -> Iterator[pa.RecordBatch]:
        with self._reading(query) as reader:
            nothing = [pa.nulls(0, field.type) for field in reader.schema]
            yield pa.RecordBatch.from_arrays(nothing, schema=reader.schema)
            yield from reader

    def describe(self, query: str) -> list[RemoteColumn]:
        with self._reading(f"SELECT * FROM (\n{query}\n) AS given LIMIT 0") as reader:
            empty = reader.read_all()
        return [remote_column(field.name, field.metadata or {}) for field in empty.schema]

    def listing(self) -> Rows:
        return self._columns("nspname !~ '^pg_' AND nspname <> 'information_schema'")

    def column_types(self, schema: str, table: str) -> dict[str, str]:
        wanted = f"nspname = {quote_string(schema)} AND relname = {quote_string(table)}"
        return {name: type for _, _, name, type in self._columns(wanted)}

    def find(self, schema: str, table: str) -> tuple[str, str] | None:
        """The table of that spelling, or else of the one that SQL gives an unquoted name."""
        spellings = [(schema, table), (schema.lower(), table.lower())]
        return next((each for each in spellings if self.column_types(*each)), None)

    def table_query(self, name: str) -> str:
        *outer, schema, table = [self._default_schema, *name_parts(name)]
        if found := self.find(schema, table):
            return "SELECT * FROM " + ".".join(map(quote_identifier, [*outer[1:], *found]))
        known = {f"{row[0]}.{row[1]}" for row in self.listing()}
        hint = did_you_mean(f"{schema}.{table}", known, cutoff=0.8)
        raise BuildError(f"PostgreSQL has no table {schema}.{table}.{hint}")

    def pushdown_obstacle(self) -> str | None:
        [(encoding,)] = self.rows("SELECT current_setting('server_encoding')")
        return None if encoding == "UTF8" else f"text in {encoding} has another order than in UTF-8"

    @contextmanager
    def _reading(self, query: str) -> Iterator[pa.RecordBatchReader]:
        with AdbcStatement(self._connection) as statement:
            statement.set_sql_query(query)
            try:
                with pa.RecordBatchReader.from_stream(statement.execute_query()[0]) as reader:
                    yield reader
            except (pa.ArrowException, OSError) as error:
                raise _server_error(error) from None

    def _columns(self, condition: str) -> Rows:
        return self.rows(
            "SELECT nspname::text, relname::text, attname::text, format_type(atttypid, atttypmod)"
            f" FROM {_COLUMNS} WHERE {condition} ORDER BY nspname, relname, attnum"
        )


@contextmanager
def transaction(
    server: PostgreSQLServer, timezone: str, *, read_only: bool
) -> Iterator[PostgreSQL]:
    """It commits if the block ends well. Otherwise, closing the connection undoes it."""
    settings = {
        "TimeZone": timezone,
        "DateStyle": "ISO, MDY",
        "IntervalStyle": "postgres",
        "extra_float_digits": "3",
        "standard_conforming_strings": "on",
        "client_min_messages": "error",
        "statement_timeout": f"{server.query_timeout}s",
        "lock_timeout": f"{server.lock_timeout}s",
    }
    try:
        with connect(_connection_string(server)) as driver, AdbcConnection(driver) as connection:
            database = PostgreSQL(connection, server.default_schema)
            mode = "REPEATABLE READ READ ONLY" if read_only else "READ COMMITTED"
            script = [f"BEGIN ISOLATION LEVEL {mode}"]
            script += [f"SET LOCAL {key} = {quote_string(v)}" for key, v in settings.items()]
            script += [f"SET LOCAL search_path = {quote_identifier(server.default_schema)}, public"]
            database.execute("; ".join(script))
            yield database
            database.execute("COMMIT")
    except Error as error:
        raise _server_error(error) from None


def _connection_string(server: PostgreSQLServer) -> str:
    own = {"host", "port", "user", "password", "connect_timeout"}
    keys = server.model_dump(include={*own, "sslmode", "sslrootcert", "sslcert", "sslkey"})
    keys |= {"dbname": server.database, "client_encoding": "UTF8"}
    keys |= {"application_name": "seeknal-dagster"}
    # These notice, within a minute, a server that vanishes without closing the connection.
    keys |= {"keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}
    keys |= {"tcp_user_timeout": 60_000}  # No keepalive is sent while rows await an answer.
    escaped = {k: str(v).replace("\\", "\\\\").replace("'", "\\'") for k, v in keys.items() if v}
    return " ".join(f"{key}='{value}'" for key, value in escaped.items())


def _server_error(error: Exception) -> BuildError:
    """Without the driver's labels, and without its copy of the query."""
    cause = str(error).partition("Query was:")[0].partition("\nLINE ")[0]
    cause = cause.rpartition("ERROR:  ")[2].rpartition("[libpq] ")[2]
    cause = cause.rpartition("[PGRES_FATAL_ERROR]: ")[2]
    return BuildError(f"PostgreSQL: {cause.strip()}")
