"""What the tests of the Spark engine share."""

import json
import subprocess
import sys

import yaml

from tests.projects import Result
from tests.spark_session import QUICK


def engines(result):
    return {id: node.get("metrics", {}).get("engine") for id, node in result.nodes.items()}


def configure(project, spark=None, **settings):
    document = {"engine": "spark", "spark": {**QUICK, **(spark or {})}, **settings}
    project.write("seeknal.yml", yaml.safe_dump(document))


def run_apart(project, *arguments, code=0, env=None):
    """A run in a process, and so a JVM, of its own."""
    command = [sys.executable, "-m", "seeknal_dagster", "run", "--format", "json", *arguments]
    done = subprocess.run(command, cwd=project.root, env=env, capture_output=True, text=True)
    assert done.returncode == code, done.stdout + done.stderr
    assert done.stdout, done.stderr
    json.loads(done.stdout)
    return Result(done.returncode, done.stdout, done.stderr)


def described(project, table_id):
    return dict(project.rows(f"SELECT column_name, column_type FROM (DESCRIBE {table_id})"))


def as_text(project, table_id):
    return project.rows(f"SELECT CAST(COLUMNS(*) AS VARCHAR) FROM {table_id}")
