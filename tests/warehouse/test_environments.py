"""Environments, promotion, run history and reruns."""

import sqlite3
import time

import pytest

from seeknal_dagster import build_definitions


@pytest.fixture
def shop(project):
    project.rules(big="amount > 10")
    project.source("orders", "id,amount\n1,10\n2,20\n3,30\n")
    project.transform("big", "FROM input_0 WHERE {{ rules.big }}", "source.orders")
    project.transform(
        "count",
        "SELECT count(*) AS n, '{{ label }}' AS label FROM input_0",
        "transform.big",
        params={"label": "own"},
    )
    project.node("exposure.file", ["transform.big"], type="file", params={"path": "out/big.csv"})
    project.run()
    return project


def exported(shop):
    return (shop.root / "out/big.csv").read_text()


def test_an_environment_reuses_production_without_copying(shop):
    files = shop.data_files()
    assert shop.plan("dev") == {}
    assert shop.run("--env", "dev").built == set()
    assert shop.data_files() == files
    assert shop.rows("transform.count", "--env", "dev") == [(2, "own")]


def test_an_environment_touches_neither_production_nor_its_targets(shop):
    before = exported(shop)
    shop.rules(big="amount > 20")
    assert shop.plan("dev")["transform.big"] == ["rules.big changed"]
    assert "source.orders" not in shop.run("--env", "dev").built
    assert shop.rows("transform.count", "--env", "dev") == [(1, "own")]
    assert shop.rows("transform.count") == [(2, "own")]
    assert exported(shop) == before
    assert shop.plan("dev") == {}


def test_compare(shop):
    shop.transform(
        "big", "SELECT id::VARCHAR AS id, 1 AS one FROM input_0 WHERE id <> 2", "source.orders"
    )
    shop.transform("new", "SELECT 1 AS x")
    shop.run("--env", "dev")
    found = shop.cli("compare", "dev", "--format", "json").nodes
    assert found.keys() == {"transform.big", "transform.new"}
    assert found["transform.big"] == {
        "table_id": "transform.big",
        "status": "changed",
        "production_rows": 2,
        "rows": 2,
        "rows_added": 1,
        "rows_removed": 1,
        "columns_added": {"one": "INTEGER"},
        "columns_removed": {"amount": "BIGINT"},
        "columns_retyped": {"id": ["BIGINT", "VARCHAR"]},
    }
    assert "~ id BIGINT -> VARCHAR" in shop.cli("compare", "dev").out


def test_promote_recomputes_nothing_and_the_next_run_delivers(shop):
    shop.rules(big="amount > 20")
    shop.run("--env", "dev")
    files = shop.data_files()
    shop.cli("promote", "dev")
    assert shop.data_files() == files
    assert shop.rows("transform.count") == [(1, "own")]
    assert shop.plan() == {"exposure.file": ["out/big.csv has not received it"]}
    assert shop.run().built == {"exposure.file"}
    assert exported(shop) == "id,amount\n3,30\n"


def test_promote_refuses_a_failed_or_unknown_environment(shop):
    shop.rules(big="nope")
    shop.run("--env", "dev", code=1)
    assert "transform.big failed" in shop.cli("promote", "dev", code=2).err
    assert "Did you mean: dev" in shop.cli("promote", "devv", code=2).err
    assert "no environment" in shop.cli("query", "SELECT 1", "--env", "qa", code=2).err
    assert "cannot name an environment" in shop.cli("run", "--env", "../x", code=2).err


def test_history(shop):
    shop.rules(big="nope")
    shop.run("--run-id", "second", "--param", "label=x", code=1)
    newest, first = shop.cli("history", "--format", "json").json["runs"]
    assert (newest["run_id"], newest["status"], newest["failed"]) == ("second", "failed", 1)
    assert newest["parameters"] == {"label": "x", "run_id": "second"}
    assert (first["status"], first["built"]) == ("succeeded", 4)
    assert "second" in shop.cli("history").out


@pytest.fixture
def past_run(shop):
    """A run with a parameter, after which the project is wrecked and the data moves on."""
    run_id = shop.run("--param", "label=then").json["run_id"]
    shop.rules(big="amount > 20")
    shop.run()
    (shop.root / "seeknal/transform.count.yml").unlink()
    shop.write("seeknal/transform.big.yml", "kind: [half saved")
    shop.write("data/orders.csv", "id,amount\n1,10\n2,20\n3,30\n4,40\n")
    return run_id


