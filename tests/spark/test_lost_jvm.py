"""Whenever Spark's JVM goes, its nodes fail with the reason, and the run still reports."""

import itertools
import subprocess
import sys
import threading
from contextlib import contextmanager
from unittest.mock import patch

import pytest
from py4j import protocol
from py4j.java_gateway import GatewayClient

from tests.projects import CHECKOUT, Result
from tests.spark.support import configure, run_apart

pytestmark = pytest.mark.spark

STOPPED = "Spark has stopped"
MOMENTS = 25


def unanswered():
    return protocol.ERROR


def refused():
    raise ConnectionRefusedError


@contextmanager
def losing_the_jvm(after, how):
    """From a call on, Py4J meets what it does when the JVM has died. Yields the count of calls."""
    send, calls, lock = GatewayClient.send_command, itertools.count(), threading.Lock()

    def send_until_lost(client, command, *arguments, **options):
        if not command.startswith(protocol.MEMORY_COMMAND_NAME):  # Sent at any time.
            with lock:
                is_lost = next(calls) >= after
            if is_lost:
                return how()
        return send(client, command, *arguments, **options)

    with patch.object(GatewayClient, "send_command", send_until_lost):
        yield calls


@pytest.mark.parametrize("how", [unanswered, refused])
def test_at_any_moment_of_a_build(shop, how):
    shop.source("people", "id,city\n1,Oslo\n2,Rome\n")
    shop.transform("t", "SELECT upper(city) AS city FROM input_0", "source.people")
    shop.run()
    with losing_the_jvm(float("inf"), how) as calls:
        shop.run("--full")
    total, statuses = next(calls), set()
    for after in [*range(0, total, total // MOMENTS), total - 1]:
        with losing_the_jvm(after, how):
            result = shop.run("--full", code=None)
        for node in result.nodes.values():
            statuses.add(node["status"])
            assert node["status"] != "failed" or STOPPED in node["error"], after
        assert result.code == bool(result.with_status("failed"))
    assert statuses == {"built", "failed", "blocked"}
    assert not result.with_status("failed")  # The last call only tidies up.
    assert shop.rows("transform.t") == [("OSLO",), ("ROME",)]


def test_the_error_that_came_before_is_kept(shop):
    shop.transform("t", "SELECT raise_error('the last words') AS n", dialect="spark")
    with patch("seeknal_dagster.engines.spark.session._has_stopped", return_value=True):
        error = shop.run(code=1).nodes["transform.t"]["error"]
    assert error.count(STOPPED) == 1 and "the last words" in error


def test_while_spark_is_being_stopped(project):
    configure(project)
    project.transform("t", "SELECT 1 AS n", dialect="spark")
    script = f"""
from pyspark.sql import SparkSession
from seeknal_dagster.cli.app import main
from {__name__} import losing_the_jvm, unanswered

SparkSession.stop = losing_the_jvm(0, unanswered)(SparkSession.stop)
main(["run", "--format", "json", "--path", {str(project.root)!r}])
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=CHECKOUT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert Result(0, done.stdout, done.stderr).built == {"transform.t"}


def test_when_a_query_ends_it(project):
    configure(project)
    project.transform("t", "SELECT java_method('java.lang.System', 'exit', 1) x", dialect="spark")
    assert STOPPED in run_apart(project, code=1).nodes["transform.t"]["error"]
