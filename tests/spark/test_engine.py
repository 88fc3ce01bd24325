"""Choosing Spark, configuring it, and what each node gets of it."""

import os
import sqlite3
import threading
import time
import zlib
from collections import defaultdict

import dagster as dg
import pytest
from dagster_pyspark import LazyPySparkResource, PySparkResource

from seeknal_dagster import SeeknalResource, build_definitions
from seeknal_dagster.engines.spark.engine import SparkEngine
from seeknal_dagster.errors import BuildError
from seeknal_dagster.project.settings import Settings
from tests.dagster_runs import key_of, materializations, run_job
from tests.spark.support import configure, engines, run_apart

pytestmark = pytest.mark.spark

ZONE = "SELECT current_timezone() AS zone, try_cast('x' AS INT) AS n"
NO_JAVA = {**os.environ, "JAVA_HOME": "/nonexistent"}


def last_plans(spark):
    """The physical plans that the application has run, by the node that ran them."""
    spark.spark.sparkContext._jsc.sc().listenerBus().waitUntilEmpty()
    runs = spark.spark._jsparkSession.sharedState().statusStore().executionsList()
    runs = [runs.apply(at) for at in range(max(runs.size() - 40, 0), runs.size())]
    plans = defaultdict(str)
    for run in runs:
        plans[run.description()] += run.physicalPlanDescription()
    return plans


def test_a_project_a_node_or_a_run_chooses_the_engine(project, spark):
    project.transform("free", "SELECT 1 AS n", dialect="spark")
    project.transform("fixed", "SELECT n + 1 AS n FROM input_0", "transform.free", engine="duckdb")
    project.transform(
        "own", "SELECT n + 1 AS n FROM input_0", "transform.fixed", engine="spark", dialect="spark"
    )
    assert list(engines(project.run()).values()) == [None, None, "spark"]
    again = project.run("--engine", "spark")
    assert (again.built, engines(again)["transform.free"]) == ({"transform.free"}, "spark")
    project.write("seeknal.yml", "engine: spark")
    assert project.plan() == {}
    assert project.rows("transform.own") == [(3,)]


def test_spark_starts_only_for_a_node_that_needs_it(project):
    configure(project)
    project.transform("local", "SELECT 1 AS n", engine="duckdb")
    assert run_apart(project, env=NO_JAVA).built == {"transform.local"}
    project.transform("remote", "SELECT 1 AS n", dialect="spark")
    result = run_apart(project, code=1, env=NO_JAVA)
    assert "It needs Java 25" in result.nodes["transform.remote"]["error"]
    assert "Traceback" not in result.err


def test_sessions_are_utc_and_ansi_unless_configured(shop):
    shop.transform("zone", ZONE, dialect="spark")
    shop.transform("loose", "SELECT CAST('x' AS INT) AS n", dialect="spark")
    assert "CAST_INVALID_INPUT" in shop.run(code=1).nodes["transform.loose"]["error"]
    assert shop.rows("transform.zone") == [("UTC", None)]
    configure(shop, {"spark.sql": {"ansi.enabled": False, "session.timeZone": "Asia/Tokyo"}})
    assert shop.run().built == {"transform.zone", "transform.loose"}
    assert shop.rows("transform.zone") == [("Asia/Tokyo", None)]
    assert shop.rows("transform.loose") == [(None,)]


def test_a_setting_for_speed_rebuilds_nothing_and_a_password_is_never_stored(shop):
    shop.transform("t", "SELECT 1 AS n", dialect="spark")
    shop.run()
    configure(shop, {"spark.sql.adaptive.enabled": False, "spark.hadoop.fs.secret.key": "hunter2"})
    assert shop.run().built == set()
    with sqlite3.connect(shop.root / "warehouse/_seeknal/state.sqlite") as state:
        cells = [cell for row in state.execute("SELECT * FROM snapshots") for cell in row]
    texts = [zlib.decompress(cell).decode() for cell in cells if isinstance(cell, bytes)]
    assert "secret.key" in "".join(texts) and "hunter2" not in "".join(texts)


