"""Writing to PostgreSQL by way of a temporary table, since ADBC's own append ignores types."""

from seeknal_dagster.connectors.databases.database import Rows
from seeknal_dagster.connectors.databases.postgresql_driver import PostgreSQL
from seeknal_dagster.connectors.databases.postgresql_types import outgoing
from seeknal_dagster.connectors.databases.writer import Writer
from seeknal_dagster.engines.duckdb import DuckDBSession, engine_errors
from seeknal_dagster.errors import BuildError
from seeknal_dagster.sqltext import quote_identifier, quote_string

_STAGE = "seeknal_stage"
_LONGEST_NAME = 63
_BATCH_ROWS = 100_000
_FLOATS = ("real", "double precision")
_RESPELLING_TEXT = ("uuid", "json", "jsonb", "inet", "xml")


class PostgreSQLWriter(Writer):
    def __init__(self, database: PostgreSQL, schema: str, name: str, *, cascade: bool) -> None:
        _check_lengths(schema, name)
        self._database, self._cascade = database, cascade
        self._take_turn(f"{schema}.{name}")
        self._name = database.find(schema, name) or (schema, name)
        self.schema = quote_identifier(self._name[0])
        self.table = ".".join(map(quote_identifier, self._name))

    def execute(self, sql: str) -> None:
        self._database.execute(sql)

    def rows(self, query: str) -> Rows:
        return self._database.rows(query)

    def stored_types(self) -> dict[str, str]:
        return self._database.column_types(*self._name)

    def stage(self, session: DuckDBSession, query: str) -> None:
        forms = {name: outgoing(type) for name, type in session.columns(query)}
        _check_lengths(*forms)
        declared, sent, typed = [], [], []
        for name, form in forms.items():
            column = quote_identifier(name)
            declared.append(f"{column} {form.staged}")
            sent.append(form.sent.format(column, name=quote_string(name)[1:-1]) + f" AS {column}")
            typed.append(f"CAST({column} AS {form.type}) AS {column}")
        self.execute(f"CREATE TEMP TABLE {_STAGE} ({', '.join(declared)}) ON COMMIT DROP")
        with engine_errors(None):
            rows = session.connection.sql(f"SELECT {', '.join(sent)} FROM ({query})")
            for batch in rows.to_arrow_reader(_BATCH_ROWS):
                self._database.append(_STAGE, batch)
        self.execute(f"ANALYZE pg_temp.{_STAGE}")
        self.staged = f"SELECT {', '.join(typed)} FROM pg_temp.{_STAGE}"
        self.staged_types = {name: form.type for name, form in forms.items()}

    def create(self) -> None:
        # IF NOT EXISTS alone would need the right to make schemas, even when this one exists.
        exists = f"SELECT 1 FROM pg_namespace WHERE nspname = {quote_string(self._name[0])}"
        if not self.rows(exists):
            self._take_turn(self._name[0])
            self.execute(f"CREATE SCHEMA IF NOT EXISTS {self.schema}")
        self.execute(f"DROP TABLE IF EXISTS {self.table}{' CASCADE' * self._cascade}")
        self.execute(f"CREATE TABLE {self.table} AS {self.staged} WITH NO DATA")

    def cast(self, value: str, type: str, wanted: str) -> str:
        if type in _FLOATS and wanted.startswith("numeric"):  # A direct cast keeps 15 digits.
            value = f"CAST({value} AS text)"
        return super().cast(value, type, wanted)

    def changed_by_cast(self, value: str, type: str, wanted: str) -> str:
        if type == "text" and wanted in _RESPELLING_TEXT:
            return "false"
        return super().changed_by_cast(value, type, wanted)

    def _take_turn(self, name: str) -> None:
        """Wait for any other write of ours to the same name, which may not exist yet."""
        self.rows(f"SELECT 1 FROM pg_advisory_xact_lock(hashtext({quote_string(name.lower())}))")


def _check_lengths(*names: str) -> None:
    for name in names:
        if len(name.encode()) > _LONGEST_NAME:
            raise BuildError(
                f"PostgreSQL would cut the name '{name}' to {_LONGEST_NAME} bytes. Shorten it."
            )
