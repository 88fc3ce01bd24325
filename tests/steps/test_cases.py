"""Every case must give its rows and types on DuckDB, in both dialects, and on real Spark."""

import pytest

from seeknal_dagster.errors import BuildError
from tests.dialects.compare import fetch, load
from tests.steps.support import read_cases, run, run_on

CASES = read_cases("results_*.yml")


def expected(duck, table, *, ordered=False):
    load(duck, "expected", table["columns"], table["rows"])
    return fetch(duck, "SELECT * FROM expected", ordered=ordered)


def check(case, session, duck, dialect):
    inputs, ordered = case.get("inputs", "orders"), case.get("ordered", False)
    if "error" in case:
        with pytest.raises(BuildError, match=case["error"]):
            session.rows(run(session, case["steps"], inputs, dialect=dialect).query)
        return
    result = run(session, case["steps"], inputs, dialect=dialect)
    assert fetch(session, result.query, ordered=ordered) == expected(duck, case, ordered=ordered)
    assert repr(result.metrics) == repr(case.get("metrics", {}))
    assert {c.name: [c.verdict, c.failing_rows] for c in result.checks} == case.get("checks", {})
    for warning, text in zip(result.warnings, case.get("warnings", []), strict=True):
        assert text in warning
    sides = {suffix: fetch(session, query) for suffix, query in result.side_tables.items()}
    assert sides == {name: expected(duck, case[name]) for name in case.keys() & {"quarantine"}}


@pytest.mark.parametrize("dialect", ["duckdb", "spark"])
@pytest.mark.parametrize("name", CASES)
def test_on_duckdb(duck, name, dialect):
    check(CASES[name], duck, duck, dialect)


@pytest.mark.spark
@pytest.mark.parametrize("name", CASES)
def test_on_spark(spark, duck, name):
    from pyspark.sql import functions

    case = CASES[name]
    check(case, spark, duck, "spark")
    if "pyspark" in case:
        frames = map(spark.spark.table, case.get("inputs", "orders").split())
        names = {"F": functions, **dict(zip(["df", "other"], frames, strict=False))}
        eval(case["pyspark"], names).createOrReplaceTempView("oracle")
        assert fetch(spark, "SELECT * FROM oracle") == expected(duck, case)


@pytest.mark.parametrize(
    ("step", "value", "result"),
    [
        ("mask: {columns: a, method: truncate, length: 5}", "TIME '10:30:15'", "10:30"),
        ("mask: {columns: a, method: truncate, length: 2}", "'101'::BIT", "10"),
        ("fill_na: {values: {a: 3}}", "NULL", 3),
        ("fill_na: text", "NULL::UUID", None),
        ("clean_nulls", "NULL::HUGEINT", 0),
    ],
)
def test_types_that_only_duckdb_has(duck, step, value, result):
    assert duck.rows(run_on(duck, f"- {step}", f"SELECT {value} AS a").query) == [(result,)]
