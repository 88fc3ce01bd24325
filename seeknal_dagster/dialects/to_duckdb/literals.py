"""Literals, with the types that Spark gives them."""

from decimal import Decimal

from sqlglot import exp

from seeknal_dagster.dialects.to_duckdb.parser import refusal, written
from seeknal_dagster.dialects.to_duckdb.semantics import intervals
from seeknal_dagster.dialects.to_duckdb.semantics.java_regex import mend
from seeknal_dagster.dialects.to_duckdb.semantics.values import (
    NULL,
    Value,
    atom,
    boolean,
    integer,
    text,
)
from seeknal_dagster.engines.datatypes import BINARY, DOUBLE, MAX_PRECISION, decimal


def read_literal(node: exp.Expr) -> Value | None:
    match node:
        case exp.Null():
            return NULL
        case exp.Boolean():
            return boolean(node.this)
        case exp.RawString() | exp.Literal(is_string=True):
            # Spark spells a character beyond the first plane as two `\u` escapes.
            return text(mend(node.this))
        case exp.Concat() if all(isinstance(part, exp.Literal) for part in node.expressions):
            return text("".join(part.this for part in node.expressions))
        case exp.Literal():
            return _number(node, node.this)
        case exp.Neg(this=exp.Literal(is_string=False)):
            return _number(node, f"-{node.this.this}")
        case exp.HexString():
            return atom(f"unhex('{node.this}')", BINARY)
        case exp.Interval(this=exp.Literal()):
            unit = written(node.args["unit"]) if node.args.get("unit") else ""
            if " TO " in unit:
                return intervals.literal(node.this.name, unit)
            return intervals.literal(f"{node.this.name} {unit}")
    return None


def _number(node: exp.Expr, digits: str) -> Value:
    if "e" in digits.lower():
        return Value(f"CAST('{digits}' AS DOUBLE)", DOUBLE, float(digits), is_atom=True)
    if len(digits.lstrip("-0").replace(".", "")) > MAX_PRECISION:
        raise refusal(node)
    if "." not in digits:
        return integer(int(digits))
    number = Decimal(digits)
    scale = len(digits.partition(".")[2])
    type_ = decimal(max(len(number.as_tuple().digits), scale), scale)
    return Value(f"CAST('{digits}' AS {type_.duckdb})", type_, number, is_atom=True)
