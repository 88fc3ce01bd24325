"""A session that takes DuckDB SQL, and runs it on Spark."""

from typing import Any

from seeknal_dagster.dialects.translate import translate_query
from seeknal_dagster.engines.session import Session
from seeknal_dagster.engines.spark.session import SparkSqlSession
from seeknal_dagster.engines.spark.types import on_duckdb
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import quote_identifier, quote_string


class TranslatingSession(Session):
    """It shares its views with `spark`, and spells types as DuckDB does."""

    dialect = "duckdb"
    identifier = staticmethod(quote_identifier)
    string = staticmethod(quote_string)

    def __init__(self, spark: SparkSqlSession) -> None:
        self._spark = spark

    def for_spark(self, query: str) -> str:
        return translate_query(query, dialect="duckdb", session=self._spark)

    def execute(self, sql: str) -> None:
        self._spark.execute(self.for_spark(sql))

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        return self._spark.rows(self.for_spark(query))

    def columns(self, query: str) -> tuple[Column, ...]:
        return tuple(map(on_duckdb, self._spark.columns(self.for_spark(query))))

    def create_view(self, name: str, query: str) -> None:
        self._spark.create_view(name, self.for_spark(query))

    def create_node_view(self, table_id: str, query: str) -> None:
        self._spark.create_node_view(table_id, self.for_spark(query))

    def create_table(self, name: str, query: str) -> None:
        self._spark.create_table(name, self.for_spark(query))
