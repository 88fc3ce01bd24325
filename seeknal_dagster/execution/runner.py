"""Building one node: read its inputs, run, check, publish, deliver."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from seeknal_dagster.engines.session import SAMPLE_ROWS
from seeknal_dagster.engines.spark.engine import SparkEngine
from seeknal_dagster.errors import BuildError
from seeknal_dagster.execution.delivery import deliver
from seeknal_dagster.execution.engine_choice import build_on_engine
from seeknal_dagster.execution.outcome import FAILURES, Outcome, merged, unchanged
from seeknal_dagster.execution.preconditions import check_can_build, check_partitioning
from seeknal_dagster.execution.publishing import as_build, load_of
from seeknal_dagster.execution.redaction import explain_failure, redact_check
from seeknal_dagster.kinds.context import BuildContext
from seeknal_dagster.planning.planner import REQUESTED, Assessment, Planner
from seeknal_dagster.planning.tasks import Task
from seeknal_dagster.project.partitions import Window
from seeknal_dagster.project.settings import PRODUCTION
from seeknal_dagster.results import Sample
from seeknal_dagster.warehouse.combining import combine
from seeknal_dagster.warehouse.database import WarehouseError
from seeknal_dagster.warehouse.locks import writer_lock
from seeknal_dagster.warehouse.records import Build, Head, Slot, Table
from seeknal_dagster.warehouse.runs import RunLog
from seeknal_dagster.warehouse.tables import scan

if TYPE_CHECKING:
    from seeknal_dagster.engines.duckdb import DuckDBEngine

LOG = logging.getLogger("seeknal_dagster")


class Runner:
    """Executes the nodes of one run, on any number of threads. The caller keeps the order."""

    def __init__(
        self, planner: Planner, *, deliver: bool = True, forced: frozenset[str] = frozenset()
    ) -> None:
        self.planner = planner
        self.bound, self.warehouse, self.state = planner.bound, planner.warehouse, planner.state
        self.outcomes: dict[str, Outcome] = {}
        self._parts: dict[str, dict[str, Outcome]] = {}
        self.spark = SparkEngine(self.bound.project.name, self.bound.project.settings)
        self.was_interrupted = False
        self.take_draft: Callable[[Assessment, BuildContext], Outcome | None] = lambda *_: None
        """Gives what `draft` made earlier, if it still holds."""
        self._deliver, self._forced = deliver, forced
        self._runs = RunLog(self.warehouse)
        self._engine: DuckDBEngine | None = None
        self._engine_lock = threading.Lock()

    @property
    def engine(self) -> DuckDBEngine:
        with self._engine_lock:
            if self._engine is None:  # A run with nothing to do never imports it.
                from seeknal_dagster.engines.duckdb import DuckDBEngine

                settings, scratch = self.bound.project.settings, self.warehouse.scratch_folder
                self._engine = DuckDBEngine(settings.timezone, settings.duckdb, scratch)
            return self._engine

    def preview(self, table: Table, limit: int = SAMPLE_ROWS) -> Sample:
        with self.engine.session() as session:
            sample = session.sample(scan(self.warehouse, table), limit, table.columns)
        return self.bound.redactor.sample(sample)

    def interrupt(self) -> None:
        self.was_interrupted = True
        self.interrupt_queries()

    def interrupt_queries(self) -> None:
        if self._engine:
            self._engine.interrupt()
        self.spark.interrupt()

    def close(self) -> None:
        if self._engine:
            self._engine.close()
        self.spark.close()

    def execute(
        self,
        node_id: str,
        *,
        force: bool = False,
        reset: bool = False,
        log: logging.Logger = LOG,
        within: Window | None = None,
    ) -> Outcome:
        """Bring a node up to date. The working folder must be the project's.

        `within` narrows a partitioned node to the partitions in that time.
        """
        started = time.perf_counter()
        task = self.bound.tasks[node_id]
        parts = {
            part: self._execute_part(part, force, reset, log)
            for part in self.bound.parts(node_id, within)
        }
        if task.spec.partitions:
            self._forget_outside_partitions(task, reset)
        stored = {} if task in parts else self._stored(node_id)
        self._parts[node_id] = stored | {p.slot.partition: each for p, each in parts.items()}
        outcome = parts[task] if task in parts else merged(task, parts, self._whole(node_id))
        if self._deliver and outcome.succeeded:
            outcome = self._delivered(task, outcome, force, log)
        if not outcome.succeeded:
            self._note(task, outcome, log)
        self.outcomes[node_id] = replace(outcome, seconds=time.perf_counter() - started)
        return self.outcomes[node_id]

    def _execute_part(self, task: Task, force: bool, reset: bool, log: logging.Logger) -> Outcome:
        """An unpartitioned node, or one partition."""
        inputs, obstacles = self._inputs(task)
        if obstacles:
            return Outcome(task.node.id, "blocked", error=" ".join(obstacles), is_final=True)
        states = {id: build.as_input for id, build in inputs.items()}
        tables = {id: table for build in inputs.values() for id, table in build.tables.items()}
        seen = self.planner.observe(task)
        assessment = (
            Assessment(seen, None, []) if force else self.planner.assess(task, seen, states)
        )
        if assessment.head and not (assessment.reasons or assessment.needs_pointer):
            return replace(unchanged(assessment.head.build), input_tables=tables)

        context = None
        try:
            with self._writing(task.slot) as resources:
                # Another run may have built it while this one waited for the lock.
                seen = self.planner.observe(task) if seen.files_have_moved() else seen
                assessment = self.planner.assess(task, seen, states)
                if assessment.head is None and not reset:
                    check_partitioning(task, self.state)
                context = self._context(task, inputs, log, resources)
                context.load = load_of(task, seen, inputs)
                context.previous = None if reset or not assessment.head else assessment.head.build
                outcome = self._bring_up_to_date(task, assessment, context, force)
        except FAILURES as error:
            message, sql = explain_failure(error, context, self.bound)
            reasons = tuple(assessment.reasons)
            outcome = Outcome(task.node.id, "failed", reasons=reasons, error=message, sql=sql)
        if not outcome.succeeded:
            self._note(task, outcome, log, is_build=True)
        return replace(outcome, input_tables=tables)

    @contextmanager
    def _writing(self, slot: Slot) -> Iterator[ExitStack]:
        with writer_lock(self.warehouse, self.state.environment, slot), ExitStack() as resources:
            yield resources

    def _stored(self, node_id: str) -> dict[str, Outcome]:
        return {part.partition: unchanged(part) for part in self.state.visible_parts(node_id)}

    def _whole(self, node_id: str) -> Build | None:
        parts = self._parts[node_id]
        return combine([build for label in sorted(parts) if (build := parts[label].build)])

    def _inputs(self, task: Task) -> tuple[dict[str, Build], list[str]]:
        """The builds that a task reads, as this run left them, and why any cannot be read."""
        inputs, obstacles = {}, []
        for id in task.node.upstream:
            ran = id in self._parts
            parts = self.bound.parts_read(task, id, self._parts[id] if ran else self._stored(id))
            build = combine([part.build for part in parts if part.build])
            is_gate = not ran and self.bound.tasks[id].spec.is_gate
            if stopped := next((part for part in parts if not part.succeeded), None):
                obstacles.append(
                    f"{id} {'failed' if stopped.status == 'failed' else 'is blocked'}."
                )
            elif is_gate and (error := self.state.failure(Slot(id))):
                obstacles.append(f"{id} failed when it last ran: {error}")
            elif build is None or not (ran or self.warehouse.has_files(build)):
                obstacles.append(f"{id} has not been built. Build it first.")
            else:
                inputs[id] = build
        return inputs, obstacles

    def _forget_outside_partitions(self, task: Task, reset: bool) -> None:
        for slot, head in self.state.heads(task.node.id).items():
            is_outside = not self.bound.reads(task, task.node.id, slot.partition)
            if is_outside and (reset or not head.build.keeps_history):
                with self._writing(slot):
                    self.state.forget(slot)

    def _delivered(self, task: Task, outcome: Outcome, force: bool, log: logging.Logger) -> Outcome:
        build = outcome.build
        # A table's target may append, so only a node that exists to deliver does so again.
        repeat = force and build is not None and not build.tables
        if build is None or not (repeat or self.planner.pending_targets(task, build)):
            return outcome
        with self._writing(Slot(task.node.id)) as resources:
            context = self._context(task, self._inputs(task)[0], log, resources)
            return deliver(self.planner, task, context, outcome, repeat=repeat)

    def context_for(self, task: Task, resources: ExitStack) -> BuildContext:
        """What a build of the task would be given, for one that is not to be published."""
        inputs, obstacles = self._inputs(task)
        if obstacles:
            raise BuildError(" ".join(obstacles))
        return self._context(task, inputs, LOG, resources)

    def _context(
        self, task: Task, inputs: Mapping[str, Build], log: logging.Logger, resources: ExitStack
    ) -> BuildContext:
        return BuildContext(
            node=task.node,
            project=self.bound.project,
            run=task.run,
            environment=self.state.environment,
            dialect=task.dialect,
            inputs=inputs,
            window=task.window,
            log=log,
            warehouse=self.warehouse,
            engine=self.engine,
            spark_engine=self.spark,
            resources=resources,
            specs=self.bound.specs,
            redact=self.bound.redactor.text,
        )

    def _bring_up_to_date(
        self, task: Task, assessment: Assessment, context: BuildContext, force: bool
    ) -> Outcome:
        head = assessment.head
        if head and not (force or assessment.reasons):
            if assessment.needs_pointer:
                self.state.publish(head)
            return unchanged(head.build)

        kept = []
        try:
            check_can_build(task, context)
            outcome = self.take_draft(assessment, context) or self.draft(task, assessment, context)
            if build := outcome.build:
                kept = build.files  # From here on, only the state knows whether they are in use.
                with self.state.database.transaction():
                    self.state.publish(Head(build, forked_from=head.forked_from if head else None))
                    self._runs.note(task.run.run_id, task.node.id, "built")
            return outcome
        finally:
            for file in set(context.new_files).difference(kept):
                self.warehouse.path(file).unlink(missing_ok=True)

    def draft(self, task: Task, assessment: Assessment, context: BuildContext) -> Outcome:
        """Compute and check a node. Its build, if any, is on disk and has only to be published."""
        node_id, started = task.node.id, time.perf_counter()
        reasons = tuple(assessment.reasons or [REQUESTED])
        output = build_on_engine(task.spec, context)
        checks = tuple(redact_check(check, self.bound.redactor) for check in output.checks)
        if failed := [check.message for check in checks if check.verdict == "fail"]:
            error = "\n".join(failed)
            return Outcome(
                node_id, "failed", reasons=reasons, checks=checks, error=error, is_final=True
            )
        output, matters = replace(output, checks=checks), self._sameness_matters(node_id)
        build = as_build(task, assessment, context, output, self.bound, needs_comparing=matters)
        build = replace(build, seconds=time.perf_counter() - started)
        self.warehouse.make_durable([f for f in context.new_files if f in build.files])
        return Outcome(node_id, "built", build, reasons, checks=checks)

    def _sameness_matters(self, node_id: str) -> bool:
        """Whether unchanged data could spare a build, or stop a load or delivery from repeating."""
        family = [node_id, *self.bound.project.graph.children[node_id]]
        specs = [self.bound.tasks[id].spec for id in family]
        return not self._forced.issuperset(family) or any(
            spec.keeps_history or spec.partitions or spec.targets(PRODUCTION) for spec in specs
        )

    def _note(
        self, task: Task, outcome: Outcome, log: logging.Logger, *, is_build: bool = False
    ) -> None:
        """After a failed delivery the build stands, so only the run remembers that."""
        try:
            if is_build:
                self.state.record_failure(task.slot, outcome.error or "")
            else:
                self._runs.note(self.bound.run.run_id, task.node.id, outcome.status)
        except WarehouseError as error:  # On a full disk, the first error is the one to report.
            log.warning(f"The failure of {task.node.id} could not be recorded. {error}")
