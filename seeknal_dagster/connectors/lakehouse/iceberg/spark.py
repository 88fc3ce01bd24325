"""Iceberg tables on a Spark that has Iceberg's jars."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Self

from seeknal_dagster.connectors.connector import Delivery
from seeknal_dagster.connectors.lakehouse.changes import Change
from seeknal_dagster.connectors.lakehouse.fitting import exact_cast
from seeknal_dagster.connectors.lakehouse.iceberg.catalogs import CatalogPlace
from seeknal_dagster.connectors.lakehouse.iceberg.tables import TOKEN
from seeknal_dagster.connectors.lakehouse.spark import TableOnSpark, require_extension
from seeknal_dagster.digests import digest
from seeknal_dagster.engines.datatypes import backticked
from seeknal_dagster.engines.spark.session import SparkSqlSession
from seeknal_dagster.engines.spark.types import on_duckdb
from seeknal_dagster.errors import NotOnSpark
from seeknal_dagster.results import Column

if TYPE_CHECKING:
    from pyiceberg.table import Table
    from pyspark.sql import DataFrame

_NOT_ON_SPARK = ("time", "uuid", "timestamp_ns", "timestamptz_ns")


@dataclass(frozen=True)
class IcebergOnSpark(TableOnSpark):
    table: Table | None
    """None if it does not exist yet."""

    @classmethod
    def of(
        cls, session: SparkSqlSession, place: CatalogPlace, name: str, table: Table | None
    ) -> Self:
        from pyiceberg.schema import index_by_id

        require_extension(session, "Iceberg")
        for field in index_by_id(table.schema()).values() if table else ():
            if str(field.field_type) in _NOT_ON_SPARK:
                raise NotOnSpark(f"Spark has no type for '{field.name}', a {field.field_type}.")
        _add_catalog(session, place)
        return cls(session, ".".join(map(backticked, name.split("."))), table)

    def change_rows(self, where: str, values: Mapping[str, str], delivery: Delivery) -> None:
        """An UPDATE, or a DELETE if there are no `values`."""
        from seeknal_dagster.dialects.translate import translate_expression

        columns = self.session.columns(self.at(None))
        translated = partial(
            translate_expression, dialect=delivery.dialect, session=self.session, columns=columns
        )
        by_name = {column.name.lower(): column for column in columns}
        settings = ", ".join(
            f"{backticked(name)} = {self._exactly(translated(value), by_name[name.lower()])}"
            for name, value in values.items()
        )
        table, chosen = f"{self.name} AS target", f"WHERE ({translated(where)}\n)"
        if values:
            statement = f"UPDATE {table} SET {settings} {chosen}"
        else:
            # Iceberg leaves the token out if it can judge the whole condition by its metadata.
            opaque = f"length(concat_ws('', CAST({backticked(columns[0].name)} AS STRING))) >= 0"
            statement = f"DELETE FROM {table} {chosen} AND {opaque}"
        self.execute(statement, delivery.token)

    def _exactly(self, value: str, column: Column) -> str:
        """Spark would round a value to the column's type."""
        from seeknal_dagster.dialects.translate import translate_expression

        [own] = self.session.columns(f"SELECT ({value}\n) AS new_value FROM {self.name} AS target")
        if own.type in (column.type, "void"):
            return f"({value}\n)"
        cast = exact_cast(own.name, on_duckdb(own).type, on_duckdb(column))
        cast = translate_expression(cast, dialect="duckdb", session=self.session, columns=[own])
        return f"transform(array({value}\n), {own.name} -> {cast})[0]"

    def _check(self, change: Change) -> None:
        if change.added:
            raise NotOnSpark("Spark would add a column in a commit of its own.")
        if change.is_first and not all(name.isidentifier() for name in change.partition_by):
            raise NotOnSpark("Spark cannot partition a new table by a name that needs quotes.")
        replaces_partitions = change.mode == "insert_overwrite"
        if self.table and replaces_partitions and not _is_split_by(self.table, change.partition_by):
            raise NotOnSpark("The table's files are not partitioned by `partition_by`.")

    def _commit_settings(self, token: str) -> dict[str, str]:
        return {f"spark.sql.iceberg.snapshot-property.{TOKEN}": token}

    def _insert(self, rows: DataFrame, change: Change, replaced: str | None) -> None:
        from pyspark.sql.functions import col, expr

        writer = rows.writeTo(self.name).option(f"snapshot-property.{TOKEN}", change.token)
        if replaced:
            writer.overwrite(expr(replaced))
        elif not change.is_first:
            writer.append()
        else:
            if change.partition_by:
                writer = writer.partitionedBy(*(col(backticked(n)) for n in change.partition_by))
            writer.using("iceberg").create()


def _add_catalog(session: SparkSqlSession, place: CatalogPlace) -> None:
    """Unless the project's `spark` defines one of that name."""
    conf, prefix = session.spark.conf, f"spark.sql.catalog.{place.name}"
    mark, ours = f"{prefix}.seeknal-place", digest(place.properties)
    if conf.get(prefix, None) is not None:
        if conf.get(mark, ours) != ours:
            raise NotOnSpark(f"The node has another catalog named {place.name}.")
        return
    if "ssl" in place.properties:
        raise NotOnSpark("Spark cannot be given `verify_tls: false`.")
    options = {**place.properties, "cache-enabled": "false"}
    if place.is_rest:
        options |= {"type": "rest", "header.X-Iceberg-Access-Delegation": "vended-credentials"}
    elif place.file:
        options |= {"type": "jdbc", "uri": f"jdbc:sqlite:{place.file}"}
        options["io-impl"] = "org.apache.iceberg.io.ResolvingFileIO"
    else:
        raise NotOnSpark(f"The project's `spark` does not set {prefix}.")
    conf.set(prefix, "org.apache.iceberg.spark.SparkCatalog")
    conf.set(mark, ours)
    for key, value in options.items():
        conf.set(f"{prefix}.{key}", value)


def _is_split_by(table: Table, names: tuple[str, ...]) -> bool:
    """Whether no data file can hold two values of these columns."""
    snapshot, specs = table.current_snapshot(), table.specs()
    wanted = {table.schema().find_field(name).field_id for name in names}
    used = {each.partition_spec_id for each in snapshot.manifests(table.io)} if snapshot else ()
    return all(
        wanted <= {each.source_id for each in specs[id].fields if str(each.transform) == "identity"}
        for id in used
    )
