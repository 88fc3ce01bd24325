"""Binding a project to one run's parameters: each node resolved, typed and checked."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pydantic import ValidationError

from seeknal_dagster.components.steps.project_steps import use_steps_of
from seeknal_dagster.engines.session import Dialect
from seeknal_dagster.errors import Fault, ProjectError, did_you_mean
from seeknal_dagster.kinds.registry import spec_class
from seeknal_dagster.kinds.spec import NodeSpec, Unbuildable
from seeknal_dagster.planning.windows import windows_of_run
from seeknal_dagster.project.graph import unknown_input
from seeknal_dagster.project.node import Envelope, Node
from seeknal_dagster.project.parameters import RunParameters
from seeknal_dagster.project.partitions import Window
from seeknal_dagster.project.project import Project
from seeknal_dagster.project.secrets import MASK, Redactor, is_secret_name, secrets_in
from seeknal_dagster.project.templating.documents import resolve_document
from seeknal_dagster.project.templating.resolver import Resolver
from seeknal_dagster.project.validation import fault_for, without_empty_keys
from seeknal_dagster.warehouse.records import Slot

_NAME_IN_BRACES = re.compile(r"\{\{\s*\w+\s*\}\}")


@dataclass(frozen=True, eq=False)
class Task:
    """A node, ready to be planned and built."""

    node: Node
    spec: NodeSpec
    lasting_spec: NodeSpec
    """The same without the run's id and time of day, which is what a fingerprint takes."""
    run: RunParameters
    dialect: Dialect
    resolver: Resolver
    faults: tuple[Fault, ...] = ()
    unset_variables: tuple[Fault, ...] = ()
    missing_parameters: tuple[Fault, ...] = ()
    """Like unset variables, these stop only a run that needs the node."""
    window: Window | None = None
    """Set when the task is one partition of its node."""

    @cached_property
    def slot(self) -> Slot:
        partitions = self.spec.partitions
        return Slot(
            self.node.id, partitions.label(self.window) if partitions and self.window else ""
        )


@dataclass(frozen=True)
class BoundProject:
    project: Project
    run: RunParameters
    tasks: Mapping[str, Task]
    chosen_parts: Mapping[str, Mapping[Window, RunParameters]] | None = None
    """When given, the run covers just these partitions, each with parameters of its own."""

    @cached_property
    def redactor(self) -> Redactor:
        stand_ins = {str(v): MASK for name, v in self.run.values.items() if is_secret_name(name)}
        stand_ins |= self.project.profiles.secrets(self.project.variables)
        stand_ins |= dict.fromkeys(secrets_in(self.project.settings.spark), MASK)
        for task in self.tasks.values():
            stand_ins |= dict.fromkeys(secrets_in(task.node.config), MASK) | task.resolver.secrets
        return Redactor(stand_ins)

    @cached_property
    def specs(self) -> dict[str, NodeSpec]:
        return {id: task.spec for id, task in self.tasks.items()}

    @cached_property
    def faults(self) -> tuple[Fault, ...]:
        """What makes the project invalid on any machine."""
        faults = list(self.project.faults)
        for task in self.tasks.values():
            faults += (*task.faults, *task.spec.faults(task.node, self.specs))
            faults += self._unknown_side_tables(task.node)
            if task.spec.partitions and not task.spec.table_ids(task.node):
                message = f"A {task.node.kind} has no table to partition. Remove `partitions`."
                faults.append(task.node.origin.fault(message, ["partitions"]))
        return tuple(faults)

    def parts(self, node_id: str, within: Window | None = None) -> list[Task]:
        """The node's own task, or else one for each of its partitions that the run covers."""
        task = self.tasks[node_id]
        if not (partitions := task.spec.partitions):
            return [task]
        runs: Mapping[Window, RunParameters]
        if within:
            runs = dict.fromkeys(partitions.windows(within), task.run)
        elif self.chosen_parts is None:
            runs = dict.fromkeys(self._windows[node_id], task.run)
        else:
            runs = self.chosen_parts[node_id]
        parts = []
        for window, run in runs.items():
            run = _in_window(run, *map(partitions.text, window))
            parts.append(replace(_bind(task.node, self.project, run), window=window))
        return parts

    def reads(self, reader: Task, node_id: str, partition: str) -> bool:
        """Whether a stored partition of a node is among the reader's input."""
        if not (partitions := self.tasks[node_id].spec.partitions):
            return not partition
        window = partitions.window_of(partition)
        return window is not None and (reader.window is None or window.overlaps(reader.window))

    def parts_read[T](self, reader: Task, node_id: str, parts: Mapping[str, T]) -> list[T]:
        return [parts[label] for label in sorted(parts) if self.reads(reader, node_id, label)]

    @cached_property
    def _windows(self) -> dict[str, list[Window]]:
        partitions = {id: t.spec.partitions for id, t in self.tasks.items() if t.spec.partitions}
        return windows_of_run(partitions, self.project, self.run)

    def check(self, to_run: Iterable[str] = (), *, need_parameters: bool = True) -> None:
        """Raise every fault at once, with those that stop the given nodes from running here."""
        faults = list(self.faults)
        for task in map(self.tasks.__getitem__, to_run):
            faults += task.unset_variables
            faults += task.missing_parameters if need_parameters else ()
        if faults:
            raise ProjectError(replace(f, message=self.redactor.text(f.message)) for f in faults)

    def warnings(self) -> Iterator[Fault]:
        yield from self.project.warnings
        for id, task in self.tasks.items():
            if id not in self.project.frozen and not isinstance(task.spec, Unbuildable):
                known = {*Envelope.model_fields, *type(task.spec).model_fields}
                for key in task.node.config.keys() - known:
                    message = f"Unknown key `{key}` is ignored.{did_you_mean(key, known)}"
                    yield task.node.origin.fault(message, [key])

    def _unknown_side_tables(self, node: Node) -> Iterator[Fault]:
        for table_id in node.inputs:
            if table_id not in node.upstream and node.id not in self.project.unbuildable:
                owners = [self.tasks[id] for id in node.upstream if id in self.tasks]
                known = [id for owner in owners for id in owner.spec.table_ids(owner.node)]
                if table_id not in known and not any(owner.faults for owner in owners):
                    yield unknown_input(node, table_id, [*self.tasks, *known])


