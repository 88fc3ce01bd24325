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
from seeknal_dagster.kinds.reading.fetched import Reading
from seeknal_dagster.kinds.reading.placement import Placement, in_engine, placement_metrics
from seeknal_dagster.kinds.spec import Output, Watch
from seeknal_dagster.kinds.table import TableSpec
from seeknal_dagster.models import Lowered, OpenModel
from seeknal_dagster.project.node import Node
from seeknal_dagster.project.project import Project
from seeknal_dagster.project.secrets import without_secrets
from seeknal_dagster.warehouse.tables import copy_table

if TYPE_CHECKING:
    from seeknal_dagster.kinds.context import BuildContext

_READ_BY_SPARK = ("parquet", "hive", "delta", "iceberg")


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

    _fetched: str | None = PrivateAttr(None)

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

    def build(self, context: "BuildContext") -> Output:
        reading = self._read_ahead(context)
        if reading is None:
            return super().build(context)
        rest = self.model_copy(update={"steps": reading.steps or self.steps})
        rest._fetched = reading.query
        output = super(Source, rest).build(context)
        context.sql = reading.remote_sql or context.sql
        return replace(
            output,
            metrics=reading.metrics | output.metrics,
            artifacts=reading.artifacts | output.artifacts,
            memory=reading.memory | output.memory,
        )

    def _read_ahead(self, context: "BuildContext") -> Reading | None:
        if not (self.time_column or self.steps or self.partitions):
            return None
        connector = self.connector
        if self.time_column:
            from seeknal_dagster.kinds.reading.increments import read_increment

            place = [connector.address(context.project), self.table, connector.table_param]
            origin = digest([*place, self.time_column.lower()])
            reading = read_increment(context, connector, self.time_column, origin)
            return replace(reading, metrics=reading.metrics | placement_metrics(self._unpushed()))
        if not isinstance(connector, RemoteSource):
            return None
        metrics, column = (
            placement_metrics(self._unpushed()),
            self.partitions and self.partitions.column,
        )
        if column and context.window and self.pushdown and connector.pushdown:
            rows = connector.read_around(context.access, column, *context.window)
            return Reading(rows, metrics=metrics)
        if metrics or not self.steps:
            return Reading(connector.read(context.access), metrics=metrics)
        from seeknal_dagster.kinds.reading.pushdown import read_with_pushdown

        return read_with_pushdown(connector, self.steps, context.access, context.dialect)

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

    def query(self, context: "BuildContext") -> str:
        if self._may_be_in_catalog(context.project):
            from seeknal_dagster.kinds.reading.spark import from_catalog

            if query := from_catalog(context, str(self.table)):
                return query
        is_for_spark = context.engine_name == "spark" and not self._fetched
        if is_for_spark and isinstance(self.connector, LakehouseSource):
            context.sql = self.connector.read_on_spark(context.spark, context.project)
            if context.sql:
                return context.sql
        context.sql = self._fetched or self.connector.read(context.access)
        if context.engine_name == "duckdb":
            if self.source == "parquet" and not (self.steps or self.write or self.partitions):
                self._copy_unchanged(context, context.sql)
            return context.sql
        from seeknal_dagster.kinds.reading.spark import hand_to_spark

        return hand_to_spark(context, self.connector, context.sql)

    def _copy_unchanged(self, context: "BuildContext", query: str) -> None:
        """A Parquet file that needs no conversion is copied, which is far quicker than a write."""
        paths = self.connector.signs(context.project).files
        if len(paths) == 1:
            session, file = context.duckdb, context.new_file()
            if table := copy_table(session, context.warehouse, paths[0], query, file):
                context.stored[query] = table

    def _may_be_in_catalog(self, project: Project) -> bool:
        is_hive = self.source == "hive" and self.engine_in(project) == "spark"
        return is_hive and is_table_name(str(self.table))

    @property
    def why_not_spark(self) -> str | None:
        if self.steps or self.audits or self.source in _READ_BY_SPARK or super().keeps_history:
            return None
        return f"It only copies a {self.source} source, which DuckDB reads exactly."

    def labels(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((self.connector.label, *super().labels())))
