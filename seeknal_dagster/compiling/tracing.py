"""Going through a node's build without storing it, to learn the SQL that it runs."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from seeknal_dagster.engines.duckdb import DuckDBSession
from seeknal_dagster.engines.parquet import cast_column, is_stored_as_it_is, storable_query
from seeknal_dagster.engines.session import Session
from seeknal_dagster.engines.spark.parquet import schema_text
from seeknal_dagster.engines.spark.session import SparkSqlSession, view_name
from seeknal_dagster.engines.spark.types import readable_type
from seeknal_dagster.kinds.context import BuildContext
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import quote_identifier
from seeknal_dagster.warehouse.patches import is_replaced
from seeknal_dagster.warehouse.records import Table
from seeknal_dagster.warehouse.tables import read_files


class Patched(NamedTuple):
    base: list[Path]
    replaced: list[Path]
    condition: str


class Input(NamedTuple):
    table_id: str
    view: str
    files: list[Path]
    columns: str
    """A schema for Spark, or a select list for DuckDB."""
    patch: Patched | None = None


class Statement(NamedTuple):
    sql: str
    view: str | None = None
    """The name that its rows get."""


@dataclass
class Trace:
    inputs: dict[str, Input] = field(default_factory=dict)
    statements: list[Statement] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    looked_at_data: bool = False


class _Traced(Session):
    trace: Trace

    def execute(self, sql: str) -> None:
        self.trace.statements.append(Statement(sql))
        super().execute(sql)  # type: ignore[safe-super]

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        self.trace.looked_at_data |= not query.startswith(("SHOW ", "SET "))
        return super().rows(query)  # type: ignore[safe-super]


class _TracedDuckDB(_Traced, DuckDBSession):
    pass


class _TracedSpark(_Traced, SparkSqlSession):
    def create_view(self, name: str, query: str) -> None:
        if query != f"SELECT * FROM `{name}`":
            self.trace.statements.append(Statement(query, name))
            super().create_view(name, query)

    def uncache(self) -> None:
        self.trace = Trace()  # The script still needs the cache when it writes.
        super().uncache()

    def with_duckdb_types(self, query: str, columns: tuple[Column, ...]) -> str:
        typed = super().with_duckdb_types(query, columns)
        if typed != query:
            self.trace.statements.append(Statement(query, typed.split()[-1]))
        return typed


@dataclass
class TracingContext(BuildContext):
    trace: Trace = field(default_factory=Trace)

    @classmethod
    def of(cls, context: BuildContext) -> Self:
        return cls(**{each.name: getattr(context, each.name) for each in fields(context)})

    @cached_property
    def duckdb(self) -> DuckDBSession:
        session = _TracedDuckDB(self.resources.enter_context(self.engine.connect()), private=True)
        session.trace = self.trace
        return session

    @cached_property
    def spark(self) -> SparkSqlSession:
        own = self.resources.enter_context(self.spark_engine.session(self.node.id))
        session = _TracedSpark(own.spark)
        session.trace = self.trace
        self.resources.callback(session.uncache)
        return session

    def scan(self, table: Table) -> str:
        table_id = next(id for id, each in self.tables.items() if each is table)
        view = view_name(table_id)
        if table_id not in self.trace.inputs:
            if self.engine_name == "spark":
                SparkSqlSession.create_view(self.spark, view, super().scan(table))
                columns = schema_text({c.name: readable_type(c) for c in table.columns})
            else:
                create = f"CREATE TEMP VIEW {quote_identifier(view)} AS {super().scan(table)}"
                DuckDBSession.execute(self.duckdb, create)
                held = self.duckdb.columns(f"FROM {read_files(self.warehouse, table.files)}")
                is_plain = held == table.columns and not table.patch
                columns = "*" if is_plain else ", ".join(cast_column(*c) for c in table.columns)
            self.trace.inputs[table_id] = self._input(table_id, view, table, columns)
        return f"SELECT * FROM {self.session.identifier(view)}"

    def _input(self, table_id: str, view: str, table: Table, columns: str) -> Input:
        def paths(files: Iterable[str]) -> list[Path]:
            return list(map(self.warehouse.path, files))

        if (patch := table.patch) is None:
            return Input(table_id, view, paths(table.files), columns)
        condition = is_replaced(patch, self.session.identifier)
        others = paths(file for file in table.files if file not in patch.base)
        patched = Patched(paths(patch.base), paths(patch.replaced.files), condition)
        return Input(table_id, view, others, columns, patched)

    def store(self, query: str) -> Table:
        columns = self.session.columns(query)
        if self.engine_name == "duckdb" and not all(is_stored_as_it_is(t) for _, t in columns):
            query = storable_query(f"(\n{query}\n)", columns)
        self.trace.outputs.append(query)
        return Table((), columns, 0, "")
