"""Arithmetic against a second operand."""

from functools import partial

from seeknal_dagster.dialects.to_duckdb.functions.definition import Category
from seeknal_dagster.dialects.to_duckdb.semantics.arithmetic import calculate
from seeknal_dagster.dialects.to_duckdb.semantics.values import Refusal, Value, once, typed

category = Category("Arithmetic")


def _lenient(operator: str, left: Value, right: Value) -> Value:
    if not all(value.type.is_numeric or value.type.name == "void" for value in (left, right)):
        raise Refusal(f"A try_ function of {left.type} and {right.type}")
    return calculate(operator, left, right, lenient=True)


def _add_operator(
    name: str, operator: str, meaning: str, result: str, failure: tuple[str, int, None]
) -> None:
    category.add(
        f"{name}(input: number, value: number)",
        meaning,
        ("7", 2, result),
        partial(calculate, operator) if name == "mod" else None,
        spark=f"({{input}} {operator} {{value}})",
        lenient=f"try_{name}",
    )
    category.add(
        f"try_{name}(input: any, value: any)",
        f"As `{name}`, with NULL in place of an error.",
        failure,
        partial(_lenient, operator),
    )


_add_operator("add", "+", "Adds the value.", "9", ("2147483647", 1, None))
_add_operator("subtract", "-", "Subtracts the value.", "5", ("-2147483647", 2, None))
_add_operator("multiply", "*", "Multiplies by the value.", "14", ("2147483647", 2, None))
_add_operator("divide", "/", "Divides by the value. Zero is an error.", "3.5", ("7", 0, None))
_add_operator("mod", "%", "The remainder, with the sign of the input.", "1", ("7", 0, None))


@category.define(
    "pmod(input: number, value: number)",
    "The remainder, made positive.",
    ("-7", 3, "2"),
    safe_when="{value} <> 0",
)
def _pmod(value: Value, divisor: Value) -> Value:
    def made_positive(rest: Value) -> Value:
        wrapped = calculate("%", calculate("+", rest, divisor), divisor)
        return typed(f"CASE WHEN {rest} < 0 THEN {wrapped} ELSE {rest} END", rest.type)

    return once(made_positive, calculate("%", value, divisor))
