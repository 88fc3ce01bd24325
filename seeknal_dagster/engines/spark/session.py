"""One node's view of Spark."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from seeknal_dagster.engines.datatypes import backticked
from seeknal_dagster.engines.session import Session
from seeknal_dagster.errors import BuildError
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import code_tokens, quote_spark_string

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

# What follows Spark's message: the SQL again, a plan, or a stack trace.
_AFTER_THE_MESSAGE = re.compile(r"\n+(== (SQL|DataFrame)|JVM stacktrace|\tat )|(?<=\d);\n")
_STOPPED = "Spark has stopped. If it ran out of memory, raise `spark.driver.memory`, and run again."
_KEEP_PLAN = "spark.sql.legacy.storeAnalyzedPlanForView"


@contextmanager
def spark_errors(sql: str | None) -> Iterator[None]:
    """Report Spark's own message together with the SQL that caused it."""
    from py4j.protocol import Py4JError, Py4JJavaError
    from pyspark.errors import PySparkException

    try:
        try:
            yield
        except Py4JJavaError as error:
            raise BuildError(_java_message(error.java_exception), sql=sql) from error
        except PySparkException as error:
            raise BuildError(_shortened(str(error)), sql=sql) from error
    except BuildError as error:
        if _STOPPED in str(error) or not _has_stopped():
            raise
        reason = str(error).partition("\n")[0]
        raise BuildError(f"{_STOPPED}\n{reason}", sql=sql) from error
    except Exception as error:
        # A dying JVM shows as errors of many types, also while another error is being read.
        if _has_stopped():
            raise BuildError(_STOPPED, sql=sql) from error
        if isinstance(error, Py4JError):
            raise BuildError(_shortened(str(error)), sql=sql) from error
        raise


@contextmanager
def unless_stopped() -> Iterator[None]:
    """For tidying up, which a Spark that has stopped does not need."""
    try:
        yield
    except Exception:
        if not _has_stopped():
            raise


def _has_stopped() -> bool:
    from py4j.protocol import Py4JError
    from pyspark.errors import PySparkException, PySparkRuntimeError
    from pyspark.sql import SparkSession

    try:
        # Only an application that is running answers this.
        return not SparkSession.active().sparkContext.defaultParallelism
    except PySparkRuntimeError:  # It never started.
        return False
    except Py4JError, PySparkException, ConnectionError:
        return True


def _java_message(exception: Any) -> str:
    first = _shortened(exception.getMessage() or exception.toString())
    while exception.getCause():
        exception = exception.getCause()
    root = _shortened(exception.getMessage() or exception.toString())
    return first if root in first else f"{first}\n{root}"


def _shortened(message: str) -> str:
    return _AFTER_THE_MESSAGE.split(message, maxsplit=1)[0].strip()


def view_name(table: str) -> str:
    """The Spark view that holds a table. A temporary view has no schema.

    >>> view_name("source.orders"), view_name("input_0")
    ('source__orders', 'input_0')
    """
    return table.replace(".", "__")


class SparkSqlSession(Session):
    dialect = "spark"
    identifier = staticmethod(backticked)
    string = staticmethod(quote_spark_string)

    def __init__(self, spark: SparkSession) -> None:
        self.spark = spark
        self._cached: list[str] = []

    def frame(self, query: str) -> DataFrame:
        with spark_errors(query):
            return self.spark.sql(query)

    def execute(self, sql: str) -> None:
        match code_tokens(sql, "spark"):
            case (verb, _, name, *rest) if verb.name == "cache":
                self._cached.append((rest[0] if name.name == "table" and rest else name).content)
        self.frame(sql)

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        with spark_errors(query):
            return [tuple(row) for row in self.spark.sql(query).collect()]

    def columns(self, query: str) -> tuple[Column, ...]:
        from seeknal_dagster.engines.spark.types import columns_of

        with spark_errors(query):
            return columns_of(self.spark.sql(query))

    def create_view(self, name: str, query: str) -> None:
        self.name_frame(self.frame(query), name)

    def create_node_view(self, table_id: str, query: str) -> None:
        self.create_view(view_name(table_id), query)

    def create_table(self, name: str, query: str) -> None:
        # A view that is kept as text draws new random seeds when read, and misses its cache.
        self.execute(f"SET {_KEEP_PLAN} = true")
        try:
            self.execute(f"CACHE TABLE {backticked(name)} AS {query}")
        finally:
            self.execute(f"RESET {_KEEP_PLAN}")

    def with_duckdb_types(self, query: str, columns: tuple[Column, ...]) -> str:
        """The same rows, which later SQL and the warehouse see with DuckDB's own types."""
        from seeknal_dagster.engines.spark.types import needs_stand_in, remembering

        if not any(map(needs_stand_in, columns)):
            return query
        with spark_errors(query):
            return self.name_frame(remembering(self.frame(query), columns))

    def name_frame(self, frame: DataFrame, name: str | None = None) -> str:
        """Make a data frame a view, and return a query for its rows in either dialect."""
        name = name or f"stored_{uuid4().hex[:12]}"
        with spark_errors(None):
            frame.createOrReplaceTempView(backticked(name))
        return f"SELECT * FROM {name if name.isidentifier() else backticked(name)}"

    def uncache(self) -> None:
        """Spark's cache is shared by all sessions, and outlives the one that filled it."""
        while self._cached:
            self.execute(f"UNCACHE TABLE IF EXISTS {backticked(self._cached.pop())}")
