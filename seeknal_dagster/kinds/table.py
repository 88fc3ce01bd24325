"""What the kinds that give a table share: steps, audits, and copies in outside targets."""

import getpass
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pydantic import model_validator

from seeknal_dagster.components.history.scd import Scd
from seeknal_dagster.components.history.surrogate_key import SurrogateKey
from seeknal_dagster.components.history.writing import Write
from seeknal_dagster.components.steps import StepContext, StepList, StepsResult, apply_steps
from seeknal_dagster.errors import Fault
from seeknal_dagster.kinds.checks.audits import Audit, audit_names, run_audits
from seeknal_dagster.kinds.spec import NodeSpec, Output, Target, Watch
from seeknal_dagster.kinds.sql.windowing import in_window
from seeknal_dagster.kinds.targets.lakehouse import (
    check_merges_come_last,
    mirrored,
    statement_targets,
)
from seeknal_dagster.kinds.targets.materializations import Materialization
from seeknal_dagster.kinds.watching.step_code import running_steps, step_files, steps_watch
from seeknal_dagster.models import Many
from seeknal_dagster.project.node import Node
from seeknal_dagster.project.project import Project

if TYPE_CHECKING:
    from seeknal_dagster.kinds.context import BuildContext


class TableSpec(NodeSpec):
    steps: StepList = ()
    write: Write | None = None
    """How a build combines with the stored rows."""
    audits: Many[Audit] = ()
    """Checks of the new rows, made before they are published."""
    materialization: Many[Materialization] = ()
    materializations: Many[Materialization] = ()
    """Copies of the table outside the warehouse."""

    @abstractmethod
    def query(self, context: BuildContext) -> str:
        """The node's rows before its steps, as a query for `context.session`."""

    @property
    def why_not_spark(self) -> str | None:
        return None

    @property
    def _scd(self) -> Scd | None:
        return next((step for step in self.steps if isinstance(step, Scd)), None)

    @property
    def _surrogate_key(self) -> SurrogateKey | None:
        return next((step for step in self.steps if isinstance(step, SurrogateKey)), None)

    @property
    def _mode(self) -> str:
        return self.write.mode if self.write else "overwrite"

    @property
    def _combines_loads(self) -> bool:
        return bool(self._scd or self._surrogate_key) or self._mode != "overwrite"

    @property
    def keeps_history(self) -> bool:
        return self._combines_loads

    @property
    def hides_input(self) -> bool:
        return any(step.hides_input for step in self.steps)

    def attributes(self) -> dict[str, Any]:
        """What readers need besides rows."""
        return {}

    def build(self, context: BuildContext) -> Output:
        # Before the steps too, so that checks and quarantines see only the partition's rows.
        query = in_window(context, self.partitions, self.query(context), required=not self.steps)
        result = self._apply_steps(context, query)
        for warning in result.warnings:
            context.log.warning(warning)
        if any(check.verdict == "fail" for check in result.checks):
            return Output(checks=tuple(result.checks))
        node_id = context.node.id
        output = self._store(context, result.query)
        tables = dict(output.tables)
        for suffix, query in result.side_tables.items():
            tables[f"{node_id}_{suffix}"] = context.store(query)
        return Output(
            tables=tables,
            attributes=self.attributes(),
            checks=(*result.checks, *run_audits(self.audits, context, tables[node_id])),
            metrics=result.metrics | output.metrics,
            memory=output.memory,
            artifacts=output.artifacts,
        )

    def _store(self, context: BuildContext, query: str) -> Output:
        if not self._combines_loads:
            return Output(tables={context.node.id: context.store(query)})
        from seeknal_dagster.kinds.history.loading import HistoryLoad

        return HistoryLoad(context, self.write or Write(), self._scd, self._surrogate_key).run(
            query
        )

    def _apply_steps(self, context: BuildContext, query: str) -> StepsResult:
        if not self.steps:
            return StepsResult(query, {}, [], {}, [])
        context.resources.enter_context(running_steps(self.steps, context))
        step_context = StepContext(
            session=context.session,
            dialect=context.dialect,
            inputs={id: context.view(id) for id in context.node.inputs if id in context.tables},
            node_id=context.node.id,
            run_id=context.run.run_id,
            now=context.run.now.astimezone(UTC),
            user=getpass.getuser(),
        )
        result = apply_steps(self.steps, query, step_context)
        context.sql = result.query
        return replace(result, query=in_window(context, self.partitions, result.query))

    def faults(self, node: Node, specs: Mapping[str, NodeSpec]) -> Iterator[Fault]:
        for position, step in enumerate(self.steps):
            for table_id in set(step.other_inputs()) - set(node.inputs):
                message = f"The step reads {table_id}, so list it under `inputs`."
                yield node.origin.fault(message, ["steps", position], near=table_id)
        for table_id in self.table_ids(node)[1:]:
            if table_id in specs:
                message = f"{node.id} gives a table {table_id}, and a node has that id. Rename one."
                yield node.origin.fault(message, ["steps"])

    def watch(self, node: Node, project: Project) -> Watch:
        return steps_watch(self.steps, project)

    def code_files(self, node: Node, project: Project) -> tuple[Path, ...]:
        return step_files(self.steps, project)

    def table_ids(self, node: Node) -> tuple[str, ...]:
        suffixes = (suffix for step in self.steps for suffix in step.side_tables())
        return (node.id, *(f"{node.id}_{suffix}" for suffix in suffixes))

    def check_names(self) -> tuple[str, ...]:
        in_steps = (name for step in self.steps for name in step.check_names())
        return (*in_steps, *audit_names(self.audits))

    def targets(self, environment: str) -> Sequence[Target]:
        # A manifest repeats `materialization` in `materializations`.
        entries = self.materializations or self.materialization
        copies = (target for entry in entries if (target := entry.target(environment)))
        statements = statement_targets(self.steps, environment)
        return [*statements, *(mirrored(target, self._scd) for target in copies)]

    @model_validator(mode="after")
    def _merges_come_last(self) -> Self:
        check_merges_come_last(self.steps)
        return self

    @model_validator(mode="after")
    def _scd_comes_last(self) -> Self:
        last = [step for step in (self._scd, self._surrogate_key) if step]
        if any(
            isinstance(s, Scd | SurrogateKey) for s in self.steps[: len(self.steps) - len(last)]
        ):
            raise ValueError(
                "`scd` and `surrogate_key` come last, once each. Move later steps to another node."
            )
        if self.partitions and (last or (self.write and self.write.keys)):
            raise ValueError(
                "Keys span partitions, so a partitioned node may only overwrite or append. "
                "Keep the history in an unpartitioned node that reads this one."
            )
        if self._mode != "overwrite" and self._scd:
            raise ValueError("`scd` decides how rows are stored. Remove `write`.")
        return self

    @model_validator(mode="after")
    def _one_list_of_targets(self) -> Self:
        single = {entry.table for entry in self.materialization if entry.table}
        if self.materializations and single - {entry.table for entry in self.materializations}:
            raise ValueError("Give `materialization` or `materializations`, not both.")
        return self
