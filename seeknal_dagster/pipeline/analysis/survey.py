"""Importing one file to learn which nodes it declares."""

import ast
import inspect
import posixpath
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from seeknal_dagster.pipeline.analysis.reach import is_node_decorator, reached
from seeknal_dagster.pipeline.analysis.references import (
    Arguments,
    Reference,
    group_calls,
    group_document,
    references,
)
from seeknal_dagster.pipeline.analysis.syntax import (
    Function,
    Module,
    calls_in,
    names_in,
    parse_module,
    walk,
)
from seeknal_dagster.pipeline.api.decorators import Declaration, recording
from seeknal_dagster.pipeline.runtime.capture import Log, captured
from seeknal_dagster.pipeline.runtime.failures import CodeError, reported
from seeknal_dagster.pipeline.runtime.importing import Workspace, importable

Body = Literal["empty", "procedure", "returns"]


@dataclass(frozen=True)
class Survey:
    workspace: Workspace
    file: str
    node_files: Collection[str]


@dataclass
class Found:
    """One node of a file."""

    document: dict[str, Any]
    form: Literal["decorated", "dag_function"]
    place: tuple[str, int]
    entry: str | None
    """The top-level name that leads to its code, unless other code makes the function."""
    body: Body
    references: list[Reference]
    declaring: list[str] | None
    """The top-level names that its document depends on. None when any code may decide that."""


def survey(request: Survey, log: Log) -> list[Found]:
    workspace, file = request.workspace, request.file
    module = parse_module(file, workspace.source(file))
    with importable(workspace, posixpath.dirname(file)) as importer:
        with captured(workspace, log), reported(workspace), recording() as declarations:
            namespace = vars(importer.run_file(file))
        found = [
            _decorated(declaration, workspace, module, namespace)
            for declaration in declarations
            if _owner(declaration, request) == file
        ]
        return [*found, *_groups(module, namespace)]


def _owner(declaration: Declaration, request: Survey) -> str | None:
    """A file that imports another pipeline file does not declare that file's nodes again."""
    files = map(request.workspace.name_of, declaration.importing)
    return next((file for file in files if file in request.node_files), None)


def _decorated(
    declaration: Declaration, workspace: Workspace, module: Module, namespace: Mapping[str, Any]
) -> Found:
    places = [
        (file, line) for path, line in declaration.places if (file := workspace.name_of(path))
    ]
    place = places[0] if places else (module.file, 1)
    found = Found(declaration.document(), "decorated", place, None, "returns", [], None)
    for file, line in places:
        home = parse_module(file, workspace.source(file))
        if function := home.function_at(line):
            break
    else:
        return found
    found.body = _body(function)
    names = namespace if home is module else _globals_of(file, workspace)
    with suppress(TypeError, ValueError):  # It is no plain function, or a cell is still empty.
        names = {**names, **inspect.getclosurevars(inspect.unwrap(declaration.function)).nonlocals}
    found.references, constants = _references(home, function, names)
    if function in module.tree.body:
        found.entry = function.name
        if any(is_node_decorator(each, module) for each in function.decorator_list):
            found.declaring = sorted(constants | names_in(function.decorator_list))
    return found


def _globals_of(file: str, workspace: Workspace) -> Mapping[str, Any]:
    namespaces = (getattr(each, "__dict__", {}) for each in list(sys.modules.values()))
    return next(
        (each for each in namespaces if workspace.name_of(each.get("__file__")) == file), {}
    )


def _groups(module: Module, namespace: Mapping[str, Any]) -> Iterator[Found]:
    """The undecorated functions that build a `FeatureGroupDuckDB`, and the file if it does."""
    for function in module.functions.values():
        if any(is_node_decorator(each, module) for each in function.decorator_list):
            continue
        for call in group_calls(module, [function]):
            if _needs_arguments(function):
                message = (
                    f"`{function.name}` builds a feature group, so it is called with no arguments. "
                    "Give its parameters defaults, or remove them."
                )
                raise CodeError(message, module.file, function.lineno)
            arguments = Arguments(module, function, namespace)
            document = group_document(call, arguments)
            read, constants = _references(module, function, namespace)
            declaring = sorted(constants | arguments.constants_used)
            place = module.file, function.lineno
            yield Found(document, "dag_function", place, function.name, "returns", read, declaring)
    for call in group_calls(module, _top_level(module)):
        message = "Build the feature group inside a function, which is then called to run the node."
        raise CodeError(message, module.file, call.lineno)


def _needs_arguments(function: Function) -> bool:
    taken = function.args
    return len(taken.posonlyargs + taken.args) > len(taken.defaults) or None in taken.kw_defaults


def _top_level(module: Module) -> list[ast.AST]:
    nodes = (each.node for each in reached(module, None))
    return [node for node in nodes if not isinstance(node, Function | ast.ClassDef)]


def _references(
    module: Module, function: Function, namespace: Mapping[str, Any]
) -> tuple[list[Reference], set[str]]:
    """In the function, in the helpers of its file, and in the constants that they use."""
    found: list[Reference] = []
    constants: set[str] = set()
    contexts = {"ctx", *(each.arg for each in function.args.args[:1])}
    helpers = module.with_helpers(function)
    named = names_in(statement for helper in helpers for statement in helper.body)
    assignments: list[ast.stmt] = [
        node
        for node in module.tree.body
        if isinstance(node, ast.Assign) and names_in(node.targets) & named
    ]
    for scope in (*helpers, None):
        arguments = Arguments(module, scope, namespace)
        found += references(calls_in(scope.body if scope else assignments), arguments, contexts)
        constants |= arguments.constants_used
    return found, constants


def _body(function: Function) -> Body:
    returned = (node.value for node in walk(function.body) if isinstance(node, ast.Return))
    if any(value and not isinstance(value, ast.Constant) for value in returned):
        return "returns"
    does_nothing = all(
        isinstance(node, ast.Pass | ast.Return)
        or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
        for node in function.body
    )
    return "empty" if does_nothing else "procedure"
