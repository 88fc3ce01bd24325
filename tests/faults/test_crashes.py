"""After `kill -9` at any stage, the last good data is readable and the next run finishes."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

DIE = Path(__file__).with_name("die.py")
OURS = "seeknal_dagster"


def die(project, target, when, nth, *arguments):
    command = [sys.executable, DIE, target, when, str(nth), *arguments]
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
    assert done.returncode == -signal.SIGKILL, done.stderr


@pytest.mark.parametrize(
    ("target", "when", "nth"),
    [
        *[
            (f"{OURS}.warehouse.warehouse:Warehouse.make_durable", "before", n)
            for n in (1, 2, 3, 4)
        ],
        *[(f"{OURS}.warehouse.state:State.publish", "after", n) for n in (2, 3, 4)],
        *[(f"{OURS}.execution.runner:Runner.execute", "after", n) for n in (2, 3, 4)],
        (f"{OURS}.atomic:sync", "before", 1),
        (f"{OURS}.warehouse.state:State.begin_delivery", "after", 1),
        (f"{OURS}.warehouse.runs:RunLog.finish", "before", 1),
    ],
)
def test_a_killed_run(ledger, project, target, when, nth):
    ledger.load(2)
    die(project, target, when, nth, "run", "--workers", "1")
    ledger.assert_each_is_at_day_1_or_2()
    assert project.cli("history", "--format", "json").json["runs"][0]["status"] == "interrupted"
    ledger.assert_the_next_run_finishes()


def test_a_killed_promote_moves_nothing(ledger, project):
    ledger.load(2)
    project.run("--env", "dev")
    die(project, f"{OURS}.warehouse.state:State.publish", "after", 3, "promote", "dev")
    assert ledger.days() == ledger.after(1)
    project.cli("promote", "dev")
    assert ledger.days() == ledger.after(2) | {"out": [1]}
    ledger.assert_the_next_run_finishes()


@pytest.mark.parametrize(
    ("target", "nth"), [(f"{OURS}.warehouse.garbage:live_leases", 1), ("pathlib:Path.unlink", 1)]
)
def test_a_killed_gc(ledger, project, target, nth):
    ledger.load(2)
    die(project, f"{OURS}.warehouse.runs:RunLog.finish", "after", 1, "run")
    die(project, target, "after", nth, "gc")
    assert ledger.days() == ledger.after(2)
    ledger.assert_the_next_run_finishes()
