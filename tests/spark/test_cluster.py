"""The example project on a standalone master with two worker processes."""

import os
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import dagster as dg
import pyspark
import pytest
import yaml

from tests.databases.servers import PASSWORD, free_port
from tests.databases.support import connect_to, read_table
from tests.projects import copy_example
from tests.spark.support import as_text, described, engines, run_apart

pytestmark = [pytest.mark.spark, pytest.mark.slow]

DAY = "2026-04-01"
SPARK_CLASS = Path(pyspark.__file__).with_name("bin") / "spark-class"
LIGHT_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
DEFINITIONS = """
from dagster_pyspark import LazyPySparkResource
from seeknal_dagster import SeeknalResource, build_definitions

pyspark = LazyPySparkResource(spark_config={config!r})
defs = build_definitions(SeeknalResource(".", engine="spark", date={day!r}, pyspark=pyspark))
"""


@pytest.fixture
def master(tmp_path):
    environment = os.environ | {
        "SPARK_HOME": str(SPARK_CLASS.parents[1]),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_DAEMON_JAVA_OPTS": f"{LIGHT_JVM} -Dspark.master.rest.enabled=false",
        "PGPASSWORD": PASSWORD,  # Which the driver lacks, so only a worker can log in.
    }
    port = free_port()
    url = f"spark://127.0.0.1:{port}"

    def start(name, program, *arguments, ready):
        log = tmp_path / f"{name}.log"
        command = [SPARK_CLASS, program, "--host", "127.0.0.1", "--webui-port", "0", *arguments]
        with log.open("w") as file:
            process = subprocess.Popen(command, env=environment, stdout=file, stderr=file)
        stack.callback(process.wait)
        stack.callback(process.terminate)
        deadline = time.monotonic() + 120
        while ready not in log.read_text():
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)

    with ExitStack() as stack:
        deploy = "org.apache.spark.deploy"
        start("master", f"{deploy}.master.Master", "--port", str(port), ready="ALIVE")
        for name in ("first", "second"):
            options = "--cores", "1", "--memory", "1g", "--work-dir", tmp_path / name, url
            start(name, f"{deploy}.worker.Worker", *options, ready="registered with master")
        yield url


def from_the_command_line(project, config, environment):
    settings = yaml.safe_load((project.root / "seeknal.yml").read_text())
    project.write("seeknal.yml", yaml.safe_dump(settings | {"spark": config}))
    return engines(run_apart(project, "--engine", "spark", "--date", DAY, env=environment))


def from_dagster(project, config, environment):
    """With the cluster named only in the user's own resource."""
    project.write("definitions.py", DEFINITIONS.format(config=config, day=DAY))
    (home := project.root / ".dagster").mkdir()
    command = ["dagster", "job", "execute", "-f", "definitions.py", "-j", "seeknal_all"]
    done = subprocess.run(
        [sys.executable, "-m", *command],
        cwd=project.root,
        env=environment | {"DAGSTER_HOME": str(home)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    with dg.DagsterInstance.from_config(str(home)) as instance:
        events = instance.get_latest_materialization_events(instance.get_asset_keys())
    shown = {".".join(key.path): e.asset_materialization.metadata for key, e in events.items() if e}
    return {id: each["engine"].value if "engine" in each else None for id, each in shown.items()}


@pytest.mark.parametrize("build", [from_the_command_line, from_dagster])
def test_the_example_gives_the_tables_that_duckdb_gives(master, tmp_path, postgresql_server, build):
    local, spread = copy_example(tmp_path / "local"), copy_example(tmp_path / "spread")
    config = {
        "spark.master": master,
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": False,
        "spark.pyspark.python": sys.executable,
        "spark.driver.extraJavaOptions": LIGHT_JVM,
        "spark.executor.extraJavaOptions": LIGHT_JVM,
        "spark.scheduler.minRegisteredResourcesRatio": 1,
        "spark.cores.max": 2,
        "spark.sql.shuffle.partitions": 2,
    }
    database = connect_to(spread, postgresql_server.new_database(), password="")
    database.execute("CREATE TABLE t AS SELECT 7 AS n")
    read_table(spread, materializations=[{"type": "postgresql", "connection": "db", "table": "u"}])
    refused = spread.run("--nodes", "source.t", code=1)
    assert "no password supplied" in refused.nodes["source.t"]["error"]

    expected = local.run("--date", DAY)
    ran_on = build(spread, config, os.environ | {"SPARK_LOCAL_IP": "127.0.0.1"})
    assert set(ran_on) == expected.built | {"source.t"}
    assert database.rows("SELECT n FROM u") == [(7,)]
    assert {ran_on[id] for id in ran_on if id.startswith("source.")} == {"spark"}
    transforms = [id for id in ran_on if id.startswith("transform.")]
    assert sum(ran_on[id] == "spark" for id in transforms) >= 0.9 * len(transforms)
    for id in transforms:
        assert described(spread, id) == described(local, id), id
        assert sorted(as_text(spread, id), key=str) == sorted(as_text(local, id), key=str), id
    for worker in ("first", "second"):
        [log] = (tmp_path / worker).glob("*/*/stderr")
        assert "Finished task" in log.read_text()
