"""Computing small queries before their turn, while a caller that goes node by node is busy.

Dagster spends longer recording a small node than DuckDB spends building it, and DuckDB needs no
interpreter lock. Nothing is published early: a node takes its draft when its turn comes, if its
inputs are still those that the draft read. A draft that fails is dropped, for the build to report.
"""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass

from seeknal_dagster.execution.engine_choice import build_on_engine
from seeknal_dagster.execution.outcome import FAILURES
from seeknal_dagster.execution.runner import Runner
from seeknal_dagster.execution.scheduler import stop
from seeknal_dagster.kinds.context import BuildContext
from seeknal_dagster.kinds.spec import NodeSpec, Output
from seeknal_dagster.kinds.sql.scripts import is_script
from seeknal_dagster.planning.selection import Scope
from seeknal_dagster.planning.sql_watch import may_read_outside
from seeknal_dagster.planning.tasks import Task
from seeknal_dagster.results import Sample
from seeknal_dagster.warehouse.records import Table

MOST_INPUT_ROWS = 100_000
"""A larger query uses every core by itself, and should be seen running under its own name."""


@dataclass(frozen=True)
class _Draft:
    context: BuildContext
    output: Output
    seconds: float


class Lookahead:
    def __init__(self, runner: Runner, scope: Scope) -> None:
        self._runner, self._scope = runner, scope
        self._thread = ThreadPoolExecutor(1)
        self._drafts: dict[str, Future[_Draft | None]] = {}
        self._previews: dict[tuple[str, ...], Sample] = {}
        runner.compute = self._compute

    def after(self, node_id: str) -> None:
        """Start on the nodes that waited only for this one."""
        graph, outcomes = self._runner.bound.project.graph, self._runner.outcomes
        if len(outcomes) < 2:  # With a process for each node, no draft would ever be taken.
            return
        for child in self._scope.nodes.intersection(graph.children[node_id]):
            parents = self._scope.nodes.intersection(graph.parents[child])
            is_ready = all(id in outcomes and outcomes[id].succeeded for id in parents)
            task = self._runner.bound.tasks[child]
            if is_ready and child not in self._drafts and self._depends_only_on_inputs(task):
                self._drafts[child] = self._thread.submit(self._draft, task)

    def has_drafted(self, node_id: str) -> bool:
        """Whether all that the node has left to do is to publish."""
        future, runner = self._drafts.get(node_id), self._runner
        targets = runner.bound.tasks[node_id].spec.targets(runner.state.environment)
        return bool(future and future.done() and future.result() and not targets)

    def preview(self, table: Table) -> Sample:
        return self._previews.pop(table.files, None) or self._runner.preview(table)

    def close(self) -> None:
        """The files of drafts that nobody took go with the run's other garbage."""
        self._thread.shutdown(wait=False, cancel_futures=True)
        stop(self._runner.interrupt_queries, self._drafts.values())

    def _depends_only_on_inputs(self, task: Task) -> bool:
        spec, query = task.spec, task.spec.plain_query
        if query is None or spec.partitions or task.unset_variables:
            return False
        is_duckdb = task.dialect == spec.engine_in(self._runner.bound.project) == "duckdb"
        return is_duckdb and not (is_script(query, "duckdb") or may_read_outside(query))

    def _draft(self, task: Task) -> _Draft | None:
        runner, planner, started = self._runner, self._runner.planner, time.perf_counter()
        with suppress(*FAILURES), ExitStack() as resources:
            context = runner.context_for(task, resources)
            inputs = {id: build.as_input for id, build in context.inputs.items()}
            is_small = sum(table.rows for table in context.tables.values()) <= MOST_INPUT_ROWS
            if is_small and (
                task.node.id in self._scope.forced
                or planner.assess(task, planner.observe(task), inputs).reasons
            ):
                output = build_on_engine(task.spec, context)
                runner.warehouse.make_durable(context.new_files)
                seconds = time.perf_counter() - started
                for table in output.tables.values():
                    self._previews[table.files] = runner.preview(table)
                return _Draft(context, output, seconds)
        return None

    def _compute(self, spec: NodeSpec, context: BuildContext) -> Output:
        future = self._drafts.get(context.node.id)
        draft = future.result() if future and not future.cancel() else None
        self._drafts.pop(context.node.id, None)
        if draft is None or draft.context.inputs != context.inputs:
            return build_on_engine(spec, context)
        context.sql, context.new_files = draft.context.sql, draft.context.new_files
        context.started = time.perf_counter() - draft.seconds
        return draft.output
