"""What the sources that read a database share."""

from abc import abstractmethod
from collections.abc import Mapping
from contextlib import AbstractContextManager
from datetime import datetime, timedelta
from typing import ClassVar, Self

from pydantic import Field, model_validator

from seeknal_dagster.connectors.connector import Access, Mark, Signs, SourceConnector
from seeknal_dagster.connectors.databases.connection import Connected, DatabaseFile
from seeknal_dagster.connectors.databases.database import Database, RemoteColumn, Rows
from seeknal_dagster.connectors.databases.flavours import UnavailableError
from seeknal_dagster.models import Sql
from seeknal_dagster.project.project import Project
from seeknal_dagster.sqltext import code_tokens, outer_words, quote_string

UNSEEN = Signs(volatile="a database's changes cannot be seen without reading it")

_DATED = ("DATE", "TIMESTAMP")
_FILE_SUFFIXES = (".db", ".sqlite", ".sqlite3", ".duckdb", ".ddb")


class DatabaseSource(SourceConnector, Connected):
    is_incremental = True

    query: Sql | None = None
    """A query that the database runs, in place of `table`."""

    @model_validator(mode="after")
    def _names_its_rows(self) -> Self:
        if not (self.query or self.table_name):
            raise ValueError(
                "Name the table in `table` (in `params.table`, if `table` is the database's file), "
                "or give `params.query`."
            )
        first = next((token.name for token in code_tokens(self.query or "") if token.name), None)
        if self.query and first not in ("select", "with", "from", "values", "table"):
            raise ValueError("`params.query` must be a query, which starts with SELECT or WITH.")
        return self

    @property
    def table_name(self) -> str | None:
        return self.table

    @property
    def bare_query(self) -> str | None:
        """The query without the semicolon that may end it, so that it can stand in brackets."""
        tokens = code_tokens(self.query or "")
        return (
            self.query[: tokens[-1].start] if self.query and tokens[-1].text == ";" else self.query
        )

    @property
    def has_row_order(self) -> bool:
        return "order" in outer_words(self.query or "")

    @abstractmethod
    def listing(self, access: Access) -> Rows:
        """The schema, table, name and type of every column of the database, in order."""


class FileDatabaseSource(DatabaseSource):
    """`table` is the table with the file in `params.path`, or the file with `params.table`."""

    file_kind: ClassVar[type[DatabaseFile]]

    path: str | None = None
    default_schema: str | None = Field(None, alias="schema")

    @model_validator(mode="after")
    def _names_its_file(self) -> Self:
        if not (self.path or self.connection or self._table_is_file):
            raise ValueError("Give the database's file in `params.path`.")
        return self

    @property
    def _table_is_file(self) -> bool:
        return (self.table or "").lower().endswith(_FILE_SUFFIXES)

    @property
    def table_name(self) -> str | None:
        name = self.table_param if self._table_is_file else self.table
        if name and self.default_schema and "." not in str(name):
            return f"{self.default_schema}.{name}"
        return str(name) if name else None

    def file(self, project: Project) -> DatabaseFile:
        path = self.table if self._table_is_file else self.path
        return self.place(self.file_kind, project, path=path)

    def address(self, project: Project) -> str:
        return self.file(project).path

    @property
    def has_row_order(self) -> bool:
        return True


class RemoteSource(DatabaseSource):
    """One whose queries another program than the engine runs."""

    pushdown: bool = True
    """The same as the node's own key, for `source_defaults`."""

    @abstractmethod
    def connect(self, project: Project) -> AbstractContextManager[Database]:
        """For reading only."""

    def rows_query(self, database: Database) -> str:
        return self.bare_query or database.table_query(str(self.table_name))

    def read(self, access: Access, since: Mark | None = None) -> str:
        with self.connect(access.project) as database:
            query = self.rows_query(database)
            columns = database.columns(query)
            for column in columns:
                is_marked = since and (column.name, column.type) == (since.column, since.type)
                if since and is_marked and not column.sizing:
                    least = {">=": quote_string(since.value)}
                    query = _within(access, database, query, column, least, or_null=True)
            return database.fetch(access, query, columns)

    def read_around(self, access: Access, name: str, start: datetime, end: datetime) -> str:
        """At least the rows whose column falls in a window of time."""
        with self.connect(access.project) as database:
            query = self.rows_query(database)
            columns = database.columns(query)
            if not self.query:  # So that every window gets the same types.
                columns = database.sized(query, columns)
            for column in () if any(each.sizing for each in columns) else columns:
                if column.name.lower() == name.lower() and column.type.startswith(_DATED):
                    # When clocks change, a time of day stands for two instants.
                    slack = timedelta(hours=3 * column.type.endswith("ZONE"))
                    bounds = {">=": start - slack, "<=": end + slack}
                    constants = {op: f"TIMESTAMP '{bound}'" for op, bound in bounds.items()}
                    query = _within(access, database, query, column, constants)
            return database.fetch(access, query, columns)

    def listing(self, access: Access) -> Rows:
        with self.connect(access.project) as database:
            return database.listing()


def _within(
    access: Access,
    database: Database,
    query: str,
    column: RemoteColumn,
    bounds: Mapping[str, str],
    *,
    or_null: bool = False,
) -> str:
    """`bounds` has a DuckDB constant for each operator. The query is kept if one cannot be used."""
    flavour = database.flavour
    value = column.plain.format(flavour.identifier(column.name))
    try:
        compared = flavour.comparable(value, column.type)
        limits = {op: flavour.constant(access.session, b, column.type) for op, b in bounds.items()}
    except UnavailableError:
        return query
    condition = " AND ".join(f"{compared} {operator} {limit}" for operator, limit in limits.items())
    condition += f" OR {value} IS NULL" * or_null
    return f"SELECT * FROM (\n{query}\n) AS whole WHERE {condition}"
