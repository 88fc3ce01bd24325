"""Delta and Iceberg tables on a Spark that has their jars, where the executors move the rows."""

import logging
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from seeknal_dagster.connectors.connector import Access, Delivery
from seeknal_dagster.connectors.lakehouse.catalogs import SQLITE, CatalogPlace
from seeknal_dagster.connectors.lakehouse.changes import Change
from seeknal_dagster.engines.datatypes import backticked
from seeknal_dagster.engines.spark_session import SparkSqlSession, spark_errors

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

LOG = logging.getLogger("seeknal_dagster")

TOKEN = "seeknal.delivery"
"""The property of an Iceberg snapshot that names the delivery which made it."""


@dataclass(frozen=True)
class TableOnSpark(ABC):
    session: SparkSqlSession
    name: str
    """For SQL."""

    def at(self, version: int | None) -> str:
        return f"SELECT * FROM {self.name}" + f" VERSION AS OF {version}" * (version is not None)

    def write(self, access: Access, delivery: Delivery, change: Change, *, exists: bool) -> None:
        rows = self._rows(access, delivery, change)
        with spark_errors(None):
            if exists and change.is_merge:
                self._merge(rows, change)
                return
            where = None
            if exists and change.mode != "append":
                where = "true"
                if change.mode == "insert_overwrite":
                    where = change.partitions(access.session, backticked, self.session.string)
            frame = self.session.frame(rows if change.inserts else f"{rows} LIMIT 0")
            if where != "false":
                self._insert(frame, change, where, exists=exists)

    @abstractmethod
    def _insert(
        self, rows: "DataFrame", change: Change, where: str | None, *, exists: bool
    ) -> None:
        """`where` holds for the rows that are replaced."""

    @abstractmethod
    def commit_settings(self, token: str) -> dict[str, str]:
        """What puts the token in the commit of an SQL statement."""

    def execute(self, statement: str, token: str) -> None:
        settings, conf = self.commit_settings(token), self.session.spark.conf
        for key, value in settings.items():
            conf.set(key, value)
        try:
            self.session.execute(statement)
        finally:
            for key in settings:
                conf.unset(key)

    def _rows(self, access: Access, delivery: Delivery, change: Change) -> str:
        from seeknal_dagster.engines.parquet import write_parquet
        from seeknal_dagster.engines.spark_parquet import read_parquet

        given = {name.lower(): type for name, type in access.session.columns(delivery.query)}
        if delivery.spark_query and given == {n.lower(): type for n, type in change.columns}:
            items = ", ".join(f"{n} AS {n}" for n in map(backticked, dict(change.columns)))
            return f"SELECT {items} FROM ({delivery.spark_query()})"
        # The casts that were checked are DuckDB's, so DuckDB makes them.
        staged = access.scratch / f"{change.token}.parquet"
        columns, _ = write_parquet(access.session, change.rows, staged)
        frame = read_parquet(self.session, access.session, [staged], columns)
        return self.session.name_frame(frame)

    def _merge(self, rows: str, change: Change) -> None:
        clauses = [
            f"MERGE {'WITH SCHEMA EVOLUTION ' * bool(change.added)}INTO {self.name} AS target",
            f"USING ({rows}) AS source ON {change.matches(backticked)}",
        ]
        if change.updated:
            values = ", ".join(f"{n} = source.{n}" for n in map(backticked, change.updated))
            clauses.append(f"WHEN MATCHED AND ({change.needs_update(backticked)})")
            clauses.append(f"THEN UPDATE SET {values}")
        if change.inserts:
            clauses.append("WHEN NOT MATCHED THEN INSERT *")
        if change.deletes:
            clauses.append("WHEN NOT MATCHED BY SOURCE THEN DELETE")
        self.execute("\n".join(clauses), change.token)


def _has_extension(session: SparkSqlSession, format: str) -> bool:
    if format in str(session.spark.conf.get("spark.sql.extensions", "")):
        return True
    LOG.warning(f"`spark.sql.extensions` lacks {format}'s, so this process moves the table's rows.")
    return False


@dataclass(frozen=True)
class DeltaOnSpark(TableOnSpark):
    location: str

    @classmethod
    def of(cls, session: SparkSqlSession, location: str) -> Self | None:
        if not _has_extension(session, "Delta"):
            return None
        return cls(session, f"delta.{backticked(location)}", location)

    def commit_settings(self, token: str) -> dict[str, str]:
        prefix = "spark.databricks.delta.write"
        return {f"{prefix}.txnAppId": f"seeknal-{token}", f"{prefix}.txnVersion": "1"}

    def _insert(
        self, rows: "DataFrame", change: Change, where: str | None, *, exists: bool
    ) -> None:
        writer = rows.write.format("delta").options(
            txnAppId=f"seeknal-{change.token}",
            txnVersion=1,
            mergeSchema=bool(change.added),
            partitionOverwriteMode="static",
        )
        if change.mode == "insert_overwrite" and where:
            writer = writer.option("replaceWhere", where)
        if not exists:
            writer = writer.partitionBy(*change.partition_by)
        writer.mode("overwrite" if where else "append" if exists else "error").save(self.location)


class IcebergOnSpark(TableOnSpark):
    @classmethod
    def of(cls, session: SparkSqlSession, place: CatalogPlace, table: str) -> Self | None:
        if not _has_extension(session, "Iceberg"):
            return None
        conf, prefix = session.spark.conf, f"spark.sql.catalog.{place.name}"
        if conf.get(prefix, None) is None:
            options = {k: v for k, v in place.properties.items() if isinstance(v, str)}
            if place.is_rest:
                options["type"] = "rest"
            elif place.uri.startswith(SQLITE):
                options |= {"type": "jdbc", "uri": f"jdbc:sqlite:{place.uri.removeprefix(SQLITE)}"}
            else:
                LOG.warning(f"`spark` does not set {prefix}, so this process moves the rows.")
                return None
            conf.set(prefix, "org.apache.iceberg.spark.SparkCatalog")
            for key, value in (options | {"cache-enabled": "false"}).items():
                conf.set(f"{prefix}.{key}", value)
        return cls(session, ".".join(map(backticked, table.split("."))))

    def commit_settings(self, token: str) -> dict[str, str]:
        return {f"spark.sql.iceberg.snapshot-property.{TOKEN}": token}

    def _insert(
        self, rows: "DataFrame", change: Change, where: str | None, *, exists: bool
    ) -> None:
        from pyspark.sql.functions import col, expr

        writer = rows.writeTo(self.name).option(f"snapshot-property.{TOKEN}", change.token)
        if where:
            writer.overwrite(expr(where))
        elif exists:
            writer.append()
        else:
            if change.partition_by:
                writer = writer.partitionedBy(*(col(backticked(n)) for n in change.partition_by))
            writer.using("iceberg").create()
