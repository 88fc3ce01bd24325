"""A source: data as it is read from outside."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import PrivateAttr, field_serializer, model_validator

from seeknal_dagster.connectors.connector import Access, SourceConnector
from seeknal_dagster.connectors.databases.source import RemoteSource
from seeknal_dagster.connectors.files.locating import is_table_name
from seeknal_dagster.connectors.lakehouse.connectors import LakehouseSource
from seeknal_dagster.connectors.registry import source_connector
from seeknal_dagster.digests import digest
from seeknal_dagster.engines.session import Dialect
from seeknal_dagster.kinds.reading.fetched import Fetch, Reading
from seeknal_dagster.kinds.reading.placement import Placement, in_engine, placement_metrics
from seeknal_dagster.kinds.spec import Output, Watch
from seeknal_dagster.kinds.table import TableSpec
from seeknal_dagster.models import Lowered, OpenModel
from seeknal_dagster.project.node import Node
from seeknal_dagster.project.project import Project
from seeknal_dagster.project.secrets import without_secrets
from seeknal_dagster.warehouse.records import Table
from seeknal_dagster.warehouse.tables import copy_table, is_copy_of

if TYPE_CHECKING:
    from seeknal_dagster.kinds.context import BuildContext


class Freshness(OpenModel):
    time_column: str | None = None
    """Makes a table's source incremental: it reads from this column's latest value onwards."""


class Source(TableSpec):
    reads_params = True

    source: Annotated[str, Lowered]
    """The type, such as csv, parquet, json or postgresql."""
    table: str | None = None
    """A file, a glob, a folder or a database's table."""
    freshness: Freshness = Freshness()
    pushdown: bool = True
    """Whether leading steps may run in the source's database."""

    _fetched: str = PrivateAttr("")

    @cached_property
    def connector(self) -> SourceConnector:
        return source_connector(self.source, self.table, self.params)

    @model_validator(mode="after")
    def _readable(self) -> Self:
        self.connector  # noqa: B018
        return self

    @field_serializer("params")
    def _fingerprinted_params(self, params: dict[str, Any]) -> Any:
        """A new password gives the same rows."""
        return without_secrets(params)

    def watch(self, node: Node, project: Project) -> Watch:
        if self._may_be_in_catalog(project):
            return super().watch(node, project) | Watch(volatile="it may be in Spark's catalog")
        signs = self.connector.signs(project)
        seen = {"its table": signs.version, "its connection": self.connector.address(project)}
        code = {name: digest(value) for name, value in seen.items() if value is not None}
        return super().watch(node, project) | Watch(signs.files, code, volatile=signs.volatile)

    @property
    def time_column(self) -> str | None:
        is_table = self.table and not (self.params.get("query") or self.partitions)
        return self.freshness.time_column if is_table and self.connector.is_incremental else None

    @property
    def keeps_history(self) -> bool:
        return self.time_column is not None or super().keeps_history

    @property
    def has_row_order(self) -> bool:
        return bool(self.steps) or self.connector.has_row_order

    def build(self, context: BuildContext) -> Output:
        on_spark = self._query_on_spark(context)
        reading = Reading(on_spark) if on_spark else self._read(context)
        rest = self.model_copy(update={"steps": (*reading.done, *self.steps[len(reading.done) :])})
        rest._fetched = reading.query
        output = super(Source, rest).build(context)
        context.sql = reading.sql or context.sql
        is_placed = self.time_column or isinstance(self.connector, RemoteSource)
        unpushed = placement_metrics(self._unpushed()) if is_placed else {}
        return replace(
            output,
            metrics=reading.metrics | unpushed | output.metrics,
            artifacts=reading.artifacts | output.artifacts,
            memory=reading.memory | output.memory,
        )

    def query(self, context: BuildContext) -> str:
        return self._fetched

    def _query_on_spark(self, context: BuildContext) -> str | None:
        """If Spark has a reader of its own for these rows."""
        connector = self.connector
        if self._may_be_in_catalog(context.project):
            from seeknal_dagster.kinds.reading.spark import from_catalog

            if query := from_catalog(context, str(self.table)):
                return query
        if context.engine_name != "spark" or self.time_column:
            return None
        if isinstance(connector, LakehouseSource):
            context.sql = connector.read_on_spark(context.spark, context.project)
            return context.sql
        from seeknal_dagster.kinds.reading.spark import from_parquet

        return from_parquet(context, connector)

    def _read(self, context: BuildContext) -> Reading:
        """By DuckDB, here or on an executor. The query is for the node's engine."""
        fetch = self._fetch(context)
        is_copy = not (self.steps or self.write or self.partitions)
        # Also when its steps have fallen back, since the driver may have no route to the source.
        if context.engine_name == "spark" or context.has_fallen_back:
            from seeknal_dagster.kinds.reading.spark import fetch_on_executor

            reading = fetch_on_executor(context, self.connector, fetch)
        else:
            reading = fetch(context.access)
        query = context.sql = reading.query
        table = reading.table
        if is_copy and not table and self.source == "parquet":
            table = self._copied_file(context, query)
        if table:
            # Spark never opens a mere copy, which may therefore hold types that it lacks.
            query = query if is_copy else context.scan(table)
            context.stored[query] = table
        return replace(reading, query=query)

    def _fetch(self, context: BuildContext) -> Fetch:
        connector, window = self.connector, context.window
        if self.time_column:
            from seeknal_dagster.kinds.reading.increments import fetch_increment

            place = [connector.address(context.project), self.table, connector.table_param]
            origin = digest([*place, self.time_column.lower()])
            return fetch_increment(context, connector, self.time_column, origin)
        if isinstance(connector, RemoteSource) and self.pushdown and connector.pushdown:
            if window and (column := self.partitions and self.partitions.column):
                return lambda access: Reading(connector.read_around(access, column, *window))
            if self.steps and not self.partitions:
                from seeknal_dagster.kinds.reading.pushdown import fetch_with_pushdown

                return fetch_with_pushdown(connector, self.steps, context.dialect)
        return lambda access: Reading(connector.read(access))

    def placements(self, access: Access, dialect: Dialect) -> tuple[list[Placement], str | None]:
        """Where each step would run, and what the database would be asked."""
        if not self.steps:
            return [], None
        connector = self.connector
        if self._unpushed() or not isinstance(connector, RemoteSource):
            return self._unpushed(), None
        from seeknal_dagster.kinds.reading.pushdown import split_steps

        with connector.connect(access.project) as database:
            split = split_steps(connector, database, self.steps, access, dialect)
        return split.placements, split.pushed.query if split.pushed else None

    def _unpushed(self) -> list[Placement]:
        """Every step, if the node's keys alone keep them all in the engine."""
        if not isinstance(self.connector, RemoteSource):
            reason = f"the engine reads a {self.source} source itself"
        elif not (self.pushdown and self.connector.pushdown):
            reason = "`pushdown` is false"
        elif self.time_column:
            reason = "the steps of an incremental source need its earlier rows too"
        elif self.partitions:
            reason = "the steps see only the rows of one partition"
        else:
            return []
        return [in_engine(step, reason) for step in self.steps]

    def _copied_file(self, context: BuildContext, query: str) -> Table | None:
        """A Parquet file that needs no conversion is copied, which is far quicker than a write."""
        [path, *others] = self.connector.signs(context.project).files
        if others:
            return None
        last = context.previous.table if context.previous else None
        if last and is_copy_of(context.duckdb, context.warehouse, last, path, query):
            return last
        return copy_table(context.duckdb, context.warehouse, path, query, context.new_file())

    def _may_be_in_catalog(self, project: Project) -> bool:
        is_hive = self.source == "hive" and self.engine_in(project) == "spark"
        return is_hive and is_table_name(str(self.table))

    def labels(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((self.connector.label, *super().labels())))
