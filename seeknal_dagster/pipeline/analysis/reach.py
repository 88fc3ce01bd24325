"""The statements of a file that can affect one function's result. When unsure, one is kept."""

import ast
from collections.abc import Iterable, Iterator
from copy import deepcopy
from functools import lru_cache
from typing import NamedTuple

from seeknal_dagster.pipeline.aliases import GROUP_CLASSES, MATERIALIZE, NODE_DECORATORS
from seeknal_dagster.pipeline.analysis.syntax import (
    UNKNOWN,
    Function,
    Module,
    assignment_targets,
    calls_in,
    literal,
    names_in,
    walk,
)

_DOCUMENTATION = ("description", "owner", "tags")
_REACH_ANY_NAME = {"globals", "eval", "exec", "__import__"}
_MAIN_GUARDS = ("__name__ == '__main__'", "'__main__' == __name__")


class Statement(NamedTuple):
    node: ast.stmt
    text: str
    """Without comments, formatting and documentation."""
    defines: frozenset[str]
    """Empty when it may do more than give names a value, so that every function depends on it."""
    uses: frozenset[str]


def reached(
    module: Module, names: Iterable[str] | None, *, effects: bool = True
) -> list[Statement]:
    """What `names` need, or the whole file. `effects` adds all that may act on its own."""
    statements = _statements(module)
    if names is None:
        return statements
    needed = set(names)
    kept: set[int] = set()
    while new := {
        at
        for at, each in enumerate(statements)
        if at not in kept and _is_needed(each, needed, effects)
    }:
        kept |= new
        needed.update(*(statements[at].uses for at in new))
    if needed & _REACH_ANY_NAME:
        return statements
    return [_as_seen_by_one_function(statements[at]) for at in sorted(kept)]


def _as_seen_by_one_function(statement: Statement) -> Statement:
    """An unused import is followed, but another function's taking it into use changes nothing."""
    node = statement.node
    is_import = isinstance(node, ast.Import | ast.ImportFrom) and node.names[0].name != "*"
    return statement._replace(text="") if is_import and not statement.defines else statement


def _is_needed(statement: Statement, needed: set[str], effects: bool) -> bool:
    if statement.defines:
        return not needed.isdisjoint(statement.defines)
    return effects or not needed.isdisjoint(statement.uses)


@lru_cache(maxsize=512)
def _statements(module: Module) -> list[Statement]:
    tree = _WithoutDocumentation(module).visit(deepcopy(module.tree))
    mentioned = names_in([module.tree])
    statements = []
    for node in _one_import_each(tree.body):
        uses = names_in([node])
        if any(module.dotted(each) == "sys.modules" for each in ast.walk(node)):
            uses.add("globals")
        defines = frozenset(_defined(node, module, mentioned))
        statements.append(Statement(node, ast.unparse(node), defines, frozenset(uses)))
    return statements


def _one_import_each(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in body:
        if isinstance(node, ast.Import):
            yield from (ast.Import([alias]) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (ast.ImportFrom(node.module, [alias], node.level) for alias in node.names)
        elif isinstance(node, ast.If) and ast.unparse(node.test) in _MAIN_GUARDS:
            yield from node.orelse
        else:
            yield node


def _defined(node: ast.stmt, module: Module, mentioned: set[str]) -> set[str]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        name = node.names[0].asname or node.names[0].name.partition(".")[0]
        is_ours = module.meaning(ast.Name(name)) is not None
        return {name} if is_ours or name in mentioned else set()  # Else it is there for an effect.
    if isinstance(node, Function):
        others = [each for each in node.decorator_list if not _is_harmless(each, module)]
        is_node = len(others) < len(node.decorator_list)
        return {node.name} if is_node or not others else set()
    if isinstance(node, ast.ClassDef):
        is_plain = all(_is_harmless(each, module) for each in node.decorator_list)
        return {node.name} if is_plain and not (node.bases or node.keywords) else set()
    if isinstance(node, ast.Assign | ast.AnnAssign) and not calls_in([node]):
        targets = assignment_targets(node)
        if not any(isinstance(each, ast.Attribute | ast.Subscript) for each in walk(targets)):
            return names_in(targets)
    return set()


def _is_harmless(decorator: ast.expr, module: Module) -> bool:
    name = module.dotted(decorator.func if isinstance(decorator, ast.Call) else decorator)
    return name.startswith(("functools.", "dataclasses.")) or is_node_decorator(decorator, module)


def is_node_decorator(node: ast.AST, module: Module) -> bool:
    return module.meaning(node) in NODE_DECORATORS.values()


class _WithoutDocumentation(ast.NodeTransformer):
    """Also drops what a decorator states outright, since the node's own keys hold that."""

    def __init__(self, module: Module) -> None:
        self._module = module

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.decorator_list = [
            each
            for each in node.decorator_list
            if self._module.meaning(each) not in MATERIALIZE.values()
        ]
        for call in node.decorator_list:
            if isinstance(call, ast.Call) and is_node_decorator(call, self._module):
                call.args = [each for each in call.args if literal(each) is UNKNOWN]
                call.keywords = [
                    keyword
                    for keyword in call.keywords
                    if keyword.arg not in (*_DOCUMENTATION, "materialization")
                    and literal(keyword.value) is UNKNOWN
                ]
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if self._module.meaning(node) in GROUP_CLASSES.values():
            node.keywords = [each for each in node.keywords if each.arg not in _DOCUMENTATION]
        return self.generic_visit(node)
