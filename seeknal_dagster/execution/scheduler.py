"""Running a graph without Dagster, with independent nodes side by side."""

import logging
import os
import queue
import threading
import time
from collections.abc import Callable, Collection
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import chdir
from graphlib import TopologicalSorter
from typing import Any

from seeknal_dagster.execution.outcome import Outcome
from seeknal_dagster.execution.runner import LOG, Runner
from seeknal_dagster.planning.selection import Scope

FIRST_RETRY_SECONDS = 1.0
LONGEST_RETRY_SECONDS = 60.0

_MOST_WORKERS = 8
_STOPPING_SECONDS = 10


def retry_delay(failures: int) -> float:
    return float(min(FIRST_RETRY_SECONDS * 2 ** min(failures - 1, 16), LONGEST_RETRY_SECONDS))


def interruptibly(runner: Runner, work: Callable[[], Outcome]) -> Outcome:
    """Work on another thread, since DuckDB does not stop its query when a signal arrives here."""
    future: Future[Outcome] = Future()

    def complete() -> None:
        try:
            future.set_result(work())
        except BaseException as error:  # noqa: BLE001  It is raised again by `result`.
            future.set_exception(error)

    threading.Thread(target=complete, daemon=True).start()
    try:
        return future.result()
    finally:
        stop(runner.interrupt, [future])


def stop(interrupt: Callable[[], None], futures: Collection[Future[Any]]) -> None:
    """A node may be between two queries, so one interruption is not enough."""
    deadline = time.monotonic() + _STOPPING_SECONDS
    while not all(future.done() for future in futures) and time.monotonic() < deadline:
        interrupt()
        wait(futures, timeout=0.05)


def run_graph(
    runner: Runner,
    scope: Scope,
    report: Callable[[Outcome], None] = lambda outcome: None,
    workers: int | None = None,
    log: logging.Logger = LOG,
) -> dict[str, Outcome]:
    """Execute every node in scope after its parents. `report` is called on this thread."""
    project = runner.bound.project
    order = [id for id in project.graph.order if id in scope.nodes]
    parents = project.graph.parents
    sorter = TopologicalSorter({id: scope.nodes.intersection(parents[id]) for id in order})
    sorter.prepare()
    started: list[Future[Outcome]] = []
    finished: queue.SimpleQueue[Future[Outcome]] = queue.SimpleQueue()

    def execute(node_id: str) -> Outcome:
        force, reset = node_id in scope.forced, node_id in scope.reset
        outcome = runner.execute(node_id, force=force, reset=reset, log=log)
        for failures in range(1, runner.bound.tasks[node_id].spec.retries + 1):
            if outcome.succeeded or outcome.is_final:
                break
            log.warning(f"{node_id} failed, and will be tried again: {outcome.error}")
            time.sleep(retry_delay(failures))
            is_built = outcome.build is not None
            outcome = runner.execute(node_id, force=force and not is_built, reset=reset, log=log)
        return outcome

    workers = workers or min(os.process_cpu_count() or 1, _MOST_WORKERS)
    with chdir(project.root), ThreadPoolExecutor(workers) as pool:
        try:
            while sorter.is_active():
                for node_id in sorter.get_ready():
                    started.append(pool.submit(execute, node_id))
                    started[-1].add_done_callback(finished.put)
                outcome = finished.get().result()
                report(outcome)
                sorter.done(outcome.node_id)
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            stop(runner.interrupt, started)
            raise
    return {id: runner.outcomes[id] for id in order}
