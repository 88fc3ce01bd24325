"""Sources, targets and exposures under Spark, with a driver that can open none of them."""

import sqlite3
from contextlib import closing

import duckdb
import openpyxl
import pytest

from seeknal_dagster.connectors import exports, files
from seeknal_dagster.connectors.databases import duckdb_file, postgresql_driver
from seeknal_dagster.connectors.databases.mysql import MySQLSource
from seeknal_dagster.connectors.databases.sqlite import SQLiteSource
from seeknal_dagster.connectors.excel.connector import ExcelSource
from seeknal_dagster.warehouse import versions
from seeknal_dagster.warehouse.state import State
from tests.databases.servers import PASSWORD
from tests.databases.support import error_of, read_table
from tests.kinds.test_exposures import server  # noqa: F401
from tests.spark.support import as_text, described, engines

pytestmark = pytest.mark.spark

READERS_AND_WRITERS = [
    (files, "read"),
    (ExcelSource, "read"),
    (SQLiteSource, "connect"),
    (MySQLSource, "connect"),
    (postgresql_driver, "transaction"),
    (duckdb_file, "_attached"),
    (exports, "replacing"),
    (versions, "_exact"),
]


@pytest.fixture
def run(shop):
    """A run in which this process, the driver, fails on any row. Executors import afresh."""

    def run(*arguments, code=0, on=frozenset({"spark"})):
        with pytest.MonkeyPatch.context() as patch:
            for owner, name in READERS_AND_WRITERS:
                patch.setattr(owner, name, forbidden(getattr(owner, name)))
            result = shop.run(*arguments, code=code)
        assert code or set(engines(result).values()) - {None} <= on, result.nodes
        return result

    return run


def forbidden(original):
    def refuse(*_, **__):
        pytest.fail(f"The driver called {original.__qualname__}.")

    # So that a task which refers to it gets the real one, by name.
    refuse.__module__, refuse.__qualname__ = original.__module__, original.__qualname__
    return refuse


def test_files_give_what_duckdb_gives(shop, run):
    shop.write("data/a.csv", "code;price;at\n007;1,5;14:30\n008;2,25;15:00\n")
    shop.write("data/a.jsonl", '{"n": 1}\n{"n": 2, "tags": ["x"]}\n')
    book = openpyxl.Workbook()
    for row in (["code", "n"], ["001", 2]):
        book.active.append(row)
    book.save(shop.root / "data/a.xlsx")
    with closing(sqlite3.connect(shop.root / "data/a.db")) as database:
        database.executescript("CREATE TABLE t (n); INSERT INTO t VALUES (1), (2.5)")
    with duckdb.connect(shop.root / "data/a.duckdb") as database:
        database.execute("CREATE TABLE t AS SELECT INTERVAL 1 MONTH AS span")
        for name, type in (("a", "INT"), ("b", "BIGINT")):
            database.execute(f"COPY (SELECT 1::{type} AS n) TO '{shop.root}/data/{name}.parquet'")
    tables = {"csv": "a.csv", "jsonl": "a.jsonl", "excel": "a.xlsx", "parquet": "*.parquet"}
    for type, table in (tables | {"sqlite": "a.db", "duckdb": "a.duckdb"}).items():
        params = {"table": "t"} if type not in tables else {}
        shop.node(f"source.{type}", source=type, table=f"data/{table}", params=params)
    shop.node("source.some", source="jsonl", table="data/a.jsonl", steps=[{"filter": "n > 1"}])

    ids = run().built
    on_spark = {id: (described(shop, id), as_text(shop, id)) for id in ids}
    assert on_spark["source.csv"][1] == [("007", "1.5", "14:30:00"), ("008", "2.25", "15:00:00")]
    assert shop.run("--engine", "duckdb").built == ids and len(ids) == 7
    assert on_spark == {id: (described(shop, id), as_text(shop, id)) for id in ids}


def test_an_error_is_the_same_as_on_duckdb_and_holds_no_secret(shop, run, pg):
    shop.source("ragged", "a,b\n1,2\n3,4,5\n")
    read_table(shop, params={"query": "SELECT CAST('{{ env:KEY }}' AS int)"})
    shop.write(".env", "KEY=hunter2")
    result = run(code=1)
    errors = {id: node["error"] for id, node in result.nodes.items()}
    assert "data/ragged.csv" in errors["source.ragged"] and "3" in errors["source.ragged"]
    assert '"{{ env:KEY }}"' in errors["source.t"]
    assert not any(secret in result.out + result.err for secret in ("hunter2", PASSWORD))
    assert errors == {id: error_of(shop, id, "--engine", "duckdb") for id in errors}