def test_a_node_sees_only_its_inputs_and_leaves_no_cache(shop, spark):
    spark.execute("CLEAR CACHE")
    script = "CREATE TEMP VIEW mine AS SELECT 1 AS n; CACHE TABLE mine; SELECT n + 1 AS m FROM mine"
    shop.transform("first", script, dialect="spark", steps=[{"cache": "disk_only"}])
    shop.transform("second", "SELECT * FROM mine", "transform.first", dialect="spark")
    error = shop.run(code=1).nodes["transform.second"]["error"]
    assert "A node sees only the tables listed under its `inputs`" in error
    plan = last_plans(spark)["transform.first"]
    assert "InMemoryRelation" in plan and "StorageLevel(disk, 1 replicas)" in plan
    assert spark.spark._jsparkSession.sharedState().cacheManager().isEmpty()


def test_a_parameter_is_data(shop):
    shop.transform("t", "SELECT '{{ text }}' AS text", dialect="spark")
    shop.run("--param", "text=O'Hara \\ ${env:HOME}")
    assert shop.rows("transform.t") == [("O'Hara \\ ${env:HOME}",)]


def test_hints_and_small_inputs_shape_the_plan(shop, spark):
    shop.transform("facts", "SELECT range AS id, range % 3 AS k FROM range(90)", engine="duckdb")
    shop.transform("names", "SELECT range AS k, 'x' AS name FROM range(3)", engine="duckdb")
    inputs, join = ["transform.facts", "transform.names"], {"with": "transform.names", "on": "k"}
    shop.node("transform.small", inputs, steps=[{"join": join}])
    for hint in ("shuffle_hash", "shuffle_merge"):
        shop.node(f"transform.{hint}", inputs, steps=[{"join": {**join, "hint": hint}}])
    shop.node("transform.spread", inputs[:1], steps=[{"repartition": 3}])
    shop.run()
    plans = last_plans(spark)
    assert "BroadcastHashJoin" in plans["transform.small"]
    assert "ShuffledHashJoin" in plans["transform.shuffle_hash"]
    assert "SortMergeJoin" in plans["transform.shuffle_merge"]
    assert sum("spread" in file.name for file in shop.data_files()) == 3


def test_an_interrupt_cancels_the_running_job(spark):
    engine, errors = SparkEngine("test", Settings()), []

    def work():
        with engine.session("endless") as session, pytest.raises(BuildError) as caught:
            session.rows("SELECT java_method('java.lang.Thread', 'sleep', 1L) FROM range(40000)")
        errors.append(str(caught.value))

    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    tracker = spark.spark.sparkContext.statusTracker()
    while worker.is_alive() and not tracker.getActiveJobsIds():
        time.sleep(0.05)
    engine.interrupt()
    worker.join()
    engine.close()
    assert "cancelled" in errors[0]
    assert spark.rows("SELECT 1") == [(1,)]


@pytest.mark.parametrize("resource", [None, LazyPySparkResource, PySparkResource])
def test_dagster_runs_it_with_the_config_of_a_pyspark_resource(project, spark, resource):
    project.transform("zone", ZONE, dialect="spark")
    config = {"spark.sql.session.timeZone": "Asia/Tokyo"}
    given = {"pyspark": resource(spark_config=config)} if resource else {}
    defs = build_definitions(SeeknalResource(project.root, engine="spark", **given))
    try:
        result = run_job(defs)
    finally:
        spark.spark.conf.set("spark.sql.session.timeZone", "UTC")
    assert materializations(result)["transform.zone"]["engine"] == "spark"
    assert project.rows("transform.zone") == [("Asia/Tokyo" if resource else "UTC", None)]
    spec = defs.resolve_asset_graph().get(key_of("transform.zone"))
    assert spec.kinds == {"sql", "spark"}


def test_run_config_chooses_the_engine(project, spark):
    project.transform("zone", ZONE, dialect="spark")
    result = run_job(project.root, engine="spark", instance=dg.DagsterInstance.ephemeral())
    assert materializations(result)["transform.zone"]["engine"] == "spark"
