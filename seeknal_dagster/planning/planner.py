"""Deciding whether a node's last successful build still stands."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from seeknal_dagster.digests import digest
from seeknal_dagster.kinds.spec import Target
from seeknal_dagster.planning.file_digests import FileDigests
from seeknal_dagster.planning.fingerprints import Observation, observe
from seeknal_dagster.planning.lineage import changed_outputs
from seeknal_dagster.planning.reasons import input_changes, own_changes, reading_reasons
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

    def observe(self, node_id: str) -> Observation:
        return observe(self.bound.tasks[node_id], self.bound, self.digests)

    def assess(
        self, node_id: str, seen: Observation, inputs: Mapping[str, InputState]
    ) -> Assessment:
        task, own = self.bound.tasks[node_id], self.state.head(node_id)
        if self.state.is_production:
            reasons = self._reasons(task, seen, inputs, own, self.state)
            return Assessment(seen, own, reasons)

        production = self.state.production.head(node_id)
        borrowed = production and Head(production.build, True, production.build.version)
        has_own_line = own is not None and not own.borrowed
        if not (has_own_line and task.spec.keeps_history):
            reasons = self._reasons(task, seen, inputs, borrowed, self.state.production)
            if not reasons:
                is_pointed_at = own == borrowed and self.state.failure(node_id) is None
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
            or not target.is_intact(self.bound.project.root)
        ]

    def plan(self, scope: Collection[str], forced: Collection[str] = ()) -> dict[str, list[str]]:
        """The nodes that a run would build, with the reasons for each.

        A node that reads a changed input is listed, although the run leaves it alone when that
        input's data turns out to be the same.
        """
        planned: dict[str, list[str]] = {}
        builds: dict[str, Build] = {}
        changing: dict[str, set[str] | None] = {}  # The columns, or None for the rows.
        for node_id in self.bound.project.graph.order:
            if node_id not in scope:
                continue
            task = self.bound.tasks[node_id]
            settled = self._settled_inputs(task, builds, changing)
            assessment = self.assess(node_id, self.observe(node_id), settled)
            upstream = {id: changing[id] for id in task.node.upstream if id in changing}
            reading = [
                why for id, how in upstream.items() for why in reading_reasons(task, id, how)
            ]
            reasons = assessment.reasons + (reading if assessment.head else [])
            if reasons:
                changing[node_id] = _forecast(task, assessment, upstream)
            elif assessment.head:
                builds[node_id] = assessment.head.build
                pending = self.pending_targets(task, assessment.head.build)
                reasons = [self.delivery_reason(target) for target in pending]
            if reasons or node_id in forced:
                planned[node_id] = reasons or [REQUESTED]
        return planned

    def delivery_reason(self, target: Target) -> str:
        return f"{self.bound.redactor.text(target.name)} has not received it"

    def _settled_inputs(
        self, task: Task, builds: Mapping[str, Build], changing: Collection[str]
    ) -> dict[str, InputState]:
        found = {
            id: builds.get(id) or self.state.visible_build(id)
            for id in task.node.upstream
            if id not in changing
        }
        return {id: build.as_input for id, build in found.items() if build}

    def _reasons(
        self,
        task: Task,
        seen: Observation,
        inputs: Mapping[str, InputState],
        head: Head | None,
        state: State,
    ) -> list[str]:
        failed = ["its last build failed"] if state.failure(task.node.id) is not None else []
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


def _forecast(
    task: Task, assessment: Assessment, upstream: Mapping[str, set[str] | None]
) -> set[str] | None:
    """The output columns that building a node will change, or None if its rows may."""
    if assessment.head is None or None in upstream.values():
        return None
    then, now = assessment.head.build, assessment.observation.fingerprint
    other_fields = [{**each.fields, "transform": ""} for each in (then.fingerprint, now)]
    is_only_sql = other_fields[0] == other_fields[1] and then.fingerprint.outside == now.outside
    if not is_only_sql or assessment.reasons != own_changes(then.fingerprint, now):
        return None
    changed_inputs = {name for names in upstream.values() for name in names or ()}
    return changed_outputs(task, then.sql, changed_inputs)
