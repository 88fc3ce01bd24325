"""What the sources that read a database share."""

from abc import abstractmethod
from contextlib import AbstractContextManager, suppress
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
            if since:
                query = _from_mark(access, database, query, columns, since)
            return database.fetch(access, query, columns)

    def listing(self, access: Access) -> Rows:
        with self.connect(access.project) as database:
            return database.listing()


def _from_mark(
    access: Access, database: Database, query: str, columns: list[RemoteColumn], mark: Mark
) -> str:
    flavour = database.flavour
    for column in columns:
        if (column.name, column.type) == (mark.column, mark.type) and not column.sizing:
            with suppress(UnavailableError):  # Then the engine drops the old rows.
                value = column.plain.format(flavour.identifier(column.name))
                least = flavour.constant(access.session, quote_string(mark.value), mark.type)
                is_new = f"{flavour.comparable(value, mark.type)} >= {least} OR {value} IS NULL"
                return f"SELECT * FROM (\n{query}\n) AS whole WHERE {is_new}"
    return query
