"""Adding the nodes of a project's Python files to those of its YAML."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from seeknal_dagster.digests import digest
from seeknal_dagster.errors import Fault, ProjectError, did_you_mean
from seeknal_dagster.pipeline.aliases import NODE_DECORATORS
from seeknal_dagster.pipeline.analysis.cache import ReadingCache
from seeknal_dagster.pipeline.analysis.code import Code, CodeReader
from seeknal_dagster.pipeline.analysis.reach import is_node_decorator
from seeknal_dagster.pipeline.analysis.reading import read_file
from seeknal_dagster.pipeline.analysis.references import Reference, group_calls
from seeknal_dagster.pipeline.analysis.survey import Found
from seeknal_dagster.pipeline.analysis.syntax import argument
from seeknal_dagster.pipeline.plugins import load_plugins
from seeknal_dagster.pipeline.runtime.failures import CodeError
from seeknal_dagster.pipeline.runtime.header import Header
from seeknal_dagster.pipeline.runtime.importing import Workspace
from seeknal_dagster.project.discovery import Findings
from seeknal_dagster.project.node import Node, read_node
from seeknal_dagster.project.origin import Origin
from seeknal_dagster.project.project import Project
from seeknal_dagster.project.settings import PROJECT_FILES


@dataclass(frozen=True, kw_only=True)
class PythonOrigin(Origin):
    """Holds the code as it was loaded, so that a build runs what its fingerprint says."""

    imported_file: str
    """Importing it declares the node, which may be written in a module that it imports."""
    found: Found = field(compare=False, repr=False)
    header: Header
    code: Code = field(compare=False, repr=False)
    sources: Mapping[str, bytes] = field(compare=False, repr=False)


def workspace_of(project: Project, sources: Mapping[str, bytes] | None = None) -> Workspace:
    return Workspace(project.code_root, project.root, project.variables, sources or {})


def read_python_nodes(project: Project, files: Sequence[str], found: Findings) -> None:
    nodes = []
    for origin in _origins(project, files, found):
        try:
            nodes.append((read_node(origin.found.document, origin, origin.found.form), origin))
        except ProjectError as error:
            found.faults += error.faults
    known = [*found.nodes, *(node for node, _ in nodes)]
    found.nodes += [_with_inputs(node, origin, known, found) for node, origin in nodes]
    try:
        if project.settings.plugins:
            load_plugins(workspace_of(project), project.settings.plugins)
    except CodeError as error:
        settings = next(name for name in PROJECT_FILES if (project.code_root / name).is_file())
        message = f"A module under `plugins` cannot be imported. {error}"
        found.faults.append(Fault(message, error.file or settings, error.line))


def _origins(project: Project, files: Sequence[str], found: Findings) -> Iterator[PythonOrigin]:
    cache = ReadingCache(project.cache_folder)
    importers: dict[str, str] = {}
    for file in files:
        reader = CodeReader(project.code_root)
        try:
            if (reading := cache.get(file, reader)) is None:
                reader = CodeReader(project.code_root)
                reading = read_file(workspace_of(project), file, files, reader)
                cache.put(file, reader, reading)
        except CodeError as error:
            found.faults.append(Fault(str(error), error.file or file, error.line))
            found.unreadable.update(_likely_ids(reader, file))
            continue
        for each, code in reading.nodes:
            # Several files may import the module that declares it.
            if importers.setdefault(digest([each.place, each.document]), file) == file:
                yield PythonOrigin(
                    *each.place,
                    imported_file=file,
                    found=each,
                    header=reading.header,
                    code=code,
                    sources=reader.sources,
                )
    if project.code_root == project.root:
        cache.save()


def _likely_ids(reader: CodeReader, file: str) -> Iterator[str]:
    """The nodes of a file that fails to import, whose readers need no fault of their own."""
    try:
        module = reader.module(file)
    except CodeError:
        return
    for name, function in module.functions.items():
        calls = [each for each in function.decorator_list if is_node_decorator(each, module)]
        for call in [*calls, *group_calls(module, [function])]:
            given = module.value(argument(call, 0, "name")) if isinstance(call, ast.Call) else None
            own_name = given if isinstance(given, str) else name
            yield from (f"{kind}.{own_name}" for kind in NODE_DECORATORS)


def _with_inputs(node: Node, origin: PythonOrigin, known: list[Node], found: Findings) -> Node:
    ids = list(node.inputs)
    for reference in origin.found.references:
        ids += _resolve(reference, node, known, found)
    ids = list(dict.fromkeys(ids))
    document: dict[str, Any] = dict(node.config)
    document.pop("inputs", None)
    if ids:
        if node.kind == "second_order_aggregation":
            document["source"] = ids[0]
        document["inputs"] = [{"ref": id} for id in ids]
    document["code"] = digest([sorted(origin.code.digests.values()), origin.header])[:16]
    return replace(node, config=document, inputs=tuple(ids), upstream=tuple(ids))


def _resolve(reference: Reference, node: Node, known: list[Node], found: Findings) -> list[str]:
    by, value, file, line = reference
    if by == "id":
        return [value]
    if by == "inline":
        source = read_node(value, Origin(file, line))
        if not any(_is_same_source(source, each) for each in found.nodes):
            found.nodes.append(source)
        return [source.id]
    others = [each for each in known if each.id != node.id and each.form != "definition"]
    if by == "entity":
        groups = {each.id: _entity_of(each) for each in others if each.kind == "feature_group"}
        ids = sorted(id for id, entity in groups.items() if entity == value)
        problem = f"No feature group has the entity '{value}'."
        problem += did_you_mean(value, map(str, groups.values()))
    else:
        ids = [each.id for each in others if value in (each.id, each.name)]
        problem = f"ref('{value}') names no node.{did_you_mean(value, (e.name for e in others))}"
        if len(ids) > 1:
            ids, problem = [], f"ref('{value}') may mean {' or '.join(ids)}. Write the whole id."
    is_reported = any(value in (id, id.partition(".")[2]) for id in found.unreadable)
    if not (ids or is_reported):
        found.faults.append(Fault(problem, file, line))
    return ids


def _is_same_source(one: Node, other: Node) -> bool:
    keys = "source", "table", "params"
    return one.id == other.id and all(one.config.get(k) == other.config.get(k) for k in keys)


def _entity_of(group: Node) -> Any:
    entity = group.config.get("entity")
    return entity.get("name") if isinstance(entity, dict) else entity
