"""The name that Spark gives a selected expression with no alias."""

from sqlglot import exp

from seeknal_dagster.dialects.to_duckdb.function_calls import own_name
from seeknal_dagster.dialects.to_duckdb.parser import written

_OPERATORS: dict[object, str] = {
    **{exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/", exp.Mod: "%"},
    **{exp.EQ: "=", exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="},
    **{exp.And: "AND", exp.Or: "OR"},
}


def column_name(node: exp.Expr) -> str:
    """Exact for columns, fields, casts of them, literals, operators and most plain calls."""
    while isinstance(node, exp.Paren):
        node = node.this
    inner = node
    while isinstance(inner, exp.Cast):
        inner = inner.this
    return own_name(inner) or _spelled(node)


def _spelled(node: exp.Expr) -> str:
    if type(node) in _OPERATORS:
        return f"({_spelled(node.this)} {_OPERATORS[type(node)]} {_spelled(node.expression)})"
    match node:
        case exp.Column() | exp.Literal():
            return node.name
        case exp.Paren():
            return _spelled(node.this)
        case exp.Star():
            return "1"
        case exp.Distinct():
            return f"DISTINCT {', '.join(map(_spelled, node.expressions))}"
        case exp.Anonymous():
            return f"{node.name.lower()}({', '.join(map(_spelled, node.expressions))})"
    return written(node)
