"""Two Dagster runs, the command line and a reader, all at once."""

import os
import subprocess
import sys

import pytest

from seeknal_dagster import SeeknalResource

DEFINITIONS = """
import dagster as dg
from seeknal_dagster import SeeknalResource, load_seeknal_assets

defs = dg.Definitions(
    assets=load_seeknal_assets("."),
    resources={{"seeknal": SeeknalResource(".")}},
    jobs=[dg.define_asset_job("everything", executor_def=dg.{executor}_executor)],
)
"""


@pytest.mark.slow
@pytest.mark.parametrize("executor", ["in_process", "multiprocess"])
def test_every_load_arrives_once_and_no_read_fails(project, tmp_path, executor):
    project.source("base", "id\n1\n")
    sql = "SELECT id, '{{ who }}' AS who FROM input_0"
    keys = {"params": {"who": "first"}}
    project.transform("wide", "SELECT '{{ who }}' AS who, i FROM range(300_000) t(i)", **keys)
    project.transform("log", sql, "source.base", write={"mode": "append"}, **keys)
    project.transform(
        "versions", sql, "source.base", steps=[{"scd": {"type": 2, "keys": ["id"]}}], **keys
    )
    project.write("definitions.py", DEFINITIONS.format(executor=executor))
    project.run()

    commands = [["seeknal_dagster", "run", "--full", "--param", "who=cli"]]
    for who in ("one", "two"):
        project.write(
            f"{who}.yaml", f"resources: {{seeknal: {{config: {{params: {{who: {who}}}}}}}}}"
        )
        commands.append(
            [
                "dagster",
                "job",
                "execute",
                "-f",
                "definitions.py",
                "-j",
                "everything",
                "-c",
                f"{who}.yaml",
            ]
        )
    runs = []
    for at, command in enumerate(commands):
        (home := tmp_path / f"home{at}").mkdir()
        variables = os.environ | {"DAGSTER_HOME": str(home)}
        runs.append(
            subprocess.Popen([sys.executable, "-m", *command], cwd=project.root, env=variables)
        )

    while any(run.poll() is None for run in runs):
        with SeeknalResource(project.root).get_connection() as reader:
            assert reader.sql(
                "SELECT count(*), count(DISTINCT who) FROM transform.wide"
            ).fetchall() == [(300_000, 1)]
            assert reader.sql(
                "SELECT count(*) FROM transform.versions WHERE is_current"
            ).fetchall() == [(1,)]
    assert [run.returncode for run in runs] == [0, 0, 0]
    for table in ("log", "versions"):
        assert project.rows(f"SELECT who FROM transform.{table} ORDER BY 1") == [
            ("cli",),
            ("first",),
            ("one",),
            ("two",),
        ]
    assert project.rows("FROM transform.versions WHERE end_date < start_date") == []


def test_first_runs_at_once_share_one_new_warehouse(project):
    project.transform("t", "SELECT 1")
    command = [sys.executable, "-m", "seeknal_dagster", "run"]
    runs = [
        subprocess.Popen(command, cwd=project.root, stdout=subprocess.PIPE, text=True)
        for _ in range(4)
    ]
    assert sorted("1 built" in run.communicate()[0] for run in runs) == [False, False, False, True]
    assert [run.returncode for run in runs] == [0] * 4
