"""Computing small queries before their turn, while a caller that goes node by node is busy.

Dagster spends longer recording a small node than DuckDB spends building it, and DuckDB needs no
interpreter lock. Nothing is published early: a node takes its draft when its turn comes, if its
inputs and its last build are still those that the draft saw. A draft that fails is dropped, for the
build to report.
"""

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass

from seeknal_dagster.execution.outcome import FAILURES, Outcome
from seeknal_dagster.execution.runner import Runner
from seeknal_dagster.execution.scheduler import stop
from seeknal_dagster.kinds.context import BuildContext
from seeknal_dagster.kinds.sql.scripts import is_script
from seeknal_dagster.planning.planner import Assessment
from seeknal_dagster.planning.selection import Scope
from seeknal_dagster.planning.sql_watch import may_read_outside
from seeknal_dagster.planning.tasks import Task
from seeknal_dagster.results import Sample
from seeknal_dagster.warehouse.records import Table

MOST_INPUT_ROWS = 100_000
"""A larger query uses every core by itself, and should be seen running under its own name."""

# A draft mostly waits for the interpreter lock or the disk, so one thread would fall behind.
_THREADS = 3


@dataclass(frozen=True)
class _Draft:
    assessment: Assessment
    context: BuildContext
    outcome: Outcome


class Lookahead:
    def __init__(self, runner: Runner, scope: Scope) -> None:
        self._runner, self._scope = runner, scope
        self._threads = ThreadPoolExecutor(_THREADS)
        self._drafts: dict[str, Future[_Draft | None]] = {}
        self._previews: dict[tuple[str, ...], Sample] = {}
        runner.take_draft = self._take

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
                self._drafts[child] = self._threads.submit(self._draft, task)

    def has_drafted(self, node_id: str) -> bool:
        """Whether all that the node has left to do is to publish."""
        future, runner = self._drafts.get(node_id), self._runner
        targets = runner.bound.tasks[node_id].spec.targets(runner.state.environment)
        return bool(future and future.done() and future.result() and not targets)

    def preview(self, table: Table) -> Sample:
        return self._previews.pop(table.files, None) or self._runner.preview(table)

    def close(self) -> None:
        """The files of drafts that nobody took go with the run's other garbage."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        stop(self._runner.interrupt_queries, self._drafts.values())

    def _depends_only_on_inputs(self, task: Task) -> bool:
        spec, query = task.spec, task.spec.plain_query
        if query is None or spec.partitions or task.unset_variables:
            return False
        is_duckdb = task.dialect == spec.engine_in(self._runner.bound.project) == "duckdb"
        return is_duckdb and not (is_script(query, "duckdb") or may_read_outside(query))

    def _draft(self, task: Task) -> _Draft | None:
        runner, planner = self._runner, self._runner.planner
        with suppress(*FAILURES), ExitStack() as resources:
            context = runner.context_for(task, resources)
            if sum(table.rows for table in context.tables.values()) > MOST_INPUT_ROWS:
                return None
            inputs = {id: build.as_input for id, build in context.inputs.items()}
            assessment = planner.assess(task, planner.observe(task), inputs)
            is_due = assessment.reasons or task.node.id in self._scope.forced
            if is_due and (outcome := runner.draft(task, assessment, context)).build:
                if table := outcome.build.table:
                    self._previews[table.files] = runner.preview(table)
                return _Draft(assessment, context, outcome)
        return None

    def _take(self, assessment: Assessment, context: BuildContext) -> Outcome | None:
        future = self._drafts.get(context.node.id)
        draft = future.result() if future and not future.cancel() else None
        self._drafts.pop(context.node.id, None)
        if draft is None or (draft.assessment, draft.context.inputs) != (
            assessment,
            context.inputs,
        ):
            return None
        context.new_files = draft.context.new_files
        return draft.outcome
