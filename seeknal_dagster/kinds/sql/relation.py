"""The rows that a node reads, with their columns looked up by the names a user wrote."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from seeknal_dagster.components.column_names import find_column, require_column
from seeknal_dagster.dialects.translate import translate_expression
from seeknal_dagster.engines.session import Dialect, Session
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import quote_identifier

if TYPE_CHECKING:
    from seeknal_dagster.kinds.context import BuildContext


@dataclass(frozen=True)
class Relation:
    context: BuildContext
    query: str
    label: str
    """What messages call it."""
    is_duckdb_sql: bool = False
    """Whether `query`, and all that is built on it, is DuckDB SQL on either engine."""

    @classmethod
    def of_input(cls, context: BuildContext, table_id: str | None = None) -> Relation:
        """The given input, or else the first."""
        table_id = table_id or context.first_input()
        return cls(context, f"SELECT * FROM {context.view(table_id)}", table_id)

    @classmethod
    def in_duckdb_sql(cls, context: BuildContext, table_id: str | None = None) -> Relation:
        table_id = table_id or context.first_input()
        context.view(table_id)
        return cls(context, f"SELECT * FROM {quote_identifier(table_id)}", table_id, True)

    @property
    def session(self) -> Session:
        return self.context.as_duckdb if self.is_duckdb_sql else self.context.session

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        return self.session.columns(self.query)

    @property
    def source(self) -> str:
        """What to write after FROM."""
        return f"(\n{self.query}\n) AS input_data"

    def find(self, name: str) -> Column | None:
        return find_column(name, self.columns)

    def column(self, name: str) -> Column:
        return require_column(name, self.columns, self.label)

    def quoted(self, name: str) -> str:
        return self.session.identifier(self.column(name).name)

    def expression(self, sql: str, dialect: Dialect | None = None) -> str:
        """A user's expression over these rows, in brackets and for the session's engine."""
        context = self.context
        translated = translate_expression(
            sql, dialect=dialect or context.dialect, session=self.session, columns=self.columns
        )
        return f"({translated}\n)"
