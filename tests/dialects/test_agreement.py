"""Spark SQL gives the same values, types and errors on DuckDB as on real Spark."""

import re

import pytest

from seeknal_dagster.dialects.translate import translate_expression, translate_query
from tests.dialects.compare import fetch
from tests.dialects.outcomes import on_duckdb, on_spark, read_cases

pytestmark = pytest.mark.spark

EXPRESSIONS = read_cases("expressions") + read_cases("everyday")
ENDS_IN_ORDER = re.compile(r"ORDER BY [^()]*(\([^()]*\)[^()]*)?$")


@pytest.fixture(scope="module")
def expected(edge_spark):
    return on_spark(edge_spark, EXPRESSIONS)


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_expression_on_every_edge_row(expression, expected, edge_duck):
    columns = edge_duck.columns("FROM edge")
    sql = translate_expression(expression, dialect="spark", session=edge_duck, columns=columns)
    assert on_duckdb(edge_duck, sql) == expected[expression]


@pytest.mark.parametrize("query", read_cases("queries") + read_cases("reports"))
def test_query(query, edge_spark, edge_duck):
    ordered = bool(ENDS_IN_ORDER.search(query))
    sql = translate_query(query, dialect="spark", session=edge_duck)
    assert fetch(edge_duck, sql, ordered=ordered) == fetch(edge_spark, query, ordered=ordered)
