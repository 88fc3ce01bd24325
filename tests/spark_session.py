"""Real local Spark, which defines what steps and functions mean."""

import tempfile
from contextlib import closing, contextmanager

from seeknal_dagster.engines.spark.engine import SparkEngine
from seeknal_dagster.project.settings import Settings

QUICK = {
    "spark.master": "local[1]",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    "spark.sql.shuffle.partitions": "1",
}


@contextmanager
def open_spark():
    with tempfile.TemporaryDirectory(prefix="spark-warehouse-") as folder:
        settings = Settings(spark={**QUICK, "spark.sql.warehouse.dir": folder})
        with closing(SparkEngine("tests", settings)) as engine, engine.session("tests") as session:
            yield session
