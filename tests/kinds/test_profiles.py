import json

import pytest


def profile_of(project, sql, **options):
    project.transform("rows", sql)
    project.node("profile.p", ["transform.rows"], profile=options)
    project.run()
    return {(c, m): detail or value for c, m, value, detail in project.rows("profile.p")}


def test_each_family_of_types_has_its_metrics(project):
    found = profile_of(
        project,
        """SELECT 1.50 AS "a price", 5::HUGEINT AS big, DATE '2024-01-01' AS day,
        'x'::BLOB AS bytes, [1] AS list, INTERVAL 1 DAY AS span, 'O''Hara' AS name""",
    )
    metrics = {column: [m for c, m in found if c == column][2:] for column, _ in found}
    numeric = ["distinct_count", "min", "max", "avg", "sum", "stddev", "p25", "p50", "p75"]
    assert metrics["a price"] == metrics["big"] == numeric
    assert metrics["day"] == ["distinct_count", "min", "max", "freshness_hours"]
    assert metrics["list"] == metrics["span"] == ["distinct_count", "top_values"]
    assert metrics["bytes"] == ["top_values"]
    assert found["a price", "p50"] == "1.50"
    top = json.loads(found["name", "top_values"])
    assert top == [{"value": "O'Hara", "count": 1, "percent": 100}]


def test_an_empty_table_and_an_infinity_are_profiled(project):
    empty = profile_of(project, "SELECT 1 AS n, 'a' AS t LIMIT 0")
    assert (empty["_table_", "row_count"], empty["n", "max"]) == ("0", None)
    assert empty["t", "top_values"] == "[]"
    endless = profile_of(project, "SELECT unnest(['1', 'inf']::DOUBLE[]) AS n")
    assert (endless["n", "max"], endless["n", "stddev"]) == ("inf", "nan")


def test_only_a_profile_of_dates_is_built_on_every_run(project):
    sql = "SELECT now() - INTERVAL 3 HOUR AS seen, 1 AS n"
    assert float(profile_of(project, sql)["seen", "freshness_hours"]) == pytest.approx(3, abs=0.5)
    assert project.plan() == {"profile.p": ["its freshness_hours change with the clock"]}
    assert project.run().built == {"profile.p"}
    assert {column for column, _ in profile_of(project, sql, columns=["N"])} == {"_table_", "n"}
    assert project.run().built == set()


@pytest.mark.parametrize(
    ("check", "verdict"),
    [
        ({"metric": "row_count", "fail": "= 0"}, "pass"),
        ({"metric": "row_count", "warn": "BETWEEN 1 AND 2", "fail": "> 1"}, "warn"),
        ({"metric": "row_count", "warn": ">= 1", "fail": "!=2"}, "fail"),
        ({"column": "n", "metric": "min", "fail": "< -2.5"}, "fail"),
        ({"column": "n", "metric": "stddev", "warn": "> 1"}, "warn"),
        ({"column": "n", "metric": "stddev", "fail": "> 1"}, "fail"),
        ({"column": "n", "metric": "median", "warn": "> 1"}, "fail"),
        ({"column": "day", "metric": "min", "warn": "> 1"}, "fail"),
        ({"column": "day", "metric": "freshness_hours", "warn": "> 24"}, "warn"),
    ],
)
def test_thresholds_describe_the_bad_state(project, check, verdict):
    project.transform("rows", "SELECT -3 AS n, DATE '2020-01-01' AS day")
    project.node("profile.p", ["transform.rows"])
    project.node("rule.r", ["profile.p"], rule={"type": "profile_check", "checks": [check]})
    assert project.run(code=int(verdict == "fail")).nodes["rule.r"]["verdict"] == verdict
