from datetime import UTC, datetime, timedelta

import pytest

STOCK = """\
lot,shelf,units,counted_on
1,A,10,2024-01-01
2,A,0,2024-01-02
3,,,2024-01-03
4,,-4,2024-01-04
"""


@pytest.fixture(autouse=True)
def stock(project):
    project.source("stock", STOCK)


def judge(project, rule, inputs=("source.stock",), **params):
    project.node("rule.r", inputs, rule=rule, params=params)
    result = project.run(code=None)
    assert result.code in (0, 1), result.err
    node = result.nodes["rule.r"]
    return node["checks"]["verdict"] if node.get("checks") else node


def nulls(limit):
    return {"type": "null", "columns": ["shelf", "units"], "params": {"max_null_percentage": limit}}


def between(column, **limits):
    return {"type": "range", "column": column, "params": limits}


def assertion(sql):
    return {"type": "sql_assertion", "sql": sql}


@pytest.mark.parametrize(
    ("rule", "failing_rows"),
    [
        (nulls(0.5), 0),
        (nulls(0.49), 2),
        ({"type": None, "columns": ["units"], "params": None}, 1),
        (between("units", min_val=-4, max_val=10), 0),
        (between("units", min_val=0), 1),
        (between("units", min_val="0.4"), 2),
        (between("counted_on", max_val="2024-01-03"), 1),
        ({"type": "uniqueness", "columns": ["lot", "shelf"]}, 0),
        ({"type": "Uniqueness", "columns": ["shelf"]}, 2),
        (assertion("SELECT * FROM input_data WHERE units <= 0;"), 2),
        (assertion("SELECT * FROM source_stock WHERE units > 10 -- none"), 0),
        (assertion("CREATE TABLE t AS FROM ref('source.stock'); FROM t LIMIT 3"), 3),
        ({"value": "units >= 0"}, 2),
        ({"value": "lot > 0"}, 0),
        ([between("units", min_val=0), assertion("SELECT 1 WHERE false")], 1),
        ([between("units", min_val=0), nulls(0), assertion("SET threads = 1; SELECT 1")], 4),
    ],
)
def test_verdicts(project, rule, failing_rows):
    check = judge(project, rule)
    verdict = "fail" if failing_rows else "pass"
    assert (check["verdict"], check["failing_rows"]) == (verdict, failing_rows)


def test_a_passing_assertion_hides_no_earlier_failure(project):
    check = judge(project, [between("units", min_val=0), assertion("SELECT 1 WHERE false")])
    assert (check["verdict"], check["message"]) == (
        "fail",
        "source.stock has 1 row with units below 0.",
    )


def test_an_empty_input_is_checked_like_any_other(project):
    project.transform("none", "FROM input_0 LIMIT 0", "source.stock")
    has_rows = assertion("SELECT 1 FROM input_data HAVING count(*) = 0")
    assert judge(project, has_rows, ["transform.none"])["verdict"] == "fail"
    assert judge(project, nulls(0.1), ["transform.none"])["verdict"] == "pass"


def test_templates_in_sql_are_resolved(project):
    project.rules(low="units < {{ floor }}")
    rule = assertion("FROM input_data WHERE {{ rules.low }}")
    assert judge(project, rule, floor=1)["failing_rows"] == 2


def test_a_warning_succeeds_with_its_own_message(project):
    check = judge(project, nulls(0), severity="warn", error_message="Count again")
    assert check == {"verdict": "warn", "message": "Count again", "failing_rows": 2}
    assert judge(project, nulls(0), severity="warning")["verdict"] == "fail"


def test_freshness_is_checked_on_every_run_and_rebuilds_no_reader(project):
    times = [datetime.now(UTC) - timedelta(hours=hours) for hours in (1, 5)]
    project.source("pings", "seen\n" + "".join(f"{time:%F %T}\n" for time in times))
    project.transform("guarded", "FROM input_0", "source.pings", "rule.r")
    for age, failing_rows in (("30m", 2), (7200, 1), ("1d", 0)):
        rule = {"type": "freshness", "column": "seen", "params": {"max_age": age}}
        assert judge(project, rule, ["source.pings"])["failing_rows"] == failing_rows
    assert project.run().built == {"rule.r"}


def test_a_failed_rule_blocks_its_readers_until_it_holds(project):
    project.transform("guarded", "FROM __THIS__", "rule.r", "source.stock")
    project.node("rule.r", ["source.stock"], rule=between("units", min_val=0))
    for arguments in ((), ("--nodes", "transform.guarded")):
        assert project.run(*arguments, code=1).with_status("blocked") == {"transform.guarded"}
    project.edit("data/stock.csv", "-4", "4")
    assert "transform.guarded" in project.run().built


@pytest.mark.parametrize(
    ("rule", "inputs", "error"),
    [
        ({"type": "custom"}, ["source.stock"], "Write it as an sql_assertion"),
        ({"value": "units > 0"}, [], "needs a table to read"),
        (between("unit", min_val=0), ["source.stock"], "Did you mean: units?"),
        (between("units", min_val="few"), ["source.stock"], "cannot be compared with 'few'"),
        (between("shelf", min_val=1), ["source.stock"], "shelf holds text"),
        (
            {"type": "profile_check", "checks": [{"metric": "row_count", "fail": "= 0"}]},
            ["source.stock"],
            "source.stock is not a profile",
        ),
    ],
)
def test_a_rule_that_cannot_be_judged_fails_even_as_a_warning(project, rule, inputs, error):
    node = judge(project, rule, inputs, severity="warn")
    assert node["status"] == "failed"
    assert error in node["error"]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"columns": ["lot"]}, "needs `type`"),
        ({"type": "unique"}, "not 'unique'"),
        ({"type": "range", "column": "units"}, "needs `params.min_val` or `max_val`"),
        ({"type": "freshness", "column": "x", "params": {"max_age": "soon"}}, "Cannot read 'soon'"),
        ({"type": "profile_check", "checks": [{"metric": "min", "warn": "big"}]}, "like '> 5'"),
        ({"type": "profile_check", "checks": [{"metric": "min"}]}, "needs `warn`, `fail`"),
        ([], "at least 1 item"),
    ],
)
def test_an_incomplete_rule_is_refused(project, rule, message):
    project.node("rule.r", ["source.stock"], rule=rule)
    assert message in project.run(code=2).err
