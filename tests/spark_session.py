"""Real local Spark, which defines what steps and functions mean."""

import os
import sys
import tempfile
from contextlib import contextmanager

from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from seeknal_dagster.engines.session import Session
from seeknal_dagster.errors import BuildError
from seeknal_dagster.results import Column


@contextmanager
def spark_errors(sql):
    try:
        yield
    except PySparkException as error:
        raise BuildError(str(error), sql=sql) from error


class LocalSpark(Session):
    dialect = "spark"

    def __init__(self, spark):
        self.spark = spark

    def execute(self, sql):
        with spark_errors(sql):
            self.spark.sql(sql)

    def rows(self, query):
        with spark_errors(query):
            return [tuple(row) for row in self.spark.sql(query).collect()]

    def columns(self, query):
        with spark_errors(query):
            fields = self.spark.sql(query).schema.fields
        return tuple(Column(field.name, field.dataType.simpleString()) for field in fields)

    @staticmethod
    def identifier(name):
        return "`" + name.replace("`", "``") + "`"

    @staticmethod
    def string(text):
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def start_spark():
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings = {
        "spark.master": "local[1]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.ansi.enabled": "true",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.warehouse.dir": tempfile.mkdtemp(prefix="spark-warehouse-"),
    }
    spark = SparkSession.builder.config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    return LocalSpark(spark)
