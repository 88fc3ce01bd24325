"""Moving pointers while a build is in flight."""

import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

# It says that it has begun, and then waits for as long as the file `hold` exists.
SLOW = """
import time
from pathlib import Path

def same(n):
    Path("begun").touch()
    while Path("hold").exists():
        time.sleep(0.02)
    return n
"""


def start(project, *arguments):
    command = [sys.executable, "-m", "seeknal_dagster", *arguments]
    return subprocess.Popen(command, cwd=project.root, stderr=subprocess.PIPE, text=True)


@pytest.fixture
def loaded(project):
    project.write("slow.py", SLOW)
    step = {"udf": {"function": "slow:same", "inputs": ["n"], "as": "n", "returns": "bigint"}}
    project.node("transform.log", ["source.day"], steps=[step], write={"mode": "append"})
    project.source("day", "n\n1\n")
    project.run()
    return project


@contextmanager
def in_flight(project, day, *arguments):
    project.source("day", f"n\n{day}\n")
    (project.root / "begun").unlink()
    hold = project.write("hold", "")
    run = start(project, "run", *arguments)
    try:
        while not (project.root / "begun").exists():
            assert run.poll() is None
            time.sleep(0.02)
        yield
    finally:
        hold.unlink()
        assert run.wait() == 0


def waiting(project, *arguments):
    process = start(project, *arguments)
    assert process.stderr.readline() == "Waiting for a build that is in flight.\n"
    return process


def test_promote_waits_for_productions_load_and_then_keeps_it(loaded):
    loaded.source("day", "n\n2\n")
    loaded.run("--env", "dev")
    with in_flight(loaded, 3):
        promote = waiting(loaded, "promote", "dev")
    assert "has moved on" in promote.communicate()[1]
    assert loaded.rows("transform.log") == [(1,), (3,)]
    assert loaded.rows("transform.log", "--env", "dev") == [(1,), (2,)]


def test_a_dropped_node_is_not_brought_back_by_its_last_load(loaded):
    with in_flight(loaded, 2):
        (loaded.root / "seeknal/transform.log.yml").unlink()
        drop = waiting(loaded, "gc", "--drop", "transform.log")
    assert drop.wait() == 0
    assert "No built table" in loaded.cli("query", "FROM transform.log", code=2).err


def test_a_dropped_environment_leaves_no_pointer_behind(loaded):
    files = loaded.data_files()
    with in_flight(loaded, 2, "--env", "dev"):
        drop = waiting(loaded, "gc", "--drop-env", "dev")
    error = drop.communicate()[1]
    if drop.returncode:  # Its last build was published, but the run had yet to end.
        assert "A run is building 'dev'" in error
        loaded.cli("gc", "--drop-env", "dev")
    loaded.cli("gc")
    assert loaded.data_files() == files