def assert_rerun_is_beside_production(shop, run_id):
    assert shop.rows("transform.count", "--env", f"rerun-{run_id}") == [(3, "then")]
    assert shop.rows("transform.count") == [(1, "own")]
    assert exported(shop) == "id,amount\n3,30\n"
    shop.cli("promote", f"rerun-{run_id}")
    assert shop.rows("transform.count") == [(3, "then")]


def test_rerun_uses_the_old_project_and_todays_data(shop, past_run):
    shop.cli("rerun", past_run[:8])
    assert_rerun_is_beside_production(shop, past_run)


def test_the_rerun_job(shop, request):
    job = build_definitions(shop.root).resolve_job_def("seeknal_rerun")
    run_id = request.getfixturevalue("past_run")
    assert job.execute_in_process({"run_id": run_id}).success
    assert_rerun_is_beside_production(shop, run_id)


def test_rerun_keeps_the_runs_day_and_only_30_days_of_runs(project):
    project.transform("t", "SELECT '{{ today }}' AS day")
    run_id = project.run().json["run_id"]
    state = sqlite3.connect(project.root / "warehouse/_seeknal/state.sqlite", isolation_level=None)
    state.execute("UPDATE runs SET record = json_set(record, '$.now', '2020-02-02T10:00:00Z')")
    project.cli("rerun", run_id)
    assert project.rows("transform.t", "--env", f"rerun-{run_id}") == [("2020-02-02",)]

    state.execute("UPDATE runs SET started_at = ?", [time.time() - 31 * 86400])
    assert "No run of the last 30 days" in project.cli("rerun", run_id, code=2).err
    project.cli("gc")
    assert state.execute("SELECT count(*) FROM snapshots").fetchone() == (0,)


def listed(project):
    found = project.cli("environments", "--format", "json").json["environments"]
    return {each.pop("name"): each for each in found}


def test_environments_are_listed_with_what_only_they_keep(shop):
    assert shop.cli("environments").out == "No environments yet.\n"
    before = set(shop.data_files())
    shop.run("--env", "same")
    shop.run("--env", "dev", "--param", "label=other")
    [own_file] = set(shop.data_files()) - before
    kept = {name: (e["nodes"], e["bytes"], e["expires"]) for name, e in listed(shop).items()}
    assert kept == {"dev": (1, own_file.stat().st_size, None), "same": (0, 0, None)}
    assert "dev" in shop.cli("environments").out


@pytest.mark.parametrize(("days", "is_kept"), [(6, True), (8, False), (40, False)])
def test_only_a_reruns_environment_expires(shop, days, is_kept):
    shop.run("--env", "dev", "--param", "label=other")
    shop.run("--run-id", "old", "--param", "label=then")
    shop.run()
    files = shop.data_files()
    shop.cli("rerun", "old")
    assert listed(shop)["rerun-old"]["expires"] > listed(shop)["rerun-old"]["last_run"]
    state = sqlite3.connect(shop.root / "warehouse/_seeknal/state.sqlite", isolation_level=None)
    state.execute("UPDATE runs SET started_at = ?", [time.time() - days * 86400])
    shop.run()
    assert list(listed(shop)) == (["dev", "rerun-old"] if is_kept else ["dev"])
    assert (shop.data_files() != files) == is_kept


def test_an_environment_of_ones_own_cannot_have_a_name_that_expires(shop):
    assert "Choose another" in shop.cli("run", "--env", "rerun-mine", code=2).err
    assert len(shop.cli("history", "--format", "json").json["runs"]) == 1


def test_promote_keeps_later_loads_of_a_node_that_was_partitioned_anew(project):
    def define(**keys):
        project.transform("log", "FROM input_0", "source.day", write={"mode": "append"}, **keys)

    project.source("day", "n\n1\n")
    define()
    project.run()
    define(partitions={"by": "day", "start": "2025-01-01", "end": "2025-01-02"})
    project.run("--env", "dev", "--reset", "log")
    define()
    project.source("day", "n\n2\n")
    project.run()
    assert "has moved on" in project.cli("promote", "dev", code=2).err
    assert project.rows("transform.log") == [(1,), (2,)]
