"""Building one node: read its inputs, run, check, publish, deliver."""

import logging
import os
import threading
import time
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from seeknal_dagster.digests import digest
from seeknal_dagster.engines.session import SAMPLE_ROWS
from seeknal_dagster.errors import BuildError
from seeknal_dagster.execution.outcome import Outcome
from seeknal_dagster.execution.redaction import explain_failure, redact_check, redact_values
from seeknal_dagster.kinds.context import BuildContext, Load
from seeknal_dagster.kinds.spec import Output
from seeknal_dagster.planning.fingerprints import THE_DATE
from seeknal_dagster.planning.planner import REQUESTED, Assessment, Planner, target_key
from seeknal_dagster.planning.tasks import Task
from seeknal_dagster.project.secrets import is_secret_name
from seeknal_dagster.results import Sample
from seeknal_dagster.warehouse.database import WarehouseError
from seeknal_dagster.warehouse.records import Build, Head, Table
from seeknal_dagster.warehouse.runs import RunLog
from seeknal_dagster.warehouse.tables import scan
from seeknal_dagster.warehouse.versions import with_versions

if TYPE_CHECKING:
    from seeknal_dagster.engines.duckdb import DuckDBEngine

LOG = logging.getLogger("seeknal_dagster")

_FAILURES = (BuildError, WarehouseError, OSError)