def bind(
    project: Project, run: RunParameters, own_values: Mapping[str, Mapping[str, Any]] | None = None
) -> BoundProject:
    """`own_values` gives some nodes other run parameters than the rest."""
    runs = {id: replace(run, values=values) for id, values in (own_values or {}).items()}
    tasks = {id: _bind(node, project, runs.get(id, run)) for id, node in project.nodes.items()}
    return BoundProject(project, run, tasks)


def _bind(node: Node, project: Project, run: RunParameters, *, lasting: bool = False) -> Task:
    use_steps_of((project.code_root, project.settings.plugins))
    document = _with_defaults(node, project)
    if "partitions" in document and not {"start_date", "end_date"} <= run.values.keys():
        run = _in_window(run, *[str(run.day)] * 2)  # Any window will do for checking the node.
    dialect: Dialect = "spark" if str(document["dialect"]).lower() == "spark" else "duckdb"
    params = document.get("params")
    resolver = Resolver(
        project.common.keys,
        run,
        project.variables,
        node_params=params if isinstance(params, dict) else {},
        dialect=dialect,
        ignore_run_identity=lasting,
    )
    resolved, faults, unset_variables = resolve_document(node, document, resolver, project.common)
    is_resolved = not (faults or unset_variables)
    missing_parameters: list[Fault] = []
    spec: NodeSpec
    if node.id in project.unbuildable:
        spec, faults = Unbuildable(reason=project.unbuildable[node.id]), []
    else:
        try:
            spec = spec_class(node.kind, node.form).model_validate(resolved).in_run(node, resolver)
        except ValidationError as invalid:
            found = []
            for error in invalid.errors():
                found.append(fault := fault_for(error, resolved, node.origin))
                value = error["input"]
                if not (isinstance(value, str) and "{{" in value):
                    faults.append(fault)
                elif is_resolved:
                    is_parameter = _NAME_IN_BRACES.search(value)
                    (missing_parameters if is_parameter else faults).append(fault)
            spec = Unbuildable(reason="\n".join(map(str, found)))
    lasting_spec = spec
    if resolver.reads_run_identity and not lasting:
        lasting_spec = _bind(node, project, run, lasting=True).spec
    found_faults = tuple(faults), tuple(unset_variables), tuple(missing_parameters)
    return Task(node, spec, lasting_spec, run, dialect, resolver, *found_faults)


def _in_window(run: RunParameters, start: str, end: str) -> RunParameters:
    return replace(run, values={**run.values, "start_date": start, "end_date": end})


def _with_defaults(node: Node, project: Project) -> dict[str, Any]:
    dialect = "spark" if node.form == "definition" else project.settings.dialect
    document = {"dialect": dialect, **without_empty_keys(dict(node.config))}
    params = document.get("params", {})
    if node.kind == "source" and isinstance(params, dict):
        defaults = project.profiles.defaults_for(str(document.get("source")).lower())
        document["params"] = defaults | params
    return document
