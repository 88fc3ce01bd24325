"""The nodes that a function reads, and the groups that it builds, found without calling it."""

import ast
from collections.abc import Iterator, Mapping
from pkgutil import resolve_name
from typing import Any, NamedTuple

from seeknal_dagster.pipeline.aliases import DAG_FUNCTIONS, GROUP_CLASSES
from seeknal_dagster.pipeline.analysis.syntax import (
    UNKNOWN,
    Function,
    Module,
    argument,
    assigned_once,
    bound_names,
    calls_in,
    names_in,
)
from seeknal_dagster.pipeline.api.materialization import given
from seeknal_dagster.pipeline.runtime.failures import CodeError

_DAG_NAMES = {meaning: name for name, meaning in DAG_FUNCTIONS.items()}
_DEFINITION_KINDS = {
    "use_transform": "transform",
    "use_rule": "rule",
    "use_aggregation": "aggregation",
}
_FAILED_EVALUATION = (
    ArithmeticError,
    AttributeError,
    LookupError,
    NameError,
    SyntaxError,
    TypeError,
    ValueError,
)
_GROUP_ARGUMENTS = ("name", "entity", "materialization", "description", "owner", "tags")


class Reference(NamedTuple):
    by: str
    """`id`, `name` (a bare one), `entity` (all of its groups) or `inline` (a source)."""
    value: Any
    file: str
    line: int


class Arguments:
    """Works out arguments from an imported file's constants, and calls none of its functions."""

    def __init__(
        self, module: Module, function: Function | None, namespace: Mapping[str, Any]
    ) -> None:
        self.module, self._namespace = module, namespace
        self._locals = bound_names(function) if function else {}
        self._assigned = assigned_once(function) if function else {}
        self._problem = ""
        self.constants_used: set[str] = set()

    def value(self, node: ast.expr, trail: frozenset[str] = frozenset()) -> Any:
        for call in calls_in([node]):
            is_known = self.module.meaning(call) in GROUP_CLASSES.values()
            if not (is_known or self.module.dotted(call.func) in ("dict", "list", "tuple")):
                return UNKNOWN
        names = dict(self._namespace)
        for name in names_in([node]):
            if name in self._assigned and name not in trail:
                names[name] = self.value(self._assigned[name], trail | {name})
            elif name in self._locals:
                return UNKNOWN
            elif meaning := self.module.meaning(ast.Name(name)):  # It may be imported in the body.
                names[name] = resolve_name(meaning)
            if names.get(name) is UNKNOWN:
                return UNKNOWN
            self.constants_used.add(name)
        try:
            return eval(compile(ast.Expression(node), "<argument>", "eval"), names)
        except _FAILED_EVALUATION as error:
            self._problem = f" {type(error).__name__}: {error}"
            return UNKNOWN

    def required(self, call: ast.Call, node: ast.expr | None, what: str) -> Any:
        self._problem = ""
        value = UNKNOWN if node is None else self.value(node)
        if value is UNKNOWN:
            raise CodeError(
                f"The {what} in `{ast.unparse(call.func)}(...)` must be known without running the "
                f"function. Write it out, or use a constant.{self._problem}",
                self.module.file,
                call.lineno,
            )
        return value


def references(
    calls: list[ast.Call], arguments: Arguments, contexts: set[str]
) -> Iterator[Reference]:
    """`contexts` are the names by which the code knows `ctx`."""
    module = arguments.module
    for call in calls:
        first = call.args[0] if call.args else next((k.value for k in call.keywords), None)
        receiver, _, method = module.dotted(call.func).rpartition(".")
        place = module.file, call.lineno
        if receiver in contexts and method in ("ref", "features", "entity") and first:
            if isinstance(value := arguments.value(first), str):
                yield Reference("id" if method == "ref" else "entity", value, *place)
        elif function := _DAG_NAMES.get(module.meaning(call) or ""):
            name = str(arguments.required(call, first, "name"))
            if function == "ref":
                yield Reference("name", name, *place)
            elif function == "source" and (table := argument(call, 1, "table")):
                yield Reference("inline", _inline_source(call, name, table, arguments), *place)
            else:
                kind = _DEFINITION_KINDS.get(function, "source")
                yield Reference("id", f"{kind}.{name.removeprefix(f'{kind}.')}", *place)


def _inline_source(
    call: ast.Call, type: str, table: ast.expr, arguments: Arguments
) -> dict[str, Any]:
    name = str(arguments.required(call, table, "table"))
    params: dict[str, Any] = {}
    for keyword in call.keywords[0 if call.args else 1 :]:
        if keyword.value is not table:
            value = arguments.required(call, keyword.value, "options")
            params |= value if keyword.arg in (None, "params") else {keyword.arg: value}
    keys = {"kind": "source", "name": name, "source": type, "table": name}
    return given(keys | {"params": params or None})


def group_calls(module: Module, nodes: list[ast.AST]) -> list[ast.Call]:
    group_class = GROUP_CLASSES["FeatureGroupDuckDB"]
    return [call for call in calls_in(nodes) if module.meaning(call) == group_class]


def group_document(call: ast.Call, arguments: Arguments) -> dict[str, Any]:
    keys = {
        name: arguments.required(call, node, f"`{name}`")
        for position, name in enumerate(_GROUP_ARGUMENTS)
        if (node := argument(call, position, name)) or name == "name"
    }
    return given({"kind": "feature_group", **keys})
