"""The SQL vocabulary of a load. It is DuckDB's, and runs on the node's engine."""

from collections.abc import Iterable, Sequence
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from seeknal_dagster.components.steps.table import refuse_repeated
from seeknal_dagster.errors import BuildError
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import quote_identifier as quote
from seeknal_dagster.warehouse.records import Table

if TYPE_CHECKING:
    from seeknal_dagster.kinds.context import BuildContext

Items = Iterable[tuple[str, str]]
"""Names, each with its SQL."""

_SAMPLE_KEYS = 5


class Rows(NamedTuple):
    """Something to write after FROM."""

    source: str
    columns: tuple[Column, ...]


class Workspace:
    def __init__(self, context: BuildContext) -> None:
        self.context, self.session = context, context.as_duckdb
        self.reset = f"To discard the history and start again, use `--reset {context.node.id}`."
        self._numbers = count()

    def named(self, engine_query: str) -> Rows:
        name = f"history_{next(self._numbers)}"
        self.context.session.create_view(name, engine_query)
        return Rows(name, self.session.columns(f"SELECT * FROM {name}"))

    def read(self, table: Table) -> Rows:
        return self.named(self.context.scan(table))._replace(columns=table.columns)

    def store(self, query: str) -> Table:
        return self.context.store(self.context.from_duckdb(query))

    def shaped(self, rows: Rows | Table | None, columns: Sequence[Column], extra: str = "") -> str:
        """A subquery with exactly these columns: NULL for an absent one, and no rows for None."""
        rows = self.read(rows) if isinstance(rows, Table) else rows
        held = {name.lower() for name, _ in rows.columns} if rows else set()
        items = listed(
            (name, f"CAST({quote(name) if name.lower() in held else 'NULL'} AS {type})")
            for name, type in columns
        )
        return f"(SELECT {items}{extra} {f'FROM {rows.source}' if rows else 'WHERE false'})"

    def has(self, rows: str, condition: str = "true") -> bool:
        return bool(self.session.rows(f"SELECT 1 FROM {rows} AS found WHERE {condition} LIMIT 1"))

    def refuse_keys(self, rows: str, keys: Sequence[str], problem: str, remedy: str) -> None:
        """Fail if there are any such rows, and name some of their keys."""
        shown = ", ".join(f"CAST({quote(key)} AS VARCHAR)" for key in keys)
        found = self.session.rows(f"SELECT {shown} FROM ({rows}) AS found LIMIT {_SAMPLE_KEYS}")
        if found:
            samples = "; ".join(", ".join("NULL" if v is None else v for v in key) for key in found)
            raise BuildError(f"{problem}, for ({', '.join(keys)}) such as: {samples}. {remedy}")


def listed(items: Items) -> str:
    items = list(items)
    refuse_repeated(name for name, _ in items)
    return ", ".join(f"{sql} AS {quote(name)}" for name, sql in items)


def names(columns: Iterable[str], table: str = "") -> str:
    return ", ".join(f"{table}.{quote(name)}" if table else quote(name) for name in columns)


def same(columns: Iterable[str], left: str, right: str) -> str:
    """NULL equals NULL, and NaN equals NaN."""
    tests = [f"{left}.{name} IS NOT DISTINCT FROM {right}.{name}" for name in map(quote, columns)]
    return f"({' AND '.join(tests) or 'true'})"
