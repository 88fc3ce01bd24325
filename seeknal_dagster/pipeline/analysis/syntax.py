"""A user's Python file, read without running it."""

import ast
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Any

from seeknal_dagster.pipeline.aliases import ALIASES
from seeknal_dagster.pipeline.runtime.failures import CodeError

Function = ast.FunctionDef | ast.AsyncFunctionDef

UNKNOWN: Any = object()
"""The value of an expression that only running the code could tell."""


class Module:
    def __init__(self, file: str, source: bytes) -> None:
        self.file = file
        try:
            self.tree = ast.parse(source, file)
        except (SyntaxError, ValueError) as error:
            message = f"SyntaxError: {getattr(error, 'msg', error)}"
            raise CodeError(message, file, getattr(error, "lineno", None)) from None

    @cached_property
    def imported_names(self) -> dict[str, str]:
        """What each imported name stands for, as in `{"pd": "pandas"}`."""
        names: dict[str, str] = {}
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Import):
                names |= {alias.asname: alias.name for alias in node.names if alias.asname}
            elif isinstance(node, ast.ImportFrom):
                for alias in node.names:
                    every = (
                        ALIASES.get(node.module or "", ()) if alias.name == "*" else [alias.name]
                    )
                    names |= {alias.asname or name: f"{node.module}.{name}" for name in every}
        return names

    @cached_property
    def functions(self) -> dict[str, Function]:
        return {node.name: node for node in self.tree.body if isinstance(node, Function)}

    @cached_property
    def _constants(self) -> dict[str, ast.expr]:
        """The names that are given a value exactly once in the whole file."""
        return assigned_once(self.tree)

    def dotted(self, node: ast.AST) -> str:
        """`pandas.read_csv` for `pd.read_csv`; `.read_text` for a method of a computed value."""
        if isinstance(node, ast.Attribute):
            return f"{self.dotted(node.value)}.{node.attr}"
        return self.imported_names.get(node.id, node.id) if isinstance(node, ast.Name) else ""

    def meaning(self, node: ast.AST) -> str | None:
        """Which of our names an expression is or calls, as `aliases` spells it."""
        called = node.func if isinstance(node, ast.Call) else node
        module, _, name = self.dotted(called).rpartition(".")
        return ALIASES.get(module, {}).get(name)

    def written(self, node: ast.expr | None) -> ast.expr | None:
        """Follow a constant's name to the expression that it was given."""
        known = dict(self._constants)
        while isinstance(node, ast.Name) and node.id in known:
            node = known.pop(node.id)
        return node

    def value(self, node: ast.expr | None) -> Any:
        """A literal, or a constant that holds one."""
        node = self.written(node)
        return UNKNOWN if node is None else literal(node)

    def function_at(self, line: int) -> Function | None:
        """The function whose decorators or `def` are on a line."""
        for node in self._all_functions:
            if min(each.lineno for each in (node, *node.decorator_list)) <= line <= node.lineno:
                return node
        return None

    @cached_property
    def _all_functions(self) -> list[Function]:
        return [node for node in ast.walk(self.tree) if isinstance(node, Function)]

    def with_helpers(self, function: Function) -> list[Function]:
        """A function, and those of the file that it names, directly or not."""
        found = [function]
        for each in found:
            named = (self.functions.get(name) for name in sorted(names_in(each.body)))
            found += [helper for helper in named if helper and helper not in found]
        return found


parse_module = lru_cache(maxsize=512)(Module)


def literal(node: ast.expr) -> Any:
    try:
        return ast.literal_eval(node)
    except ValueError, TypeError:
        return UNKNOWN


def walk(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    return (inner for node in nodes for inner in ast.walk(node))


def names_in(nodes: Iterable[ast.AST]) -> set[str]:
    return {node.id for node in walk(nodes) if isinstance(node, ast.Name)}


def calls_in(nodes: Iterable[ast.AST]) -> list[ast.Call]:
    """In the order in which they are written."""
    calls = (node for node in walk(nodes) if isinstance(node, ast.Call))
    return sorted(calls, key=lambda call: (call.lineno, call.col_offset))


def argument(call: ast.Call, position: int, *names: str) -> ast.expr | None:
    if position < len(call.args):
        return call.args[position]
    return next((keyword.value for keyword in call.keywords if keyword.arg in names), None)


def bound_names(scope: ast.AST) -> Counter[str]:
    """How often each name is given a value."""
    return Counter(
        node.arg if isinstance(node, ast.arg) else node.id
        for node in ast.walk(scope)
        if isinstance(node, ast.arg)
        or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
    )


def assigned_once(scope: ast.Module | Function) -> dict[str, ast.expr]:
    stores = bound_names(scope)
    return {
        target.id: statement.value
        for statement in scope.body
        if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value
        for target in assignment_targets(statement)
        if isinstance(target, ast.Name) and stores[target.id] == 1
    }


def assignment_targets(statement: ast.Assign | ast.AnnAssign) -> list[ast.expr]:
    return statement.targets if isinstance(statement, ast.Assign) else [statement.target]
