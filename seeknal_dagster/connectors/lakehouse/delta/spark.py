"""Delta tables on a Spark that has Delta's jars."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self
from urllib.parse import urlsplit

from seeknal_dagster.connectors.lakehouse.changes import Change
from seeknal_dagster.connectors.lakehouse.delta.tables import DeltaPlace, writer_id
from seeknal_dagster.connectors.lakehouse.spark import TableOnSpark, require_extension
from seeknal_dagster.connectors.lakehouse.storage import for_hadoop, is_only_login
from seeknal_dagster.engines.datatypes import backticked
from seeknal_dagster.engines.spark.session import SparkSqlSession
from seeknal_dagster.errors import NotOnSpark

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

_NEEDS_COLUMN_MAPPING = re.compile(r"[ ,;{}()\n\t=]")
_WITHOUT_ZONE = re.compile(r"\bTIMESTAMP\b(?! WITH)")

_logins: dict[str, dict[str, str]] = {}
"""By bucket. The JVM outlives a run, and keeps the first client that it makes for each."""


@dataclass(frozen=True)
class DeltaOnSpark(TableOnSpark):
    location: str

    @classmethod
    def of(cls, session: SparkSqlSession, place: DeltaPlace) -> Self:
        require_extension(session, "Delta")
        url = urlsplit(place.location)
        location = f"file:{place.folder}" if place.folder else place.location
        if url.scheme in ("s3", "s3a") and is_only_login(place.options):
            if _logins.setdefault(url.netloc, place.options) != place.options:
                raise NotOnSpark(f"Spark has another login for a bucket named {url.netloc}.")
            for key, value in for_hadoop(place.options, url.netloc).items():
                session.spark.conf.set(key, value)
            location = f"s3a:{location.partition(':')[2]}"
        elif place.options:
            raise NotOnSpark("Spark cannot be given these `storage_options`.")
        return cls(session, f"delta.{backticked(location)}", location)

    def _check(self, change: Change) -> None:
        for name, type in change.columns if change.is_first else change.added:
            if _NEEDS_COLUMN_MAPPING.search(name) or '"' in type:
                raise NotOnSpark(f"Spark may refuse a name in the new column '{name}'.")
            if _WITHOUT_ZONE.search(type) and not change.is_first:
                raise NotOnSpark("Spark does not add a TIMESTAMP column to every table.")

    def _commit_settings(self, token: str) -> dict[str, str]:
        prefix = "spark.databricks.delta.write"
        return {f"{prefix}.txnAppId": writer_id(token), f"{prefix}.txnVersion": "1"}

    def _insert(self, rows: DataFrame, change: Change, replaced: str | None) -> None:
        writer = rows.write.format("delta").options(
            txnAppId=writer_id(change.token),
            txnVersion=1,
            mergeSchema=bool(change.added),
            partitionOverwriteMode="static",
        )
        if change.is_first:
            writer = writer.partitionBy(*change.partition_by)
        else:
            writer = writer.mode("overwrite" if replaced else "append")
        if replaced and change.mode == "insert_overwrite":
            writer = writer.option("replaceWhere", replaced)
        writer.save(self.location)
