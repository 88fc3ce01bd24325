"""A query or an expression, translated."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from seeknal_dagster.dialects.to_spark.binder import Binder, Node, binding
from seeknal_dagster.dialects.to_spark.expressions import Expressions
from seeknal_dagster.dialects.to_spark.functions.aggregates import aggregate
from seeknal_dagster.dialects.to_spark.refusal import Untranslatable
from seeknal_dagster.dialects.to_spark.relations import scanned_columns, translate_plan
from seeknal_dagster.dialects.to_spark.values import Value
from seeknal_dagster.dialects.to_spark.windows import window
from seeknal_dagster.engines.spark.session import view_name
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import code_tokens, quote_identifier


class Translation(NamedTuple):
    sql: str
    """Spark SQL over the views that `view_name` names."""
    columns: tuple[Column, ...]
    """What DuckDB would give. Spark's have the same names and the corresponding types."""


def translate(
    sql: str, tables: Mapping[str, Sequence[Column]], *, timezone: str = "UTC"
) -> Translation:
    """One query over `tables`, whose columns have DuckDB's types. Raises `Untranslatable`.

    >>> print(translate("FROM source.a SELECT n // 2 AS h", {"source.a": [Column("n", "INT")]}).sql)
    SELECT CAST(`n` DIV 2 AS int) AS `h`
    FROM `source__a`
    """
    names = {column.name.lower() for columns in tables.values() for column in columns}
    if "rowid" in {token.name for token in code_tokens(sql)} - names:
        raise Untranslatable("rowid")
    with binding(tables, timezone) as binder:
        plan = binder.plan(sql)
        columns = binder.session.columns(sql)
        views = list(map(view_name, tables))
        return Translation(translate_plan(plan, columns, binder, views), columns)


def translate_scalar(sql: str, columns: Sequence[Column], *, timezone: str = "UTC") -> str:
    """A scalar, aggregate or window expression over `columns`, which have DuckDB's types."""
    words = {token.name for token in code_tokens(sql)}
    # Grouped by its columns, an expression may use each both inside aggregates and outside.
    keys = ", ".join(quote_identifier(name) for name, _ in columns if name.lower() in words)
    query = f"SELECT (\n{sql}\n) FROM input" + (f" GROUP BY {keys}" if keys else "")
    with binding({"input": columns or [Column("unused", "INTEGER")]}, timezone) as binder:
        values = _inlined(binder.plan(query), binder)
        if len(values) != 1:
            raise Untranslatable("An expression that gives several columns")
        return values[0].sql


def _inlined(node: Node, binder: Binder) -> tuple[Value, ...]:
    if node["type"] == "LOGICAL_GET" and "qualified_name" in node.get("function_data", {}):
        return scanned_columns(node)
    if node["type"] in ("LOGICAL_PROJECTION", "LOGICAL_WINDOW", "LOGICAL_AGGREGATE_AND_GROUP_BY"):
        columns = _inlined(node["children"][0], binder)
        over, nodes = Expressions(binder, columns), node["expressions"]
        if node["type"] == "LOGICAL_PROJECTION":
            return over.all(nodes)
        if node["type"] == "LOGICAL_WINDOW":
            return (*columns, *(window(one, over) for one in nodes))
        return (*over.all(node["groups"]), *(aggregate(over.aggregate_call(one)) for one in nodes))
    raise Untranslatable("A subquery or `unnest` inside an expression")
