"""Spark needs the jars when its JVM starts, so these tests' driver is a process of its own."""

import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from unittest.mock import patch

from seeknal_dagster.engines.duckdb import DuckDBSession
from seeknal_dagster.engines.spark.engine import SparkEngine
from seeknal_dagster.errors import BuildError
from seeknal_dagster.kinds.targets.materializations import ConnectorTarget
from seeknal_dagster.project.settings import Settings
from tests.lakehouse.servers import jars
from tests.projects import CHECKOUT, Project, cli
from tests.spark_session import QUICK

CURRENT, WITH_ICEBERG = "4.3", "4.1"
"""Versions of Spark. Iceberg has jars for none after 4.1, which does not run on Java 25."""

_DELTA = "io.delta.sql.DeltaSparkSessionExtension"
_ICEBERG = "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions"


@dataclass
class SparkProject(Project):
    """Its runs use Spark, unless they name an engine."""

    driver: ProcessPoolExecutor
    version: str
    loses_power: bool = False
    """Whether each delivery fails just after it has written."""

    def run(self, *arguments, code=0):
        if "--engine" in arguments:
            return super().run(*arguments, code=code)
        command = ["run", "--format", "json", "--engine", "spark", *arguments, "--path", self.root]
        return self.driver.submit(_run, command, code, self.loses_power).result()

    def writer_of(self, lake):
        return "spark" if lake.format == "delta" or self.version == WITH_ICEBERG else "library"

    def spark_sql(self, *statements):
        """The last one's rows."""
        return self.driver.submit(_sql, statements).result()


@contextmanager
def start_driver(folder, version):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as driver:
        driver.submit(_start, folder, version).result()
        yield driver


def _start(folder, version):
    # Before JAVA_HOME changes, since another Java may not trust Maven's mirror.
    classpath, extensions = jars("pom.xml", folder, "-P", version), [_DELTA]
    if version == WITH_ICEBERG:
        extensions.append(_ICEBERG)
        sys.path.insert(0, str(CHECKOUT / ".venv/spark-4.1"))
        os.environ["JAVA_HOME"] = str(CHECKOUT / ".venv/java-21/lib/jvm")
    config = QUICK | {
        "spark.jars": ",".join(classpath),
        "spark.sql.extensions": ",".join(extensions),
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.sql.warehouse.dir": str(folder),
        "spark.databricks.delta.snapshotPartitions": "1",
        "spark.sql.codegen.wholeStage": "false",
    }
    with SparkEngine("tests", Settings(spark=config)).session("start") as session:
        assert session.spark.version.startswith(version), "Run .ci/system-packages."


def _sql(statements):
    from pyspark.sql import SparkSession

    results = [SparkSession.active().sql(statement).collect() for statement in statements]
    return sorted(map(tuple, results[-1]), key=str)


def _run(command, code, loses_power):
    """Fails if this process reads a batch, or reads or writes a table's data files."""
    deliver, rows = ConnectorTarget.deliver, DuckDBSession.rows

    def metadata_only(session, query):
        assert "read_parquet(" not in query, query
        return rows(session, query)

    def watched(*arguments):
        with patch.object(DuckDBSession, "rows", metadata_only):
            deliver(*arguments)
        if loses_power:
            raise BuildError("The power failed.")

    moves_rows = AssertionError("The driver moves rows.")
    with (
        patch.object(ConnectorTarget, "deliver", watched),
        patch("pyiceberg.io.pyarrow.ArrowScan.to_record_batches", side_effect=moves_rows),
        patch("pyiceberg.io.pyarrow.write_file", side_effect=moves_rows),
        patch("deltalake.DeltaTable.scan", side_effect=moves_rows),
        patch("deltalake.DeltaTable.merge", side_effect=moves_rows),
        patch("deltalake.write_deltalake", side_effect=moves_rows),
    ):
        return cli(*command, "--workers", "1", code=code)
