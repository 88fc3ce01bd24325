"""Reading one Python file: its nodes, and the code that each depends on."""

import ast
import logging
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from seeknal_dagster.pipeline.analysis.code import Code, CodeReader
from seeknal_dagster.pipeline.analysis.reach import is_node_decorator
from seeknal_dagster.pipeline.analysis.survey import Found, Survey, survey
from seeknal_dagster.pipeline.analysis.syntax import Function, Module, walk
from seeknal_dagster.pipeline.runtime.capture import Log
from seeknal_dagster.pipeline.runtime.failures import CodeError
from seeknal_dagster.pipeline.runtime.header import Header, read_header
from seeknal_dagster.pipeline.runtime.importing import Workspace
from seeknal_dagster.pipeline.runtime.isolation import run_isolated
from seeknal_dagster.project.secrets import Redactor, secrets_in

LOG = logging.getLogger("seeknal_dagster")

_TEMPLATED_KEYS = ("params", "table", "materialization", "materializations")
_SHORTEST_EMBEDDED_VALUE = 4


@dataclass
class Reading:
    header: Header
    nodes: list[tuple[Found, Code]]
    is_lasting: bool
    """Whether the code alone decides the nodes, and they hold no secret."""


def read_file(
    workspace: Workspace, file: str, node_files: Collection[str], reader: CodeReader
) -> Reading:
    header = read_header(file, reader.read(file) or b"")
    used = reader.of_file(file).traits.variables & workspace.variables.keys()
    redactor = Redactor({workspace.variables[name]: f"{{{{ env:{name} }}}}" for name in used})
    request = Survey(replace(workspace, sources=reader.sources), file, node_files)
    try:
        declared = _survey(request, header, lambda level, text: LOG.log(level, redactor.text(text)))
    except CodeError as error:
        raise CodeError(redactor.text(str(error)), error.file, error.line) from None

    names: set[str] | None = {name for found in declared for name in found.declaring or ()}
    if _may_declare_others(reader.module(file)) or any(f.declaring is None for f in declared):
        names = None
    traits = reader.of_file(file, names, effects=False).traits
    values = {name: value for name in traits.variables if (value := workspace.variables.get(name))}
    for found in declared:
        found.document = _without_values(found.document, values)
        found.references = [
            each._replace(value=_without_values(each.value, values))
            if each.by == "inline"
            else each
            for each in found.references
        ]
    has_secret = any(secrets_in([[each.document, each.references] for each in declared]))
    nodes = [(each, reader.of_file(file, filter(None, [each.entry]))) for each in declared]
    return Reading(header, nodes, not (traits.reads_outside or has_secret))


def _survey(request: Survey, header: Header, log: Log) -> list[Found]:
    """Here if that works, even under an unmet header: the file may import its packages later."""
    try:
        return survey(request, log)
    except CodeError:
        if header.is_satisfied:
            raise
    return run_isolated(header, survey, request, log)


def _may_declare_others(module: Module) -> bool:
    """Whether a node stands under a condition or in a loop."""
    compound = (node for node in module.tree.body if not isinstance(node, Function))
    return any(isinstance(n, ast.Call) and is_node_decorator(n, module) for n in walk(compound))


def _without_values(document: dict[str, Any], variables: Mapping[str, str]) -> dict[str, Any]:
    """Write `{{ env:NAME }}` for what was taken from the environment, so that none is stored."""

    def hide(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: hide(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(hide, value))
        for name, text in sorted(variables.items(), key=lambda pair: -len(pair[1])):
            is_telling = len(text) >= _SHORTEST_EMBEDDED_VALUE
            if isinstance(value, str) and text in value and (is_telling or text == value):
                return f"{{{{ env:{name} }}}}".join(map(hide, value.split(text)))
        return value

    return document | {key: hide(document[key]) for key in _TEMPLATED_KEYS if key in document}
