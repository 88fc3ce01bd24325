"""The commands that no other test is about."""

import json
import os
import subprocess
import sys

import duckdb
import pytest

from tests.projects import Project, cli


@pytest.fixture
def starter(tmp_path):
    cli("init", tmp_path / "my shop")
    return Project(tmp_path / "my shop")


def test_init_makes_a_project_that_runs(starter):
    result = starter.cli("run")
    assert "3 built" in result.out
    assert "transform.daily_revenue (3 rows" in result.err
    assert starter.rows("SELECT sum(revenue) FROM transform.daily_revenue") == [(141.0,)]


def test_init_adds_only_the_dagster_files_and_overwrites_nothing(project):
    project.transform("t", "SELECT 1")
    mine = project.write("definitions.py", "# mine\n")
    project.cli("init")
    names = {path.name for path in project.root.iterdir()}
    assert names == {"seeknal", "definitions.py", "workspace.yaml", "dagster.yaml"}
    assert mine.read_text() == "# mine\n"


def test_dry_run_builds_unbuilt_inputs_and_stores_nothing(starter):
    before = set(starter.root.rglob("*"))
    shown = starter.cli("dry-run", "paid_orders", "--limit", "1").out
    assert "WHERE status = 'paid'" in shown
    assert "kettle" in shown
    assert "1 of 4 rows" in shown
    assert set(starter.root.rglob("*")) == before


def test_dry_run_of_an_edit_leaves_the_build_alone(starter):
    starter.run()
    files = starter.data_files()
    starter.edit("seeknal/common/rules.yml", "'paid'", "'refunded'")
    assert "22.0" in starter.cli("dry-run", "seeknal/transforms/daily_revenue.yml").out
    assert starter.data_files() == files
    assert "transform.paid_orders" in starter.plan()


def test_query_formats(starter, tmp_path):
    starter.run()
    sql = "SELECT sum(9007199254740993) AS big, NULL AS none, '' AS empty, '[b]' AS text; -- end"
    assert (
        starter.cli("query", sql, "--format", "csv").out
        == 'big,none,empty,text\n9007199254740993,,"",[b]\n'
    )
    assert starter.records(sql) == [
        {"big": 9007199254740993, "none": None, "empty": "", "text": "[b]"}
    ]
    assert "[b]" in starter.cli("query", sql).out
    assert starter.records("FROM source.orders LIMIT 0") == []
    for suffix in ("parquet", "csv", "json"):
        starter.cli("query", "FROM source.orders", "--output", tmp_path / f"out.{suffix}")
        assert duckdb.sql(f"SELECT count(*) FROM '{tmp_path}/out.{suffix}'").fetchall() == [(5,)]
    assert len(starter.rows("SHOW ALL TABLES")) == 3


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["query", "FROM transform.daily_revenu"], "Did you mean: transform.daily_revenue"),
        (["query", "FROM orders"], "Did you mean: source.orders"),
        (["query", "SELEC 1"], "yntax"),
        (["query", "SELECT 1", "--output", "x.xls"], "--output must end in"),
        (["run", "--nodes", "ordrs"], "Did you mean: orders"),
        (["run", "--types", "sorce"], "Did you mean: source"),
        (["run", "--param", "oops"], "KEY=VALUE"),
        (["run", "--params", "[1]"], "JSON object"),
        (["run", "--date", "03/04/2025"], "YYYY-MM-DD"),
        (["run", "--profile", "absent.yml"], "does not exist"),
        (["dry-run", "nothing"], "There is no node"),
        (["diff"], "`parse` writes it"),
        (["rerun", "nothing"], "`history` lists them"),
    ],
)
def test_a_mistake_gets_a_message(starter, arguments, words):
    starter.run()
    assert words in starter.cli(*arguments, code=2).err


def test_the_schema_knows_kinds_and_steps(starter):
    text = starter.cli("schema").out
    assert "feature_group" in json.loads(text)["properties"]["kind"]["enum"]
    assert '"data_quality"' in text
    assert "schedules" in starter.cli("schema", "--of", "project").json["properties"]


def test_a_run_with_no_changes_imports_nothing_heavy(starter):
    starter.run()
    command = [sys.executable, "-X", "importtime", "-m", "seeknal_dagster", "run"]
    done = subprocess.run(command, cwd=starter.root, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"dagster", "duckdb", "pandas", "pyarrow", "sqlglot", "pyspark"}


def test_a_failed_check_shows_its_rows(project):
    audits = [{"type": "accepted_values", "columns": ["tier"], "values": ["gold"]}]
    project.transform("t", "FROM (VALUES (1, 'gold'), (2, 'glod')) t(id, tier)", audits=audits)
    shown = project.cli("run", code=1).err
    assert "id=2, tier=glod" in shown
    assert "id=1" not in shown


def test_history_shows_parameters_as_they_are_given(starter):
    starter.run("--param", "region=north")
    assert "region=north" in starter.cli("history").out


def test_likely_mistakes_in_the_project_file_are_warned_of(project):
    project.transform("t", "SELECT 1", tags=["daily"])
    project.write(
        "seeknal.yml",
        "version: 1\nengin: spark\nschedules: [{name: n, cron: '@daily', tags: [daily]}]",
    )
    assert project.cli("parse").err.splitlines() == [
        "Warning: seeknal.yml:2: Unknown key `engin` is ignored. Did you mean: engine?",
    ]


def test_json_holds_no_nan_or_infinity(project):
    nan = "'nan'::DOUBLE"
    sql = f"SELECT {nan} AS a, ['-inf'::FLOAT, 1.5] AS b, {{'NaN': 'NaN \\\" Infinity', 'x': {nan}}} AS c, NULL::DOUBLE[] AS d"
    project.transform("t", sql, params={"most": float("inf")})
    project.run("--params", '{"n": NaN}')
    assert project.records("FROM transform.t") == [
        {"a": None, "b": [None, 1.5], "c": {"NaN": 'NaN \\" Infinity', "x": None}, "d": None}
    ]
    assert project.rows(f"SELECT {nan} AS a, {nan} AS a") == [(None, None)]
    assert project.cli("history", "--format", "json").json["runs"][0]["parameters"] == {"n": None}
    config = project.cli("parse", "--format", "json").nodes["transform.t"]["config"]
    assert config["params"] == {"most": None}


def test_results_are_utf_8_in_any_locale(project):
    command = [
        sys.executable,
        "-m",
        "seeknal_dagster",
        "query",
        "SELECT chr(38144) AS a",
        "--format",
        "json",
    ]
    variables = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.check_output(command, cwd=project.root, env=variables)
    assert json.loads(printed) == [{"a": "销"}]
