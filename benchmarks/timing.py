"""Timing whole processes, in turns."""

import os
import shutil
import subprocess
import sys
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
# A process inherits its parent's peak memory, so a small one stands in between.
_LAUNCHER = """
import os, sys, time
started = time.perf_counter()
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, 2, 1)])
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(bool(status))
"""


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


class Sizes(NamedTuple):
    """Work that has no peer, on a small input and a large one."""

    work: str
    small: Cost
    large: Cost


def stopwatch():
    """A function that gives what this process has spent since now."""
    started, cpu = time.perf_counter(), time.process_time()
    return lambda: Cost(time.perf_counter() - started, time.process_time() - cpu)


def run(folder, *command, **variables):
    """Run a command to its end, with its children's CPU time and memory counted."""
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    path = os.pathsep.join(map(str, (os.path.dirname(command[0]), OURS, environment["PATH"])))  # noqa: PTH120
    environment |= _NO_TELEMETRY | {"PATH": path} | {k: str(v) for k, v in variables.items()}
    launcher = [sys.executable, "-IS", "-c", _LAUNCHER, *map(str, command)]
    done = subprocess.run(launcher, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{command} failed in {folder}:\n{done.stderr[-3000:]}")
    return Cost(*map(float, done.stdout.split()))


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
