"""What a run would build, and why, worked out without building anything."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from seeknal_dagster.planning.lineage import changed_outputs
from seeknal_dagster.planning.planner import REQUESTED, Assessment, Planner
from seeknal_dagster.planning.reasons import by_partition, own_changes, reading_reasons
from seeknal_dagster.planning.tasks import Task
from seeknal_dagster.warehouse.combining import combine
from seeknal_dagster.warehouse.records import Build

Change = set[str] | None
"""The columns that will change, or None when the rows may."""


def make_plan(
    planner: Planner, scope: Collection[str], forced: Collection[str] = ()
) -> dict[str, list[str]]:
    """The nodes that a run would build, in order, with the reasons for each.

    A node that reads a changing input is listed, although the run leaves it alone when that
    input's data turns out to be the same.
    """
    walk = _Walk(planner)
    ordered = (id for id in planner.bound.project.graph.order if id in scope)
    planned = {id: walk.visit(id) or ([REQUESTED] if id in forced else []) for id in ordered}
    return {id: reasons for id, reasons in planned.items() if reasons}


class _Walk:
    def __init__(self, planner: Planner) -> None:
        self._planner = planner
        self._standing: dict[str, dict[str, Build]] = defaultdict(dict)
        self._changing: dict[str, dict[str, Change]] = defaultdict(dict)

    def visit(self, node_id: str) -> list[str]:
        planner = self._planner
        task = planner.bound.tasks[node_id]
        reasons = by_partition({part: self._reasons(part) for part in planner.bound.parts(node_id)})
        if reasons or not task.spec.targets(planner.state.environment):
            return reasons
        build = self._input(task, node_id)
        return (
            [planner.delivery_reason(t) for t in planner.pending_targets(task, build)]
            if build
            else []
        )

    def _reasons(self, task: Task) -> list[str]:
        planner, partition = self._planner, task.slot.partition
        upstream = dict(filter(None, (self._change_in(task, id) for id in task.node.upstream)))
        settled = {id: self._input(task, id) for id in task.node.upstream if id not in upstream}
        inputs = {id: build.as_input for id, build in settled.items() if build}
        assessment = planner.assess(task, planner.observe(task), inputs)
        reasons = list(assessment.reasons)
        if assessment.head:
            reasons += [
                why for id, how in upstream.items() for why in reading_reasons(task, id, how)
            ]
        if reasons:
            self._changing[task.node.id][partition] = _forecast(task, assessment, upstream)
        elif assessment.head:
            self._standing[task.node.id][partition] = assessment.head.build
        return reasons

    def _change_in(self, reader: Task, node_id: str) -> tuple[str, Change] | None:
        reads = self._planner.bound.reads
        changes = [
            c for label, c in self._changing[node_id].items() if reads(reader, node_id, label)
        ]
        if not changes:
            return None
        return node_id, None if None in changes else set().union(*filter(None, changes))

    def _input(self, reader: Task, node_id: str) -> Build | None:
        standing = self._standing[node_id]
        if "" in standing:
            return standing[""]
        stored = {part.partition: part for part in self._planner.state.visible_parts(node_id)}
        return combine(self._planner.bound.parts_read(reader, node_id, stored | standing))


def _forecast(task: Task, assessment: Assessment, upstream: Mapping[str, Change]) -> Change:
    if assessment.head is None or None in upstream.values():
        return None
    then, now = assessment.head.build, assessment.observation.fingerprint
    other_fields = [{**each.fields, "transform": ""} for each in (then.fingerprint, now)]
    is_only_sql = other_fields[0] == other_fields[1] and then.fingerprint.outside == now.outside
    if not is_only_sql or assessment.reasons != own_changes(then.fingerprint, now):
        return None
    changed_inputs = {name for names in upstream.values() for name in names or ()}
    return changed_outputs(task, then, changed_inputs)
