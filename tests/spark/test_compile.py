"""Standalone scripts, run as a user would run them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.history.layouts import patch_small_tables
from tests.spark_session import QUICK

ORDERS = "id,shop,amount\n1,O'Hara,7\n2,O'Hara,2\n3,b\\c,5\n4,b\\c,\n"
SHOP = "O'Hara"
TOTALS = """
SELECT shop, sum(amount) AS total, shop = '{{ env:BEST_SHOP }}' AS is_best
FROM source.orders
WHERE shop IN ('{{ env:BEST_SHOP }}', 'b\\c')
GROUP BY ALL
"""
STEPS = [
    {"derive": {"columns": {"half": "total / 2"}}},
    {"cache": "memory_only"},
    {"sql": "SELECT * FROM {input} WHERE half > 1"},
]
SUBMIT = [
    str(Path(sys.executable).with_name("spark-submit")),
    *(f"--conf={key}={value}" for key, value in QUICK.items()),
    "--conf=spark.ui.enabled=false",
]


@pytest.fixture
def totals(project, monkeypatch):
    monkeypatch.setenv("BEST_SHOP", SHOP)
    project.source("orders", ORDERS)
    project.transform("totals", TOTALS, "source.orders", steps=STEPS)
    return project


def run_script(project, launcher, *arguments):
    local = {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    command = [*launcher, "job.py", *arguments, "--output", "out"]
    return subprocess.run(
        command, cwd=project.root, env=os.environ | local, capture_output=True, text=True
    )


@pytest.mark.parametrize("engine", ["duckdb", pytest.param("spark", marks=pytest.mark.spark)])
def test_the_script_gives_the_nodes_rows(totals, engine, duck, request):
    if engine == "spark":
        request.getfixturevalue("spark")
    totals.run()
    totals.cli("compile", "totals", "--engine", engine, "--output", totals.root / "job.py")
    text = (totals.root / "job.py").read_text()
    assert "Hara" not in text and "seeknal_dagster" not in text and "UNCACHE" not in text

    done = run_script(totals, SUBMIT if engine == "spark" else [sys.executable])
    assert done.returncode == 0, done.stdout + done.stderr
    files = totals.root / ("out/*.parquet" if engine == "spark" else "out")
    rows = duck.rows(f"FROM read_parquet('{files}') ORDER BY shop")
    assert rows == [(SHOP, 9, True, 4.5), ("b\\c", 5, False, 2.5)]
    assert rows == totals.rows("SELECT * FROM transform.totals ORDER BY shop")


@pytest.mark.parametrize("engine", ["duckdb", pytest.param("spark", marks=pytest.mark.spark)])
def test_the_script_reads_a_patched_history(project, engine, duck, request, monkeypatch):
    if engine == "spark":
        request.getfixturevalue("spark")
    patch_small_tables(monkeypatch)
    project.node("transform.d", ["source.s"], steps=[{"scd": {"type": 2, "keys": ["k"]}}])
    project.transform("t", "SELECT k, v, is_current FROM input_0", "transform.d")
    for csv in ("k,v\n1,a\n2,a\n", "k,v\n1,b\n"):
        project.source("s", csv)
        project.run()
    project.cli("compile", "t", "--engine", engine, "--output", project.root / "job.py")
    assert "PATCHED" in (project.root / "job.py").read_text()

    run_script(project, SUBMIT if engine == "spark" else [sys.executable]).check_returncode()
    files = project.root / ("out/*.parquet" if engine == "spark" else "out")
    rows = duck.rows(f"FROM read_parquet('{files}') ORDER BY ALL")
    assert rows == [(1, "a", False), (1, "b", True), (2, "a", True)]


def test_an_input_that_was_never_built_must_be_given(totals, duck):
    result = totals.cli("compile", "totals")
    assert "source.orders has not been built" in result.err
    assert not (totals.root / "warehouse").exists()
    totals.write("job.py", result.out.encode())
    assert "Give --input for source.orders" in run_script(totals, [sys.executable]).stderr

    duck.execute(f"COPY (SELECT 'b\\c' AS shop, 4 AS amount) TO '{totals.root}/new.parquet'")
    run_script(totals, [sys.executable], "--input", "source.orders=new.parquet").check_returncode()
    assert duck.rows(f"FROM read_parquet('{totals.root}/out')") == [("b\\c", 4, False, 2.0)]


def test_a_file_source_has_a_script(totals, duck):
    totals.write("job.py", totals.cli("compile", "orders").out.encode())
    run_script(totals, [sys.executable]).check_returncode()
    assert duck.rows(f"SELECT sum(amount) FROM read_parquet('{totals.root}/out')") == [(14,)]


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"transform": "SELECT {{ env:BEST_SHOP }} AS n"}, "outside a quoted SQL literal"),
        ({"transform": "SELECT '{{ api_key }}' AS n"}, "password or key"),
        ({"steps": [{"limit": "{{ env:ROWS }}"}]}, "outside a quoted SQL literal"),
    ],
)
def test_a_value_that_cannot_be_left_out_is_refused(totals, monkeypatch, keys, reason):
    monkeypatch.setenv("BEST_SHOP", "271828")
    monkeypatch.setenv("ROWS", "271828")
    totals.node("transform.t", ["source.orders"], **keys)
    result = totals.cli("compile", "t", "--param", "api_key=271828", code=2)
    assert reason in result.err and "271828" not in result.err and not result.out


@pytest.mark.spark
def test_sql_that_spark_cannot_run_is_refused_by_name(project, spark):
    project.transform("t", "SELECT jaro_similarity('a', 'b') AS score")
    assert "jaro_similarity" in project.cli("compile", "t", "--engine", "spark", code=1).err