@pytest.mark.parametrize("fixture", ["pg", "maria"])
def test_pushdown_on_and_off_give_the_same_rows(shop, run, request, fixture):
    database = request.getfixturevalue(fixture)
    database.execute(
        "CREATE TABLE t (id int, name varchar(9), price decimal(6,2))",
        "INSERT INTO t VALUES (1, 'a', 1.5), (2, 'B', 7), (3, 'c', NULL), (4, 'a', 9.25),"
        " (5, NULL, 2)",
    )
    steps = [
        {"filter": "name >= 'a' OR name IS NULL"},
        {"sort": "id desc"},
        {"derive": {"loud": "upper(name)"}},
        {"limit": 3},
    ]
    read_table(shop, database.type, name="pushed", steps=steps)
    read_table(shop, database.type, name="kept", steps=steps, pushdown=False)
    said = run().nodes["source.pushed"]["metrics"]
    assert "the engine" not in said["step 2 (sort)"] and "the engine" in said["step 3 (derive)"]
    expected = [("5", None, "2.00", None), ("4", "a", "9.25", "A"), ("3", "c", None, "C")]
    assert as_text(shop, "source.pushed") == as_text(shop, "source.kept") == expected
    assert described(shop, "source.pushed") == described(shop, "source.kept")


def test_an_incremental_source_loses_no_row_at_its_mark(shop, run, pg):
    pg.execute(
        "CREATE TABLE t (id int, seen date)",
        "INSERT INTO t VALUES (1, '2024-01-01'), (2, '2024-01-02')",
    )
    read_table(shop, freshness={"time_column": "seen"}, steps=[{"filter": "id <> 4"}])
    run()
    pg.execute(
        "DELETE FROM t WHERE id = 1", "INSERT INTO t VALUES (3, '2024-01-02'), (4, '2024-01-03')"
    )
    assert run().nodes["source.t"]["metrics"]["rows read"] == 3
    assert shop.rows("SELECT id FROM source.t ORDER BY id") == [(1,), (2,), (3,)]


def test_a_source_whose_steps_fall_back_is_still_fetched_in_a_task(shop, run, pg):
    pg.execute("CREATE TABLE t AS SELECT time '14:30' AS at")
    read_table(shop, steps=[{"derive": {"hour": 'hour("at")'}}])
    run(on={"duckdb"})
    assert as_text(shop, "source.t") == [("14:30:00", "14")]


def test_every_mode_of_a_target_and_no_append_twice(shop, run, pg, monkeypatch):
    modes = {
        "full": {},
        "upsert_by_key": {"unique_keys": ["id"]},
        "incremental_by_time": {"time_column": "id"},
        "append": {},
    }
    targets = [
        {"type": "postgresql", "connection": "db", "table": f"mart.{mode}", "mode": mode, **keys}
        for mode, keys in modes.items()
    ]
    targets.append({"type": "duckdb", "path": "out/lake.duckdb", "table": "t", "mode": "append"})

    def send(rows):
        sql = f"SELECT * FROM (VALUES {rows}) AS t(id, v)"
        shop.transform("t", sql, materializations=targets)

    def crash(state, node_id, target, content):
        if content and " " not in content:
            raise OSError("the disk is full")
        record(state, node_id, target, content)

    send("(1, 'a'), (2, 'a'), (4, 'a')")
    run()
    send("(2, 'b'), (3, 'b')")
    record = State.record_delivery
    with monkeypatch.context() as patch:
        patch.setattr(State, "record_delivery", crash)
        run(code=1)
    run()
    query = "SELECT string_agg(id || v, ' ' ORDER BY id, v) FROM {}"
    assert {mode: pg.rows(query.format(f"mart.{mode}"))[0][0] for mode in modes} == {
        "full": "2b 3b",
        "upsert_by_key": "1a 2b 3b 4a",
        "incremental_by_time": "1a 2b 3b",
        "append": "1a 2a 2b 3b 4a",
    }
    with duckdb.connect(shop.root / "out/lake.duckdb") as lake:
        assert lake.execute(query.format("t")).fetchall() == [("1a 2a 2b 3b 4a",)]


def test_exposures_are_sent_from_an_executor(shop, run, pg, server):  # noqa: F811
    shop.source("rows", "id,at\n1,14:30\n")
    for type, params in {
        "file": {"path": "out/rows.csv"},
        "api": {"url": server.url},
        "database": {"connection": "db", "table": "exposed"},
    }.items():
        shop.node(f"exposure.{type}", ["source.rows"], type=type, params=params)
    run()
    assert [file.name for file in (shop.root / "out").iterdir()] == ["rows.csv"]
    assert (shop.root / "out/rows.csv").read_text() == "id,at\n1,14:30:00\n"
    assert pg.rows('SELECT id, "at"::text FROM exposed') == [(1, "14:30:00")]
    [(_, body)] = server.posts
    assert body["rows"] == [{"id": 1, "at": "14:30:00"}]


def test_a_rebuilt_table_is_compared_on_an_executor(shop, run):
    shop.source("rows", "id,note\n1,a\n")
    shop.transform("ids", "SELECT id FROM input_0", "source.rows")
    run()
    shop.write("data/rows.csv", "id,note\n1,b\n")
    assert run().built == {"source.rows"}
