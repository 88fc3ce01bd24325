"""A function that runs in one task on an executor."""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from filelock import FileLock

from seeknal_dagster.engines.spark import tasks as spark_tasks
from seeknal_dagster.engines.spark.engine import SparkEngine
from seeknal_dagster.engines.spark.tasks import run_in_task
from seeknal_dagster.errors import BuildError, NotOnSpark
from seeknal_dagster.extras import import_extra
from seeknal_dagster.project.settings import Settings
from tests.spark_session import QUICK

pytestmark = pytest.mark.spark


def test_it_runs_in_another_process(spark, tmp_path):
    assert run_in_task(spark, os.getpid, tmp_path) not in (None, os.getpid())


def test_errors_come_back_whole_and_spark_never_sees_them(spark, tmp_path):
    def refuse():
        raise NotOnSpark("a.csv:3: hunter2", sql="SELECT 1") from ValueError("deeper")

    with pytest.raises(NotOnSpark, match=r"^a\.csv:3: hunter2$") as caught:
        run_in_task(spark, refuse, tmp_path)
    assert caught.value.sql == "SELECT 1" and "deeper" in str(caught.value.__cause__)
    with pytest.raises(RuntimeError) as caught:
        run_in_task(spark, lambda: {}["hunter2"], tmp_path)
    assert "KeyError" in str(caught.value.__cause__)
    with pytest.raises(BuildError, match=r"On Spark's worker .*seeknal-dagster\[excel\]"):
        run_in_task(spark, lambda: import_extra("no_such_package", "excel"), tmp_path)

    application = spark.spark.sparkContext
    application._jsc.sc().listenerBus().waitUntilEmpty()
    jobs = sorted(application.statusTracker().getJobIdsForGroup())[-3:]
    assert [application.statusTracker().getJobInfo(id).status for id in jobs] == ["SUCCEEDED"] * 3


def test_a_worker_without_the_package_or_the_files_says_so(spark, tmp_path, monkeypatch):
    with pytest.raises(BuildError, match=f"does not see the driver's files in {tmp_path}"):
        run_in_task(spark, os.getpid, tmp_path, [tmp_path / "absent.csv"])
    # Without `site`, the same Python has PySpark, which Spark puts on its path, and nothing else.
    bare = tmp_path / "python"
    bare.write_text(f'#!/bin/sh\nexec {spark.spark.sparkContext.pythonExec} -S "$@"\n')
    bare.chmod(0o755)
    monkeypatch.setattr(spark.spark.sparkContext, "pythonExec", str(bare))
    with pytest.raises(BuildError, match=r"workers need seeknal-dagster \d.* has none\. Install"):
        run_in_task(spark, os.getpid, tmp_path)


def test_a_second_attempt_waits_for_the_first_and_does_nothing(tmp_path):
    calls, may_end = [], threading.Event()

    def attempt():
        return spark_tasks._once(lambda: (calls.append(1), may_end.wait()), tmp_path, [])

    with ThreadPoolExecutor() as pool:
        first = pool.submit(attempt)
        while not calls:
            time.sleep(0.01)
        second = pool.submit(attempt)
        with pytest.raises(TimeoutError):
            second.result(timeout=0.2)
        may_end.set()
    assert (calls, first.exception()) == ([1], None)
    assert "started before" in str(second.exception())


CRASHING = """
import os, pathlib, sys
from seeknal_dagster.engines.spark.engine import SparkEngine
from seeknal_dagster.engines.spark.tasks import run_in_task
from seeknal_dagster.project.settings import Settings

folder = pathlib.Path(sys.argv[1])

def crash():
    (folder / f"call_{os.getpid()}").touch()
    os._exit(1)

with SparkEngine("test", Settings(spark=%r)).session("crash") as session:
    run_in_task(session, crash, folder)
"""


def test_sparks_own_retries_do_not_repeat_the_work(tmp_path):
    script = CRASHING % (QUICK | {"spark.master": "local[1,3]"})
    done = subprocess.run([sys.executable, "-c", script, tmp_path], capture_output=True, text=True)
    assert "BuildError: Spark lost the task before it had finished" in done.stderr
    assert len(list(tmp_path.glob("call_*"))) == 1


def test_an_interrupt_ends_the_process_that_works(spark, tmp_path):
    engine, alive, begun = SparkEngine("test", Settings()), tmp_path / "alive", tmp_path / "begun"

    def endless():
        with FileLock(alive):
            begun.touch()
            time.sleep(600)

    def build():
        with engine.session("endless") as session:
            run_in_task(session, endless, tmp_path)

    with ThreadPoolExecutor() as pool:
        building = pool.submit(build)
        while not (begun.exists() or building.done()):
            time.sleep(0.05)
        engine.interrupt()
    assert "cancelled" in str(building.exception())
    FileLock(alive).acquire(timeout=60)