class Runner:
    """Executes the nodes of one run, on any number of threads. The caller keeps the order."""

    def __init__(self, planner: Planner, *, deliver: bool = True) -> None:
        self.planner = planner
        self.bound, self.warehouse, self.state = planner.bound, planner.warehouse, planner.state
        self.outcomes: dict[str, Outcome] = {}
        self._deliver = deliver
        self._runs = RunLog(self.warehouse)
        self._engine: DuckDBEngine | None = None
        self._engine_lock = threading.Lock()

    @property
    def engine(self) -> "DuckDBEngine":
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
        if self._engine:
            self._engine.interrupt()

    def close(self) -> None:
        if self._engine:
            self._engine.close()

    def execute(
        self, node_id: str, *, force: bool = False, reset: bool = False, log: logging.Logger = LOG
    ) -> Outcome:
        """Bring a node up to date. The working folder must be the project's."""
        started = time.perf_counter()
        task = self.bound.tasks[node_id]
        found = {parent: self._input(parent) for parent in task.node.upstream}
        inputs = {id: build for id, build in found.items() if isinstance(build, Build)}
        if obstacles := [why for why in found.values() if isinstance(why, str)]:
            outcome = Outcome(node_id, "blocked", error=" ".join(obstacles), is_final=True)
        else:
            outcome = self._execute(task, inputs, force, reset, log)
        if not outcome.succeeded:
            self._record_failure(outcome, log)
        self.outcomes[node_id] = replace(
            outcome,
            seconds=time.perf_counter() - started,
            input_tables={id: t for build in inputs.values() for id, t in build.tables.items()},
        )
        return self.outcomes[node_id]

    def _execute(
        self, task: Task, inputs: Mapping[str, Build], force: bool, reset: bool, log: logging.Logger
    ) -> Outcome:
        node_id = task.node.id
        states = {id: build.as_input for id, build in inputs.items()}

        assessment = self.planner.assess(node_id, self.planner.observe(node_id), states)
        head = assessment.head
        is_settled = not (force or assessment.reasons or assessment.needs_pointer)
        if is_settled and head and not self.planner.pending_targets(task, head.build):
            return Outcome(node_id, "unchanged", head.build, checks=head.build.checks)

        context = None
        try:
            with self.warehouse.writer_lock(self.state.environment, node_id), ExitStack() as stack:
                # Another run may have built it while this one waited for the lock.
                assessment = self.planner.assess(node_id, assessment.observation, states)
                context = self._context(task, assessment, inputs, reset, log, stack)
                outcome = self._bring_up_to_date(task, assessment, context, force)
                return self._delivered(task, context, outcome, force)
        except _FAILURES as error:
            message, sql = explain_failure(error, context, self.bound)
            reasons = tuple(assessment.reasons)
            return Outcome(node_id, "failed", reasons=reasons, error=message, sql=sql)

    def _input(self, node_id: str) -> Build | str:
        """The build that this run reads for a node, or why there is none."""
        if outcome := self.outcomes.get(node_id):
            how = "failed" if outcome.status == "failed" else "is blocked"
            return outcome.build if outcome.succeeded and outcome.build else f"{node_id} {how}."
        if self.bound.tasks[node_id].spec.is_gate and (error := self.state.failure(node_id)):
            return f"{node_id} failed when it last ran: {error}"
        build = self.state.visible_build(node_id)
        if build is None or not self.warehouse.has_files(build):
            return f"{node_id} has not been built. Build it first."
        return build

    def _context(
        self,
        task: Task,
        assessment: Assessment,
        inputs: Mapping[str, Build],
        reset: bool,
        log: logging.Logger,
        resources: ExitStack,
    ) -> BuildContext:
        seen = assessment.observation
        data = [sorted(build.version for build in inputs.values() if build.tables)]
        data.append(sorted(seen.files.values()))
        varying = {**seen.fingerprint.substituted, **seen.fingerprint.outside}
        parameters = {
            name: value
            for name, value in varying.items()
            if name == THE_DATE or name.startswith(("parameter ", "environment variable "))
        }
        return BuildContext(
            node=task.node,
            project=self.bound.project,
            run=task.run,
            environment=self.state.environment,
            dialect=task.dialect,
            inputs=inputs,
            previous=None if reset or assessment.head is None else assessment.head.build,
            load=Load(digest(data) if any(data) and not seen.volatile else None, parameters),
            log=log,
            warehouse=self.warehouse,
            engine=self.engine,
            resources=resources,
            specs=self.bound.specs,
        )

    def _bring_up_to_date(
        self, task: Task, assessment: Assessment, context: BuildContext, force: bool
    ) -> Outcome:
        node_id, head = task.node.id, assessment.head
        if head and not (force or assessment.reasons):
            if assessment.needs_pointer:
                self.state.publish(head)
            return Outcome(node_id, "unchanged", head.build, checks=head.build.checks)

        started, kept = time.perf_counter(), []
        reasons = tuple(assessment.reasons or [REQUESTED])
        try:
            self._check_can_build(task, context)
            output = task.spec.build(context)
            checks = tuple(redact_check(check, self.bound.redactor) for check in output.checks)
            if failed := [check.message for check in checks if check.verdict == "fail"]:
                error = "\n".join(failed)
                return Outcome(node_id, "failed", None, reasons, 0, checks, (), error, None, True)
            build = self._as_build(task, assessment, context, replace(output, checks=checks))
            build = replace(build, seconds=time.perf_counter() - started)
            self.warehouse.make_durable([f for f in context.new_files if f in build.files])
            kept = build.files  # From here on, only the state knows whether they are in use.
            with self.state.database.transaction():
                self.state.publish(Head(build, forked_from=head.forked_from if head else None))
                self._runs.note(task.run.run_id, node_id, "built")
            return Outcome(node_id, "built", build, reasons, checks=checks)
        finally:
            for file in set(context.new_files).difference(kept):
                self.warehouse.path(file).unlink(missing_ok=True)

    def _check_can_build(self, task: Task, context: BuildContext) -> None:
        node_id, previous = task.node.id, context.previous
        if faults := task.unset_variables:
            raise BuildError("\n".join(map(str, faults)))
        if (task.spec.engine or self.bound.project.settings.engine) != "duckdb":
            raise BuildError("The Spark engine is not supported. Set `engine: duckdb`.")
        if node_id in self.bound.project.frozen:
            context.log.warning(
                f"{node_id} runs from the manifest, because its file is absent. Seeknal froze its "
                "dates, parameters and environment values when it wrote the manifest."
            )
        if previous and previous.keeps_history:
            reset = f"To discard the history and start again, run with `--reset {node_id}`."
            if not task.spec.keeps_history:
                raise BuildError(f"{node_id} holds history, but no longer keeps it. {reset}")
            if not self.warehouse.has_files(previous):
                raise BuildError(f"Files of {node_id}'s history are gone. Restore them. {reset}")

    def _as_build(
        self, task: Task, assessment: Assessment, context: BuildContext, output: Output
    ) -> Build:
        seen, redactor = assessment.observation, self.bound.redactor
        fingerprint = seen.fingerprint
        if seen.files_have_moved():  # Then nobody knows which content was read.
            unknown = dict.fromkeys(seen.files, "")
            fingerprint = replace(fingerprint, outside=fingerprint.outside | unknown)

        before = assessment.head.build if assessment.head else None
        old = before.tables if before and self.warehouse.has_files(before) else {}
        tables = {
            id: with_versions(
                context.session, self.warehouse, table, old.get(id), ordered=task.spec.has_row_order
            )
            for id, table in output.tables.items()
        }
        inputs = {id: build.as_input for id, build in context.inputs.items()}
        if tables:
            version = digest([[table.version for table in tables.values()], output.attributes])
        else:
            input_versions = sorted(state.version for state in inputs.values())
            version = output.version or digest(
                [sorted(fingerprint.fields.items()), fingerprint.outside, input_versions]
            )
        used = task.resolver.used_parameters
        if THE_DATE in fingerprint.outside and "today" in task.run.values:
            used = used | {"today": task.run.values["today"]}
        return Build(
            id=os.urandom(12).hex(),
            node_id=task.node.id,
            run_id=task.run.run_id,
            built_at=datetime.now(UTC),
            seconds=0,
            version=version,
            fingerprint=fingerprint,
            inputs=inputs,
            tables=tables,
            artifacts=output.artifacts,
            attributes=output.attributes,
            memory=output.memory,
            volatile=output.volatile,
            keeps_history=task.spec.keeps_history,
            checks=output.checks,
            metrics=redact_values(output.metrics, redactor),
            sql=context.sql and redactor.text(context.sql),
            parameters=None if any(map(is_secret_name, used)) else used,
        )

    def _delivered(
        self, task: Task, context: BuildContext, outcome: Outcome, force: bool
    ) -> Outcome:
        build = outcome.build
        if build is None or not self._deliver:
            return outcome
        pending = self.planner.pending_targets(task, build)
        # A table's target may append, so only a node that exists to deliver does so again.
        repeat = force and not build.tables
        delivered, errors = [], []
        for target in task.spec.targets(self.state.environment) if repeat else pending:
            name = self.bound.redactor.text(target.name)
            try:
                key = target_key(target, self.bound.project)
                context.delivery_token = self.state.begin_delivery(task.node.id, key, build.version)
                target.deliver(context, build)
                self.state.record_delivery(task.node.id, key, build.version)
                delivered.append(name)
            except _FAILURES as error:
                errors.append(f"Cannot write to {name}: {self.bound.redactor.error(str(error))}")
        reasons = outcome.reasons or tuple(map(self.planner.delivery_reason, pending))
        outcome = replace(outcome, reasons=reasons, delivered=tuple(delivered))
        if errors:
            return replace(outcome, status="failed", error="\n".join(errors))
        return replace(outcome, status="built") if delivered and not build.tables else outcome

    def _record_failure(self, outcome: Outcome, log: logging.Logger) -> None:
        try:
            with self.state.database.transaction():
                # After a failed delivery the build stands, and is only sent again.
                if outcome.status == "failed" and outcome.build is None:
                    self.state.record_failure(outcome.node_id, outcome.error or "")
                self._runs.note(self.bound.run.run_id, outcome.node_id, outcome.status)
        except WarehouseError as error:  # On a full disk, the first error is the one to report.
            log.warning(f"The failure of {outcome.node_id} could not be recorded. {error}")
