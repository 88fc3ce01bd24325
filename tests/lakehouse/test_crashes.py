"""After `kill -9` in a write, the table holds all of the batch or none, and then holds it once."""

import subprocess
import sys
import time

import pytest

from tests.faults.test_crashes import die
from tests.lakehouse.lakes import Lake, values

pytestmark = pytest.mark.slow

ICEBERG = "pyiceberg.catalog.sql:SqlCatalog.commit_table"


@pytest.mark.parametrize(
    ("format", "call", "when", "is_committed"),
    [
        ("delta", "deltalake:write_deltalake", "after", True),
        ("iceberg", ICEBERG, "before", False),
        ("iceberg", ICEBERG, "after", True),
    ],
)
def test_a_killed_append(project, format, call, when, is_committed):
    lake, both = Lake(project, format), [(1, "a"), (2, "b")]
    lake.send(values("(1, 'a')"))
    project.transform("out", values("(2, 'b')"), materializations=[lake.target()])
    die(project, call, when, 1, "run")
    assert lake.rows() == (both if is_committed else both[:1])
    assert project.run().nodes["transform.out"]["delivered"]
    assert (lake.rows(), lake.commits()) == (both, 2)


def test_an_overwrite_that_is_killed_among_its_data_files(project):
    """deltalake writes and commits in one native call, so the kill comes from outside."""
    lake = Lake(project, "delta")
    lake.send("SELECT -1::BIGINT AS id, -1::BIGINT AS part", partition_by="part")
    rows = "SELECT range AS id, range % 200 AS part FROM range(20000)"
    project.transform("out", rows, materializations=[lake.target(mode="overwrite")])
    with subprocess.Popen(
        [sys.executable, "-m", "seeknal_dagster", "run"], cwd=project.root
    ) as run:
        while not (project.root / "lake/orders/part=0").exists():
            assert run.poll() is None
            time.sleep(0.001)
        run.kill()
    assert len(lake.rows()) in (1, 20000)
    project.run()
    assert (len(lake.rows()), lake.commits()) == (20000, 2)
