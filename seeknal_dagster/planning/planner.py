"""Deciding whether a node's last successful build still stands."""

from collections.abc import Mapping
from dataclasses import dataclass

from seeknal_dagster.digests import digest
from seeknal_dagster.kinds.spec import Target
from seeknal_dagster.planning.file_digests import FileDigests
from seeknal_dagster.planning.fingerprints import Observation, observe
from seeknal_dagster.planning.reasons import input_changes, own_changes
from seeknal_dagster.planning.tasks import BoundProject, Task
from seeknal_dagster.project.project import Project
from seeknal_dagster.warehouse.records import Build, Head, InputState
from seeknal_dagster.warehouse.state import State
from seeknal_dagster.warehouse.warehouse import Warehouse

REQUESTED = "it was asked for"


@dataclass(frozen=True)
class Assessment:
    observation: Observation
    head: Head | None
    """The build that still stands, or else the one that a new build follows."""
    reasons: list[str]
    """Empty when the build still stands."""
    needs_pointer: bool = False
    """Whether the environment has yet to point at `head`, which is production's."""


@dataclass(frozen=True)
class Planner:
    bound: BoundProject
    warehouse: Warehouse
    state: State
    digests: FileDigests
    refresh: bool = True
    """Whether nodes whose changes cannot be seen are built again. The sensor leaves them be."""

    def observe(self, task: Task) -> Observation:
        return observe(task, self.bound, self.digests)

    def assess(self, task: Task, seen: Observation, inputs: Mapping[str, InputState]) -> Assessment:
        own = self.state.head(task.slot)
        if self.state.is_production:
            return Assessment(seen, own, self._reasons(task, seen, inputs, own, self.state))

        production = self.state.production.head(task.slot)
        borrowed = production and Head(production.build, True, production.build.version)
        has_own_line = own is not None and not own.borrowed
        if not (has_own_line and task.spec.keeps_history):
            reasons = self._reasons(task, seen, inputs, borrowed, self.state.production)
            if not reasons:
                is_pointed_at = own == borrowed and self.state.failure(task.slot) is None
                return Assessment(seen, borrowed, [], needs_pointer=not is_pointed_at)
            if own is None or (own.borrowed and task.spec.keeps_history):
                return Assessment(seen, borrowed, reasons)
        return Assessment(seen, own, self._reasons(task, seen, inputs, own, self.state))

    def pending_targets(self, task: Task, build: Build) -> list[Target]:
        targets = task.spec.targets(self.state.environment)
        delivered = self.state.deliveries(task.node.id) if targets else {}
        return [
            target
            for target in targets
            if delivered.get(target_key(target, self.bound.project)) != build.version
            or not target.is_intact(self.bound.project)
        ]

    def delivery_reason(self, target: Target) -> str:
        return f"{self.bound.redactor.text(target.name)} has not received it"

    def _reasons(
        self,
        task: Task,
        seen: Observation,
        inputs: Mapping[str, InputState],
        head: Head | None,
        state: State,
    ) -> list[str]:
        failed = ["its last build failed"] if state.failure(task.slot) is not None else []
        if head is None:
            return failed or ["it has never been built"]
        build = head.build
        if seen.problem:
            return [seen.problem]
        reasons = own_changes(build.fingerprint, seen.fingerprint)
        reasons += input_changes(task, build.inputs, inputs)
        reasons += failed
        if not self.warehouse.has_files(build):
            reasons.append("its data files are gone")
        if self.refresh and (volatile := seen.volatile or build.volatile):
            reasons.append(volatile)
        return reasons


def target_key(target: Target, project: Project) -> str:
    return digest([type(target).__name__, target.identity(project)])
