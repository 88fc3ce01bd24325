"""Delta tables as sources and targets."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from pydantic import Field, NonNegativeInt, model_validator

from seeknal_dagster.connectors.connector import Access, Delivery, Mark, Signs
from seeknal_dagster.connectors.lakehouse.changes import Change
from seeknal_dagster.connectors.lakehouse.connectors import LakehouseSource, LakehouseTarget
from seeknal_dagster.connectors.lakehouse.delta.spark import DeltaOnSpark
from seeknal_dagster.connectors.lakehouse.delta.tables import (
    DeltaPlace,
    computed_columns,
    schema_of,
    staged_rows,
    writer_id,
)
from seeknal_dagster.connectors.lakehouse.fitting import Batch
from seeknal_dagster.connectors.lakehouse.library import columns_of
from seeknal_dagster.connectors.lakehouse.routing import Attempt, route
from seeknal_dagster.connectors.lakehouse.storage import for_deltalake
from seeknal_dagster.errors import BuildError
from seeknal_dagster.models import OpenModel
from seeknal_dagster.project.project import Project
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import quote_identifier

if TYPE_CHECKING:
    from deltalake import DeltaTable

    from seeknal_dagster.engines.spark.session import SparkSqlSession


class DeltaLocation(OpenModel):
    path: str | None = None
    """The table's folder or URL, if `table` is only its name."""
    storage_options: dict[str, str] = Field(default_factory=dict, repr=False)

    def place(self, table: str | None, project: Project) -> DeltaPlace:
        location, options = str(self.path or table), self.storage_options
        if "://" not in location:
            location = str(project.root / Path(location).expanduser())
        elif location.startswith(("s3://", "s3a://")):
            options = for_deltalake(project.variables, options)
        return DeltaPlace(location, options)


class DeltaSource(LakehouseSource, DeltaLocation):
    version: NonNegativeInt | None = None

    @model_validator(mode="after")
    def _names_one_version(self) -> Self:
        if not (self.table or self.path):
            raise ValueError("The key `table` is required. Give the Delta table's folder.")
        if self.version is not None and self.timestamp:
            raise ValueError("Give `version` or `timestamp`, not both.")
        return self

    @contextmanager
    def _table(self, project: Project) -> Iterator[DeltaTable]:
        with self.place(self.table, project).open() as table:
            if table is None:
                raise BuildError(
                    f"There is no Delta table at {self.path or self.table}. "
                    "Paths start in the project's folder."
                )
            self._travel(table)
            yield table

    def _travel(self, table: DeltaTable) -> None:
        if self.version is not None:
            table.load_as_version(self.version)
        elif self.timestamp:
            # deltalake would give the first version, for a time before the table began.
            if min(c["timestamp"] for c in table.history()) > self.timestamp.timestamp() * 1000:
                raise BuildError(f"The table has no version as old as {self.timestamp}.")
            table.load_as_version(self.timestamp)

    def signs(self, project: Project) -> Signs:
        with self._table(project) as table:
            return Signs(version=f"{table.metadata().id} {table.version()}")

    def read(self, access: Access, since: Mark | None = None) -> str:
        with self._table(access.project) as table:
            return staged_rows(access, table)

    def _spark_query(self, spark: SparkSqlSession, project: Project) -> str:
        with self._table(project) as table:
            return DeltaOnSpark.of(spark, self.place(self.table, project)).at(table.version())


class DeltaTarget(LakehouseTarget, DeltaLocation):
    def in_environment(self, environment: str) -> Self:
        outer, slash, name = (self.path or self.table).rstrip("/").rpartition("/")
        return self.model_copy(
            update={"table": f"{outer}{slash}{environment}_{name}", "path": None}
        )

    def is_intact(self, project: Project) -> bool:
        return not self.place(self.table, project).is_plainly_absent

    def write(self, access: Access, delivery: Delivery) -> None:
        place = self.place(self.table, access.project)
        route(access, delivery, partial(self._write, place), self.table, place.folder)

    def _write(self, place: DeltaPlace, attempt: Attempt) -> None:
        access, delivery = attempt.access, attempt.delivery
        with place.open() as table:
            from seeknal_dagster.connectors.lakehouse.delta import commits

            if table and table.transaction_version(writer_id(delivery.token)) is not None:
                return
            spark = attempt.spark and DeltaOnSpark.of(attempt.spark, place)
            batch = attempt.batch()
            change = self.change(batch, delivery, _columns(access, table, batch) if table else ())
            if change.does_nothing:
                return
            partitions = table.metadata().partition_columns if table else change.partition_by
            _refuse_empty_text(change, [*partitions])
            if spark:
                spark.write(change)
            elif table is None:
                commits.create(access, place, change)
            else:
                commits.apply(access, table, change)


def _columns(access: Access, table: DeltaTable, batch: Batch) -> list[Column]:
    """Those that a write must give."""
    given = {column.name.lower() for column in batch.columns}
    left_out = {name for name in computed_columns(table) if name.lower() not in given}
    return [each for each in columns_of(access, schema_of(table)) if each.name not in left_out]


def _refuse_empty_text(change: Change, partitions: list[str]) -> None:
    for name, type in change.columns:
        empty = f"SELECT 1 FROM ({change.rows}) AS batch WHERE {quote_identifier(name)} = ''"
        if name in partitions and type == "VARCHAR" and change.batch.session.count(empty):
            raise BuildError(
                f"The partition column '{name}' holds an empty text, which Delta reads back as "
                "NULL. Replace it in the node."
            )
