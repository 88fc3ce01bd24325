"""Calls of table functions, with their lambdas, filters and windows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from sqlglot import exp

from seeknal_dagster.dialects.to_duckdb.functions import FUNCTIONS
from seeknal_dagster.dialects.to_duckdb.functions.binding import Argument, call
from seeknal_dagster.dialects.to_duckdb.functions.definition import Aggregation, Function
from seeknal_dagster.dialects.to_duckdb.parser import expect, refusal
from seeknal_dagster.dialects.to_duckdb.scopes import Field, Scope
from seeknal_dagster.dialects.to_duckdb.semantics.casts import cast
from seeknal_dagster.dialects.to_duckdb.semantics.coercion import coerce
from seeknal_dagster.dialects.to_duckdb.semantics.logic import sort_key
from seeknal_dagster.dialects.to_duckdb.semantics.values import Lambda, Refusal, Value, listed, text
from seeknal_dagster.engines.datatypes import BOOLEAN, parse_type

if TYPE_CHECKING:
    from seeknal_dagster.dialects.to_duckdb.expressions import Expressions

_CAST_FUNCTIONS = (
    "boolean tinyint smallint int bigint float double decimal date timestamp binary string"
)
# With three arguments these names mean another function, whose first is a bare unit.
_WITH_UNIT = {
    **dict.fromkeys(["timestampadd", "dateadd", "date_add"], "timestampadd"),
    **dict.fromkeys(["timestampdiff", "datediff", "date_diff", "timediff"], "timestampdiff"),
}
_ORDERED_SETS = {"percentile_cont": "percentile", "percentile_disc": "percentile_approx"}


def find_function(name: str) -> Function:
    function = FUNCTIONS.get(name.lower())
    if function is None or function.duckdb is None:
        raise Refusal(f"The function `{name}`")
    return function


def apply(name: str, *arguments: Argument) -> Value:
    result: Value = call(find_function(name), arguments)
    return result


def is_generator(node: exp.Expr) -> bool:
    function = FUNCTIONS.get(node.name.lower()) if isinstance(node, exp.Anonymous) else None
    return function is not None and function.role == "generator"


def generate(translate: Expressions, node: exp.Expr) -> dict[str, Value]:
    """One array for each column that a generator gives."""
    if not is_generator(node):
        raise refusal(node)
    columns: dict[str, Value] = call(
        find_function(node.name), list(map(translate, node.expressions))
    )
    return columns


def translate_call(translate: Expressions, node: exp.Expr) -> Value:
    node, over, order = _clauses(translate, node)
    if not isinstance(node, exp.Anonymous):
        raise refusal(node)
    name, nodes = node.name.lower(), list(node.expressions)
    if nodes and isinstance(nodes[0], exp.IgnoreNulls):
        nodes[0], over = nodes[0].this, replace(over, ignore_nulls=True)
    if nodes and isinstance(nodes[0], exp.Distinct):
        nodes[:1], over = nodes[0].expressions, replace(over, distinct=True)
    if name in _ORDERED_SETS and len(order) == 1 and not order[0].args.get("desc"):
        measured = exp.cast(order[0].this, exp.DType.DOUBLE)
        name, nodes, order = _ORDERED_SETS[name], [measured, *nodes], []
    if name == "grouping_id" and not nodes and (select := node.find_ancestor(exp.Select)):
        nodes = grouping_keys(select)
    if over == Aggregation() and not order and (special := _special_call(translate, name, nodes)):
        return special
    function = find_function(name)
    if function.role == "scalar" and over == Aggregation() and not order:
        return apply(name, *_arguments(translate, nodes))
    if function.role in ("scalar", "generator") or (order and function.name != "listagg"):
        raise refusal(node.parent or node)
    if over.window is None:
        translate = translate.within(translate.scope.inside_aggregate())
    if name == "count" and len(nodes) == 1 and isinstance(nodes[0], exp.Star) and not over.distinct:
        nodes = []
    over = replace(over, order=order_keys(translate, order))
    result: Value = call(function, _arguments(translate, nodes), over)
    return result


def _clauses(
    translate: Expressions, node: exp.Expr
) -> tuple[exp.Expr, Aggregation, list[exp.Expr]]:
    """The bare call, the clauses around it, and the keys of WITHIN GROUP."""
    over, order = Aggregation(), []
    while True:
        match node:
            case exp.Window():
                over = replace(over, window=_window(translate, node))
            case exp.Filter():
                inner = translate.within(translate.scope.inside_aggregate())
                over = replace(over, filter=coerce(inner(node.expression.this), BOOLEAN))
            case exp.IgnoreNulls():
                over = replace(over, ignore_nulls=True)
            case exp.WithinGroup():
                order = node.expression.expressions
            case exp.RespectNulls():
                pass
            case _:
                return node, over, order
        node = node.this


def _special_call(translate: Expressions, name: str, nodes: list[exp.Expr]) -> Value | None:
    """Calls whose arguments are more than values."""
    if name in _CAST_FUNCTIONS.split() and len(nodes) == 1:
        return cast(translate(nodes[0]), parse_type(name))
    if name in _WITH_UNIT and len(nodes) == 3:
        return apply(_WITH_UNIT[name], text(nodes[0].name), *map(translate, nodes[1:]))
    if name in ("ltrim", "rtrim") and len(nodes) == 2:
        return apply(name, *map(translate, reversed(nodes)))
    if name == "struct":
        return struct(translate, nodes)
    if name == "arrays_zip":
        named = [(text(own_name(node) or str(n)), translate(node)) for n, node in enumerate(nodes)]
        return apply(name, *(part for pair in named for part in pair))
    return None


def struct(translate: Expressions, nodes: Sequence[exp.Expr]) -> Value:
    members = [pair for node in nodes for pair in _named_values(translate, node)]
    pairs = ((text(name or f"col{n}"), value) for n, (name, value) in enumerate(members, 1))
    return apply("named_struct", *(part for pair in pairs for part in pair))


def grouping_keys(select: exp.Expr) -> list[exp.Expr]:
    """Each expression of GROUP BY once, out of any rollups, cubes and sets."""

    def keys(node: exp.Expr) -> Iterator[exp.Expr]:
        if isinstance(
            node, exp.Group | exp.Rollup | exp.Cube | exp.GroupingSets | exp.Tuple | exp.Paren
        ):
            for child in node.iter_expressions():
                yield from keys(child)
        else:
            yield node

    group = select.args.get("group")
    return list(dict.fromkeys(keys(group))) if group else []


def own_name(node: exp.Expr) -> str:
    """The name that a column, a field or an alias brings with it."""
    return (
        node.output_name
        if isinstance(node, exp.Alias | exp.Column | exp.Dot | exp.Identifier)
        else ""
    )


def expand_star(translate: Expressions, node: exp.Expr) -> list[tuple[str, Value]]:
    star = node.this if isinstance(node, exp.Column) else node
    expect(star, "except_")
    qualifier = [part.name for part in node.parts[:-1]] if isinstance(node, exp.Column) else []
    columns = translate.scope.star(qualifier)
    for column in star.args.get("except_") or []:
        unwanted = (
            translate(column)
            if column.table or not qualifier
            else translate.scope.resolve([*qualifier, column.name])
        )
        if all(value != unwanted for _, value in columns):
            raise refusal(node)
        columns = [(name, value) for name, value in columns if value != unwanted]
    return columns


def is_star(node: exp.Expr) -> bool:
    return isinstance(node, exp.Star | exp.Column) and node.is_star


def _named_values(translate: Expressions, node: exp.Expr) -> list[tuple[str, Value]]:
    if is_star(node):
        return expand_star(translate, node)
    return [(own_name(node), translate(node.unalias()))]


def _arguments(translate: Expressions, nodes: Sequence[exp.Expr]) -> list[Argument]:
    arguments: list[Argument] = []
    for node in nodes:
        if isinstance(node, exp.Lambda):
            arguments.append(_lambda(translate, node))
        else:
            arguments += [value for _, value in _named_values(translate, node)]
    return arguments


def _lambda(translate: Expressions, node: exp.Lambda) -> Lambda:
    names = [parameter.name for parameter in node.expressions]
    depth = translate.lambda_depth + 1

    def body(*values: Value) -> Value:
        scope = Scope(list(map(Field, names, values, strict=False)), translate.scope)
        return replace(translate, scope=scope, lambda_depth=depth)(node.this)

    return Lambda(tuple(f"_x{depth}_{position}" for position in range(len(names))), body)


def direction(node: exp.Expr) -> str:
    """The parser has already filled in Spark's default: NULL is the smallest value."""
    expect(node, "this", "desc", "nulls_first")
    way = "DESC" if node.args.get("desc") else "ASC"
    return f"{way} NULLS {'FIRST' if node.args.get('nulls_first') else 'LAST'}"


