"""Iceberg tables as sources and targets."""

from typing import TYPE_CHECKING, Any, ClassVar, Self

from pydantic import ValidationError, model_validator

from seeknal_dagster.connectors.connector import Access, Delivery, Mark, Signs
from seeknal_dagster.connectors.lakehouse.catalogs import CREATING, InCatalog, check_name
from seeknal_dagster.connectors.lakehouse.connectors import LakehouseSource, LakehouseTarget
from seeknal_dagster.connectors.lakehouse.library import columns_of, stage
from seeknal_dagster.connectors.lakehouse.spark import TOKEN, IcebergOnSpark
from seeknal_dagster.errors import BuildError
from seeknal_dagster.models import Sql
from seeknal_dagster.project.project import Project
from seeknal_dagster.sqltext import code_tokens, quote_identifier, quote_string, statements

if TYPE_CHECKING:
    from pyiceberg.catalog import Catalog
    from pyiceberg.table import Table

    from seeknal_dagster.engines.spark_session import SparkSqlSession

_ORDERED_ALIKE = {
    "int": "INTEGER",
    "long": "BIGINT",
    "date": "DATE",
    "timestamp": "TIMESTAMP",
    "timestamptz": "TIMESTAMP WITH TIME ZONE",
}
_PROFILE_OPTIONS = ("unique_keys", "partition_by", "create_table", "schema_evolution")


def find_table(catalog: "Catalog", name: str) -> "Table | None":
    from pyiceberg.exceptions import NoSuchNamespaceError, NoSuchTableError

    try:
        return catalog.load_table(name.partition(".")[2])
    except (NoSuchTableError, NoSuchNamespaceError):
        return None


def existing_table(catalog: "Catalog", name: str) -> "Table":
    if table := find_table(catalog, name):
        return table
    raise BuildError(f"The catalog has no Iceberg table {name}. Check `table` and `catalog_uri`.")


def has_received(table: "Table", token: str) -> bool:
    return any(each.summary and each.summary[TOKEN] == token for each in table.snapshots())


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

    def _pinned(self, table: "Table") -> int | None:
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
            from pyiceberg.io.pyarrow import schema_to_pyarrow

            table = existing_table(catalog, str(self.table))
            scan = table.scan(snapshot_id=self._pinned(table))
            schema = scan.projection()
            types = {each.name: _ORDERED_ALIKE.get(str(each.field_type)) for each in schema.fields}
            if since and types.get(since.column) == since.type and "." not in since.column:
                scan = scan.filter(_from_mark(access, since))
            arrow = schema_to_pyarrow(schema, include_field_ids=False)
            rows = stage(access, arrow, scan.to_arrow_batch_reader())
        return self._queried(rows) if self.query else rows

    def _queried(self, rows: str) -> str:
        query, parts = statements(str(self.query))[0], str(self.table).lower().split(".")
        name, tokens, width = quote_identifier(parts[-1]), code_tokens(query), 2 * len(parts) - 1
        for at in reversed(range(len(tokens) - width + 1)):
            run = tokens[at : at + width]
            if "".join(token.content for token in run).lower() == ".".join(parts):
                query = query[: run[0].start] + name + query[run[-1].end :]
        return f"WITH {name} AS ({rows}) SELECT * FROM (\n{query}\n) AS queried"

    def read_on_spark(self, spark: "SparkSqlSession", project: Project) -> str | None:
        place = self.place(str(self.table), project)
        if self.query or not (on_spark := IcebergOnSpark.of(spark, place, str(self.table))):
            return None
        with place.connect() as catalog:
            return on_spark.at(self._pinned(existing_table(catalog, str(self.table))))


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
        with place.connect(create=options.create_table) as catalog:
            from seeknal_dagster.connectors.lakehouse import iceberg_commits as commits

            table, identifier = find_table(catalog, self.table), self.table.partition(".")[2]
            if table and has_received(table, delivery.token):
                return
            stored = columns_of(access, commits.arrow_schema(table)) if table else ()
            change = options.change(access, delivery, stored)
            if table is None:
                with CREATING:
                    catalog.create_namespace_if_not_exists(identifier.rpartition(".")[0])
            # Spark would add a column in a commit of its own, and it has no TIME.
            suits_spark = not change.added and all(type != "TIME" for _, type in change.columns)
            session = delivery.spark() if delivery.spark and suits_spark else None
            if session and (spark := IcebergOnSpark.of(session, place, self.table)):
                spark.write(access, delivery, change, exists=table is not None)
            elif table is None:
                commits.create(access, catalog, identifier, change)
            else:
                commits.apply(access, table, change)
