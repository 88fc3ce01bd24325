"""Who carries out a write: Spark, or the format's library, here or in one task on an executor."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from seeknal_dagster.connectors.connector import Access, Delivery
from seeknal_dagster.connectors.lakehouse.fitting import Batch
from seeknal_dagster.engines.spark.session import SparkSqlSession, spark_errors
from seeknal_dagster.errors import NotOnSpark

LOG = logging.getLogger("seeknal_dagster")


@dataclass(frozen=True)
class Attempt:
    access: Access
    delivery: Delivery
    spark: SparkSqlSession | None = None
    """If Spark is to write. Then the session of `access` reads only metadata."""

    def batch(self) -> Batch:
        batch = Batch.of(self.access.session, self.delivery.query)
        if not (self.spark and self.delivery.spark_query):
            return batch
        from seeknal_dagster.dialects.to_spark.translating_session import TranslatingSession

        rows = self.spark.name_frame(self.spark.frame(self.delivery.spark_query()))
        # Spark refuses to open a file that holds an infinite date.
        return replace(batch, session=TranslatingSession(self.spark), query=rows, is_finite=True)


def route(
    access: Access,
    delivery: Delivery,
    write: Callable[[Attempt], None],
    table: str,
    path: Path | None,
) -> None:
    """`write` raises `NotOnSpark` only before it has written. `path` is what it changes locally."""
    if delivery.spark:
        try:
            session = delivery.spark()
            with spark_errors(None):
                return write(Attempt(access, delivery, session))
        except NotOnSpark as refusal:
            report_one_task(f"writes {table}", refusal)
    plain = replace(delivery, spark=None, spark_query=None)
    return delivery.send(access, lambda there: write(Attempt(there, plain)), path)


def report_one_task(work: str, refusal: NotOnSpark) -> None:
    reason = str(refusal).partition(". ")[0].removesuffix(".")  # The rest may quote a secret.
    LOG.warning(f"One task on an executor {work}. {reason}.")
