"""Timing whole processes, in turns."""

import os
import shutil
import subprocess
import tempfile
import time
from collections import defaultdict
from statistics import median
from textwrap import dedent
from typing import NamedTuple

from benchmarks.peers import OURS, WORK

_NO_TELEMETRY = {
    "DAGSTER_DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
    "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
    "SQLMESH__DISABLE_ANONYMIZED_ANALYTICS": "true",
    "RUNTIME__DLTHUB_TELEMETRY": "false",
}


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float = 0
    peak_megabytes: float = 0


class Row(NamedTuple):
    work: str
    beside: str
    ours: Cost
    theirs: Cost
    goal: float
    """How many times faster we mean to be. Below 1 it is an allowance."""

    @property
    def ratio(self):
        return self.theirs.seconds / self.ours.seconds


def run(folder, *command, **variables):
    """Run a command to its end, with its children's CPU time and memory counted."""
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    path = os.pathsep.join(map(str, (os.path.dirname(command[0]), OURS, environment["PATH"])))  # noqa: PTH120
    environment |= _NO_TELEMETRY | {"PATH": path} | {k: str(v) for k, v in variables.items()}
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), cwd=folder, env=environment, stdout=output, stderr=output
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = status
        if status:
            output.seek(0)
            raise SystemExit(f"{command} failed in {folder}:\n{output.read().decode()[-3000:]}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


class Tally:
    """Costs by contestant and scenario."""

    def __init__(self):
        self._costs = defaultdict(list)

    def add(self, key, cost):
        self._costs[key].append(cost)

    def __getitem__(self, key):
        return Cost(*map(median, zip(*self._costs[key], strict=True)))


def require_equal(results):
    if len(set(map(repr, results.values()))) != 1:
        raise SystemExit(f"The results differ: {results}")


def fresh_folder(*parts):
    folder = WORK.joinpath(*parts)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(dedent(text))
