"""Tables that keep history, against the same model as on DuckDB."""

import pytest

from seeknal_dagster.warehouse import spark_tables
from tests.history import test_scd, test_write
from tests.history.layouts import patch_small_tables
from tests.spark.support import engines

pytestmark = pytest.mark.spark


@pytest.fixture
def on_spark(shop, monkeypatch):
    """A project in which a build that falls back to DuckDB fails the test."""
    run = shop.run

    def checked(*arguments, **options):
        result = run(*arguments, **options)
        transforms = [id for id in result.built if id.startswith("transform.")]
        assert all(engines(result)[id] == "spark" for id in transforms), result.err
        return result

    monkeypatch.setattr(shop, "run", checked)
    return shop


@pytest.mark.parametrize(
    ("kind", "deletes"), [(1, "close"), (2, "close"), (3, "ignore"), (4, "close")]
)
def test_generated_loads_agree_with_the_model(on_spark, kind, deletes, monkeypatch):
    if kind in (2, 3):
        patch_small_tables(monkeypatch)
    test_scd.test_generated_loads_agree_with_a_model(on_spark, kind, deletes, days=4)


def test_generated_dated_rows_agree_with_the_model(on_spark, monkeypatch):
    patch_small_tables(monkeypatch)
    test_scd.test_dated_rows_give_one_history_in_any_order(on_spark, 2, seed=0, loads=2)


@pytest.mark.parametrize(
    "case",
    [
        test_write.test_append_adds_each_load_once,
        test_write.test_upsert_replaces_matches_and_keeps_the_rest,
    ],
)
def test_the_cases_of_duckdb_hold(on_spark, case):
    case(on_spark)


@pytest.mark.parametrize("strategy", ["monotonic", "uuid"])
def test_a_merge_keeps_surrogate_keys(on_spark, strategy):
    write = {"mode": "merge", "keys": ["k"], "delete_when": "v = 'gone'"}
    steps = [{"surrogate_key": {"column": "sk", "strategy": strategy}}]
    on_spark.transform("t", "FROM input_0", "source.s", write=write, steps=steps)
    on_spark.source("s", "k,v\n1,a\n2,b\n")
    on_spark.run()
    [(kept,)] = on_spark.rows("SELECT sk FROM transform.t WHERE k = 2")
    on_spark.source("s", "k,v\n1,gone\n2,c\n3,d\n")
    on_spark.run()
    rows = on_spark.rows("SELECT k, v, sk FROM transform.t ORDER BY k")
    assert [(k, v, key == kept) for k, v, key in rows] == [(2, "c", True), (3, "d", False)]


@pytest.mark.parametrize("small_bytes", [spark_tables.SMALL_TABLE_BYTES, 0])
def test_a_batch_is_appended_once_whichever_engine_repeats_it(
    project, spark, monkeypatch, small_bytes
):
    monkeypatch.setattr(spark_tables, "SMALL_TABLE_BYTES", small_bytes)
    project.transform("t", "SELECT 1 AS k, 'a' AS v", write={"mode": "append"})
    for engine in ("duckdb", "spark", "spark", "duckdb"):
        project.run("--full", "--engine", engine)
    assert project.rows("transform.t") == [(1, "a")]
    project.transform("t", "SELECT 2 AS k", write={"mode": "append"})
    assert engines(project.run("--engine", "spark"))["transform.t"] == "spark"
    assert project.rows("transform.t") == [(1, "a"), (2, None)]


def test_a_history_passes_between_the_engines(project, spark):
    scd = {"scd": {"type": 2, "keys": ["k"]}}
    project.node("transform.d", ["source.s"], steps=[scd])
    loads = [
        ("duckdb", "1,a\n2,b"),
        ("spark", "1,x\n2,b"),
        ("duckdb", "1,x\n2,b"),
        ("spark", "1,a"),
    ]
    for day, (engine, rows) in enumerate(loads, 1):
        project.source("s", f"k,v\n{rows}\n")
        result = project.run("--engine", engine, "--date", f"2026-01-0{day}")
        assert engines(result)["transform.d"] == ("spark" if engine == "spark" else None)
    versions = "SELECT k, v, day(start_date), day(end_date) FROM transform.d ORDER BY 1, 3"
    assert project.rows(versions) == [
        (1, "a", 1, 2),
        (1, "x", 2, 4),
        (1, "a", 4, None),
        (2, "b", 1, None),
    ]
