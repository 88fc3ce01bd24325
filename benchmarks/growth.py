"""Whether ten times the nodes cost about ten times as much."""

from dataclasses import replace

import dagster as dg

from benchmarks.contestants import OursInDagster
from benchmarks.graphs import Graph
from benchmarks.peers import OURS
from benchmarks.pipelines import prepare
from benchmarks.timing import Row, Tally, run, stopwatch
from seeknal_dagster import build_change_sensor


def idle_ticks(folder):
    """Ticks share a process, as they do in Dagster. The first reports the builds."""
    sensor, instance, cursor = build_change_sensor(folder), dg.DagsterInstance.ephemeral(), None
    while True:
        context, elapsed = dg.build_sensor_context(instance, cursor), stopwatch()
        result = sensor(context)
        assert not result.run_requests
        if cursor:
            yield elapsed()
        cursor = context.cursor


def growth(repeats):
    small, tally = Graph("1,000", width=100, layers=10, rows=10), Tally()
    for graph in (small, replace(small, name="10,000", width=1000)):
        [project] = prepare(graph, [OursInDagster]).values()
        command = project.folder, OURS / "seeknal-dagster"
        run(*command, "run")
        ticks = idle_ticks(project.folder)
        for _ in range(repeats):
            tally.add((graph.name, "parse"), run(*command, "parse"))
            tally.add((graph.name, "plan"), run(*command, "plan"))
            tally.add((graph.name, "definitions"), project.load())
            tally.add((graph.name, "idle sensor tick"), next(ticks))
    for work in ("parse", "plan", "definitions", "idle sensor tick"):
        large = tally["10,000", work]
        yield Row(f"10,000 nodes, {work}", "1,000 nodes", large, tally["1,000", work], 1 / 12)
