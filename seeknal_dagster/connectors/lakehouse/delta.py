"""Delta tables, through deltalake or through Spark."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pydantic import Field, NonNegativeInt, model_validator

from seeknal_dagster.connectors.connector import Access, Delivery, Mark, Signs
from seeknal_dagster.connectors.lakehouse.changes import Change
from seeknal_dagster.connectors.lakehouse.connectors import LakehouseSource, LakehouseTarget
from seeknal_dagster.connectors.lakehouse.library import columns_of, library_errors, stage, stream
from seeknal_dagster.connectors.lakehouse.spark import DeltaOnSpark
from seeknal_dagster.engines.datatypes import backticked
from seeknal_dagster.errors import BuildError
from seeknal_dagster.extras import import_extra
from seeknal_dagster.models import OpenModel
from seeknal_dagster.project.project import Project
from seeknal_dagster.project.secrets import secrets_in
from seeknal_dagster.sqltext import quote_identifier, quote_string

if TYPE_CHECKING:
    from deltalake import DeltaTable

    from seeknal_dagster.engines.spark_session import SparkSqlSession


class DeltaLocation(OpenModel):
    path: str | None = None
    """The table's folder or URL, if `table` is only its name."""
    storage_options: dict[str, str] = Field(default_factory=dict, repr=False)

    def location(self, table: str | None, project: Project) -> str:
        place = str(self.path or table)
        return place if "://" in place else str(project.root / Path(place).expanduser())

    def errors(self) -> AbstractContextManager[None]:
        return library_errors("Delta", secrets_in(self.storage_options))

    def open(self, location: str) -> "DeltaTable | None":
        import_extra("deltalake", "delta")
        from deltalake import DeltaTable

        options = self.storage_options or None
        is_absent = "://" not in location and not Path(location, "_delta_log").is_dir()
        if is_absent or not DeltaTable.is_deltatable(location, options):
            return None
        return DeltaTable(location, storage_options=options)


class DeltaSource(LakehouseSource, DeltaLocation):
    version: NonNegativeInt | None = None

    @model_validator(mode="after")
    def _names_one_version(self) -> Self:
        if not (self.table or self.path):
            raise ValueError("The key `table` is required. Give the Delta table's folder.")
        if self.version is not None and self.timestamp:
            raise ValueError("Give `version` or `timestamp`, not both.")
        return self

    def _table(self, project: Project) -> "DeltaTable":
        table = self.open(self.location(self.table, project))
        if table is None:
            raise BuildError(
                f"There is no Delta table at {self.path or self.table}. "
                "Paths start in the project's folder."
            )
        if self.version is not None:
            table.load_as_version(self.version)
        elif self.timestamp:
            # deltalake would give the first version, for a time before the table began.
            if min(c["timestamp"] for c in table.history()) > self.timestamp.timestamp() * 1000:
                raise BuildError(f"The table has no version as old as {self.timestamp}.")
            table.load_as_version(self.timestamp)
        return table

    def signs(self, project: Project) -> Signs:
        with self.errors():
            table = self._table(project)
            return Signs(version=f"{table.metadata().id} {table.version()}")

    def read(self, access: Access, since: Mark | None = None) -> str:
        import pyarrow as pa

        with self.errors():
            table = self._table(access.project)
            # Unlike a scan of the files, this applies deletion vectors and column mapping.
            rows = pa.RecordBatchReader.from_stream(table.scan())
            return stage(access, pa.schema(table.schema().to_arrow()), rows)

    def read_on_spark(self, spark: "SparkSqlSession", project: Project) -> str | None:
        table = DeltaOnSpark.of(spark, self.location(self.table, project))
        with self.errors():
            return table.at(self._table(project).version()) if table else None


class DeltaTarget(LakehouseTarget, DeltaLocation):
    def in_environment(self, environment: str) -> Self:
        outer, slash, name = (self.path or self.table).rstrip("/").rpartition("/")
        return self.model_copy(
            update={"table": f"{outer}{slash}{environment}_{name}", "path": None}
        )

    def is_intact(self, project: Project) -> bool:
        location = self.location(self.table, project)
        return "://" in location or Path(location, "_delta_log").is_dir()

    def write(self, access: Access, delivery: Delivery) -> None:
        import pyarrow as pa

        location, writer = self.location(self.table, access.project), f"seeknal-{delivery.token}"
        with self.errors():
            table = self.open(location)
            if table and table.transaction_version(writer) is not None:
                return
            stored = columns_of(access, pa.schema(table.schema().to_arrow())) if table else ()
            change = self.change(access, delivery, stored)
            partitions = table.metadata().partition_columns if table else change.partition_by
            _refuse_empty_text(access, change, [*partitions])
            if delivery.spark and (on_spark := DeltaOnSpark.of(delivery.spark(), location)):
                on_spark.write(access, delivery, change, exists=table is not None)
            else:
                self._commit(access, table, change, writer)

    def _commit(
        self, access: Access, table: "DeltaTable | None", change: Change, writer: str
    ) -> None:
        from deltalake import CommitProperties, Transaction, write_deltalake

        commit = CommitProperties(app_transactions=[Transaction(writer, 1)])
        if table and change.is_merge:
            _merge(access, table, change, commit)
            return
        options: dict[str, Any] = {"commit_properties": commit}
        if table is None:
            options["partition_by"] = [*change.partition_by] or None
            options["storage_options"] = self.storage_options or None
        else:
            options["mode"] = "append" if change.mode == "append" else "overwrite"
            options["schema_mode"] = "merge" if change.added else None
            if change.mode == "insert_overwrite":
                if not access.session.count(change.rows):
                    return
                options["predicate"] = change.partitions(
                    access.session, quote_identifier, quote_string
                )
        place = table or self.location(self.table, access.project)
        write_deltalake(place, stream(access, change.first_rows), **options)


def _merge(access: Access, table: "DeltaTable", change: Change, commit: Any) -> None:
    merge = table.merge(
        stream(access, change.rows),
        change.matches(backticked),
        source_alias="source",
        target_alias="target",
        merge_schema=bool(change.added),
        commit_properties=commit,
    )
    values = {backticked(name): f"source.{backticked(name)}" for name, _ in change.columns}
    if change.updated:
        updates = {name: values[name] for name in map(backticked, change.updated)}
        merge = merge.when_matched_update(updates, change.needs_update(backticked))
    if change.inserts:
        merge = merge.when_not_matched_insert(values)
    if change.deletes:
        merge = merge.when_not_matched_by_source_delete()
    merge.execute()


def _refuse_empty_text(access: Access, change: Change, partitions: list[str]) -> None:
    for name, type in change.columns:
        empty = f"SELECT 1 FROM ({change.rows}) AS batch WHERE {quote_identifier(name)} = ''"
        if name in partitions and type == "VARCHAR" and access.session.count(empty):
            raise BuildError(
                f"The partition column '{name}' holds an empty text, which Delta reads back as "
                "NULL. Replace it in the node."
            )
