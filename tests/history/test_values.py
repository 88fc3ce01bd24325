"""What counts as a change, and columns that come, go and widen."""

import os
import subprocess
import sys

import pytest

from tests.dagster_runs import run_job

SCD = [{"scd": {"type": 2, "keys": ["k"]}}]


def load_sql(project, sql, steps=SCD, code=0):
    project.transform("s", sql)
    project.node("transform.d", ["transform.s"], steps=steps)
    return project.run(code=code)


def history(project, items="v"):
    return project.rows(f"SELECT {items} FROM transform.d ORDER BY start_date")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("'a', 'bc'", "'ab', 'c'"),
        ("'1-', '2'", "'1', '-2'"),
        ("NULL::VARCHAR, 'x'", "'', 'x'"),
        ("-0.01::DECIMAL(38, 2), 1", "0.00::DECIMAL(38, 2), 1"),
        ("[]::INTEGER[], 1", "NULL::INTEGER[], 1"),
    ],
)
def test_lookalikes_differ_as_values_as_keys_and_in_surrogate_keys(project, one, other):
    for values in (one, other):
        load_sql(project, f"SELECT * FROM (SELECT 1, {values}) t(k, a, b)")
    assert history(project, "is_current") == [(False,), (True,)]

    steps = [{"surrogate_key": {"column": "sk"}}, {"scd": {"type": 1, "keys": ["a", "b"]}}]
    project.transform("keyed", f"FROM (SELECT {one} UNION ALL SELECT {other}) t(a, b)", steps=steps)
    project.run()
    assert project.rows("SELECT sk FROM transform.keyed ORDER BY 1") == [(1,), (2,)]


def test_nan_equals_nan(project):
    for n in (1, 2):
        load_sql(project, f"SELECT 'nan'::DOUBLE AS k, 'nan'::DOUBLE AS v UNION ALL SELECT {n}, 0")
    assert project.rows("SELECT count(*), bool_and(is_current) FROM transform.d") == [(3, True)]


def test_columns_come_and_go(project):
    for items in ("'a' AS v", "'a' AS v, 'x' AS w", "'y' AS w"):
        load_sql(project, f"SELECT 1 AS k, {items}")
    assert history(project, "v, w") == [("a", None), ("a", "x"), (None, "y")]


@pytest.mark.parametrize(
    ("old", "new", "type", "values"),
    [
        ("1", "5000000000", "BIGINT", ["1", "5000000000"]),
        ("1::BIGINT", "1.75::DOUBLE", "DOUBLE", ["1.0", "1.75"]),
        ("1.75::DOUBLE", "2::BIGINT", "DOUBLE", ["1.75", "2.0"]),
        ("99.5::DECIMAL(3, 1)", "0.125::DECIMAL(4, 3)", "DECIMAL(5,3)", ["99.500", "0.125"]),
        (
            "DATE '2025-01-01'",
            "TIMESTAMP '2025-01-01 10:00'",
            "TIMESTAMP",
            ["2025-01-01 00:00:00", "2025-01-01 10:00:00"],
        ),
        ("NULL::VARCHAR", "7", "INTEGER", [None, "7"]),
        ("7", "NULL::VARCHAR", "INTEGER", ["7", None]),
    ],
)
def test_widening(project, old, new, type, values):
    for value in (old, new):
        load_sql(project, f"SELECT 1 AS k, {value} AS v")
    assert history(project, "typeof(v), v::VARCHAR") == [(type, value) for value in values]


@pytest.mark.parametrize(("old", "new"), [("1", "'a'"), ("9007199254740993", "0.5::DOUBLE")])
def test_an_incompatible_type_is_refused(project, old, new):
    load_sql(project, f"SELECT 1 AS k, {old} AS v")
    assert "--reset transform.d" in load_sql(project, f"SELECT 1 AS k, {new} AS v", code=1).out
    assert history(project) == [(int(old),)]
    project.run("--reset", "transform.d")
    assert len(history(project)) == 1


def test_the_same_load_with_other_code_makes_no_version(project):
    for v in ("a", "b"):
        load_sql(project, f"SELECT 1 AS k, '{v}' AS v")
    times = history(project, "start_date, end_date")
    project.node(
        "transform.d", ["transform.s"], steps=[{"derive": {"columns": {"v": "upper(v)"}}}, *SCD]
    )
    project.run()
    assert history(project) == [("a",), ("B",)]
    assert history(project, "start_date, end_date") == times


def test_the_same_load_again_leaves_children_alone(project):
    project.transform("child", "FROM input_0", "transform.d")
    for v in ("a", "b"):
        load_sql(project, f"SELECT 1 AS k, '{v}' AS v")
    project.edit("seeknal/transform.d.yml", "steps:", "params: {unused: 1}\nsteps:")
    assert project.run().built == {"transform.d"}


def test_type_4_has_configurable_names_and_a_history_that_others_read(project):
    scd = {"type": 4, "keys": "k", "history_suffix": "past", "effective_column": "since"}
    project.transform("reader", "SELECT v, since IS NOT NULL FROM input_0", "transform.d_past")
    for v in ("a", "b"):
        load_sql(project, f"SELECT 1 AS k, '{v}' AS v", [{"scd": scd}])
    assert project.records("FROM transform.d") == [{"k": 1, "v": "b"}]
    assert project.rows("transform.reader") == [("a", True)]


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "America/Los_Angeles"])
def test_the_machines_time_zone_changes_no_instant(project, zone):
    project.transform("d", "SELECT 1 AS k", steps=SCD)
    dated = [{"scd": {"type": 2, "keys": "k", "effective": "t"}}]
    project.transform("e", "SELECT 1 AS k, TIMESTAMPTZ '2025-03-04 01:00:00+01' AS t", steps=dated)
    command = [sys.executable, "-m", "seeknal_dagster", "run", "--date", "2025-03-04"]
    subprocess.run(command, cwd=project.root, env=os.environ | {"TZ": zone}, check=True)
    for name in "de":
        assert project.rows(f"SELECT start_date::VARCHAR FROM transform.{name}") == [
            ("2025-03-04 00:00:00",)
        ]


def test_a_scheduled_load_begins_at_the_scheduled_time_in_any_zone(project):
    project.transform("s", "SELECT 1 AS k, 'a' AS v")
    project.node("transform.d", ["transform.s"], steps=SCD)
    project.run("--date", "2025-03-05")
    project.transform("s", "SELECT 1 AS k, 'b' AS v")
    run_job(project.root, date="2025-03-04", scheduled_at="2025-03-04T20:00:00-08:00")
    assert history(project, "start_date::VARCHAR")[-1] == ("2025-03-05 04:00:00",)


def test_nothing_but_a_production_run_touches_its_history(project):
    load_sql(project, "SELECT 1 AS k, 'a' AS v")
    project.transform("s", "SELECT 1 AS k, 'b' AS v")
    project.cli("dry-run", "d")
    project.run("--env", "dev")
    project.cli("gc")
    assert history(project) == [("a",)]
    assert len(project.rows("transform.d", "--env", "dev")) == 2

    load_sql(project, "SELECT 1 AS k, 'c' AS v")
    assert "has moved on" in project.cli("promote", "dev", code=2).err
    assert "--reset" in load_sql(project, "SELECT 1 AS k", [{"limit": 1}], code=1).out
    assert history(project) == [("a",), ("c",)]
