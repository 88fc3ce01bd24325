"""Iceberg tables as sources and targets."""

from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pydantic import ValidationError, model_validator

from seeknal_dagster.connectors.connector import Access, Delivery, Mark, Signs
from seeknal_dagster.connectors.lakehouse.connectors import LakehouseSource, LakehouseTarget
from seeknal_dagster.connectors.lakehouse.iceberg.catalogs import (
    CREATING,
    CatalogPlace,
    InCatalog,
    check_name,
    existing_table,
    find_table,
)
from seeknal_dagster.connectors.lakehouse.iceberg.spark import IcebergOnSpark
from seeknal_dagster.connectors.lakehouse.iceberg.tables import (
    arrow_schema,
    batches_of,
    has_received,
)
from seeknal_dagster.connectors.lakehouse.library import columns_of, stage
from seeknal_dagster.connectors.lakehouse.routing import Attempt, route
from seeknal_dagster.errors import BuildError
from seeknal_dagster.models import Sql
from seeknal_dagster.project.project import Project
from seeknal_dagster.sqltext import code_tokens, quote_identifier, quote_string, statements

if TYPE_CHECKING:
    from pyiceberg.table import Table

    from seeknal_dagster.engines.spark.session import SparkSqlSession

_ORDERED_ALIKE = {
    "int": "INTEGER",
    "long": "BIGINT",
    "date": "DATE",
    "timestamp": "TIMESTAMP",
    "timestamptz": "TIMESTAMP WITH TIME ZONE",
}
_PROFILE_OPTIONS = ("unique_keys", "partition_by", "create_table", "schema_evolution")


class IcebergSource(LakehouseSource, InCatalog):
    is_incremental = True

    snapshot_id: int | None = None
    query: Sql | None = None
    """A DuckDB query over the table, which it names in full or by its last part."""

    @model_validator(mode="after")
    def _names_one_snapshot(self) -> Self:
        check_name(self.table)
        if self.snapshot_id is not None and self.timestamp:
            raise ValueError("Give `snapshot_id` or `timestamp`, not both.")
        if self.query and len(statements(self.query)) != 1:
            raise ValueError("`params.query` must be one query.")
        return self

    def address(self, project: Project) -> str:
        return self.place(str(self.table), project).address

    def _pinned(self, table: Table) -> int | None:
        if self.timestamp:
            snapshot = table.snapshot_as_of_timestamp(int(self.timestamp.timestamp() * 1000))
        elif self.snapshot_id is not None:
            snapshot = table.snapshot_by_id(self.snapshot_id)
        else:
            return None
        if snapshot is None:
            raise BuildError(f"The table has no snapshot for {self.timestamp or self.snapshot_id}.")
        return snapshot.snapshot_id

    def signs(self, project: Project) -> Signs:
        with self.place(str(self.table), project).connect() as catalog:
            table = existing_table(catalog, str(self.table))
            now = table.metadata
            version = self._pinned(table) or f"{now.current_snapshot_id} {now.current_schema_id}"
            return Signs(version=f"{now.table_uuid} {version}")

    def read(self, access: Access, since: Mark | None = None) -> str:
        with self.place(str(self.table), access.project).connect() as catalog:
            table = existing_table(catalog, str(self.table))
            scan = table.scan(snapshot_id=self._pinned(table))
            schema = scan.projection()
            types = {each.name: _ORDERED_ALIKE.get(str(each.field_type)) for each in schema.fields}
            if since and types.get(since.column) == since.type and "." not in since.column:
                scan = scan.filter(_from_mark(access, since))
            rows = stage(access, arrow_schema(schema), batches_of(scan, scan.plan_files()))
        return self._queried(rows) if self.query else rows

    def _queried(self, rows: str) -> str:
        query, parts = statements(str(self.query))[0], str(self.table).lower().split(".")
        name, tokens, width = quote_identifier(parts[-1]), code_tokens(query), 2 * len(parts) - 1
        for at in reversed(range(len(tokens) - width + 1)):
            run = tokens[at : at + width]
            if "".join(token.content for token in run).lower() == ".".join(parts):
                query = query[: run[0].start] + name + query[run[-1].end :]
        return f"WITH {name} AS ({rows}) SELECT * FROM (\n{query}\n) AS queried"

    def _spark_query(self, spark: SparkSqlSession, project: Project) -> str:
        from seeknal_dagster.dialects.translate import translate_query

        place = self.place(str(self.table), project)
        with place.connect() as catalog:
            table = existing_table(catalog, str(self.table))
            # A build may run the query twice. But a snapshot is read with the columns that it had.
            snapshot, now = self._pinned(table), table.current_snapshot()
            if snapshot is None and now and now.schema_id == table.metadata.current_schema_id:
                snapshot = now.snapshot_id
            rows = IcebergOnSpark.of(spark, place, str(self.table), table).at(snapshot)
            if not self.query:
                return rows
            query = self._queried(spark.name_frame(spark.frame(rows)))
            return translate_query(query, dialect="duckdb", session=spark)


def _from_mark(access: Access, mark: Mark) -> Any:
    from pyiceberg import expressions

    [[value]] = access.session.rows(f"SELECT CAST({quote_string(mark.value)} AS {mark.type})")
    build: Any = expressions
    return build.GreaterThanOrEqual(mark.column, value) | build.IsNull(mark.column)


class IcebergTarget(LakehouseTarget, InCatalog):
    own_types: ClassVar[dict[str, str]] = {
        "tinyint": "INTEGER",
        "smallint": "INTEGER",
        "time": "TIME",
    }

    @model_validator(mode="after")
    def _is_named(self) -> Self:
        check_name(self.table)
        return self

    def address(self, project: Project) -> str:
        return self.place(self.table, project).address

    def _with_defaults(self, project: Project) -> Self:
        profile = project.profiles.materialization or {}
        defaults = {key: profile.get(key) for key in _PROFILE_OPTIONS}
        defaults["mode"] = profile.get("default_mode")
        given = {key: value for key, value in defaults.items() if value is not None}
        try:
            return self.model_validate(given | self.model_dump(exclude_unset=True))
        except ValidationError as invalid:
            faults = "; ".join(f"`{e['loc'][0]}`: {e['msg']}" for e in invalid.errors())
            raise BuildError(f"The profile's `materialization` is not valid. {faults}.") from None

    def write(self, access: Access, delivery: Delivery) -> None:
        options, place = self._with_defaults(access.project), self.place(self.table, access.project)
        route(access, delivery, partial(options._write, place), self.table, place.file)

    def _write(self, place: CatalogPlace, attempt: Attempt) -> None:
        access, delivery = attempt.access, attempt.delivery
        with place.connect(create=self.create_table) as catalog:
            from seeknal_dagster.connectors.lakehouse.iceberg import commits

            table, identifier = find_table(catalog, self.table), self.table.partition(".")[2]
            if table and has_received(table, delivery.token):
                return
            if table is None and self.create_table:
                with CREATING:
                    catalog.create_namespace_if_not_exists(identifier.rpartition(".")[0])
            spark = attempt.spark and IcebergOnSpark.of(attempt.spark, place, self.table, table)
            stored = columns_of(access, arrow_schema(table.schema())) if table else ()
            change = self.change(attempt.batch(), delivery, stored)
            if change.does_nothing:
                return
            if spark:
                spark.write(change)
            elif table is None:
                commits.create(access, catalog, identifier, change)
            else:
                commits.apply(access, table, change)