def order_keys(translate: Expressions, keys: Sequence[exp.Expr]) -> str:
    return listed(f"{sort_key(translate(key.this))} {direction(key)}" for key in keys)


def _window(translate: Expressions, node: exp.Window) -> str:
    if named := node.args.get("alias"):
        expect(node, "this", "alias", "over")
        if named.name.lower() not in translate.windows:
            raise Refusal(f"The undefined window `{named.name}`")
        return _window(translate, translate.windows[named.name.lower()])
    expect(node, "this", "partition_by", "order", "spec", "over")
    clauses = []
    if keys := node.args.get("partition_by"):
        clauses.append(f"PARTITION BY {listed(map(translate, keys))}")
    if order := node.args.get("order"):
        clauses.append(f"ORDER BY {order_keys(translate, order.expressions)}")
    if frame := node.args.get("spec"):
        expect(frame, "kind", "start", "start_side", "end", "end_side")
        start, end = (_bound(translate, frame, side) for side in ("start", "end"))
        clauses.append(f"{frame.text('kind').upper()} BETWEEN {start} AND {end}")
    return " ".join(clauses)


def _bound(translate: Expressions, frame: exp.Expr, side: str) -> str:
    offset = frame.args.get(side) or "CURRENT ROW"
    distance = offset if isinstance(offset, str) else translate(offset)
    return f"{distance} {frame.text(f'{side}_side').upper()}".strip()
