"""NULL handling, choices and membership."""

from seeknal_dagster.dialects.to_duckdb.functions.definition import Category
from seeknal_dagster.dialects.to_duckdb.semantics.coercion import reject_mixed_text, unify
from seeknal_dagster.dialects.to_duckdb.semantics.logic import choose, compare
from seeknal_dagster.dialects.to_duckdb.semantics.values import (
    NULL,
    Refusal,
    Value,
    condition,
    integer,
    listed,
    typed,
)
from seeknal_dagster.engines.datatypes import VOID

category = Category("Conditional / Null Handling")


@category.define(
    "coalesce(input: same, *values: same?)",
    "The first value that is not NULL.",
    ("CAST(NULL AS STRING)", ["none"], "none"),
)
def _coalesce(*values: Value) -> Value:
    return typed(f"coalesce({listed(values)})", values[0].type)


category.add(
    "nvl(input: same, value: same)",
    "The value in place of NULL.",
    ("CAST(NULL AS INT)", 0, "0"),
    _coalesce,
    aliases="ifnull",
)
category.add(
    "nvl2(input: any, then: any, otherwise: any)",
    "`then` unless the input is NULL.",
    ("'x'", "set", "unset", "set"),
    lambda value, *results: choose([condition(f"{value} IS NOT NULL")], results),
    null_is_answer=True,
)


@category.define(
    "nullif(input: any, value: any)",
    "NULL in place of the value.",
    ("'n/a'", "n/a", None),
    null_is_answer=True,
)
def _nullif(value: Value, unwanted: Value) -> Value:
    return choose([compare("=", value, unwanted)], [NULL, value])


category.add(
    "nullifzero(input: any)",
    "NULL in place of 0.",
    ("0", None),
    lambda value: _nullif(value, integer(0)),
    null_is_answer=True,
)
category.add(
    "zeroifnull(input: any)",
    "0 in place of NULL.",
    ("CAST(NULL AS INT)", "0"),
    lambda value: _coalesce(*unify(value, integer(0))),
)


@category.define(
    "nanvl(input: number, value: number)", "The value in place of NaN.", ("double('NaN')", 0, "0.0")
)
def _nanvl(value: Value, replacement: Value) -> Value:
    if not value.type.is_floating:
        raise Refusal(f"nanvl of {value.type}")
    return choose([condition(f"isnan({value})")], [replacement, value])


category.add(
    "isnull(input: any) -> boolean", "Whether it is NULL.", ("1", "false"), "{input} IS NULL"
)
category.add(
    "isnotnull(input: any) -> boolean",
    "Whether it is not NULL.",
    ("1", "true"),
    "{input} IS NOT NULL",
)
category.add(
    "isnan(input: double) -> boolean",
    "Whether it is NaN.",
    ("double('NaN')", "true"),
    "coalesce(isnan({input}), false)",
)
category.add(
    "equal_null(input: same, value: same)",
    "Whether the two are equal or both NULL.",
    ("1", 1, "true"),
    lambda left, right: compare("IS NOT DISTINCT FROM", left, right),
)
category.add(
    "if(input: boolean, then: any, otherwise: any)",
    "`then` where the input is true.",
    ("false", "yes", "no", "no"),
    lambda test, *results: choose([test], results),
    null_is_answer=True,
)
category.add(
    "case_when(input: any, condition: sql, then: any, otherwise: any?)",
    "`then` where a SQL condition holds. Elsewhere `otherwise`, or by default the input.",
    ("-5", "{input} < 0", 0, "0"),
    spark=lambda value, test, then, otherwise=None: f"if({test}, {then}, {otherwise or value})",
    null_is_answer=True,
)
category.add(
    "isin(input: same, *values: same)",
    "Whether it is one of the values.",
    ("'b'", ["a", "b"], "true"),
    spark="({input} IN ({values}))",
    null_is_answer=True,
)
category.add(
    "between(input: same, lower: same, upper: same)",
    "Whether it lies between the bounds, both included.",
    ("5", 1, 5, "true"),
    spark="({input} BETWEEN {lower} AND {upper})",
)


def _add_extreme(name: str, word: str, result: str) -> None:
    def extreme(*given: Value) -> Value:
        reject_mixed_text(*(value.type for value in given))
        values = unify(*given)
        if values[0].type.children:
            raise Refusal(f"{name} of {values[0].type}")
        return typed(f"{name}({listed(values)})", values[0].type)

    category.add(
        f"{name}(input: any, *values: any)",
        f"The {word} value that is not NULL.",
        ("3", [7, None], result),
        extreme,
    )


_add_extreme("greatest", "largest", "7")
_add_extreme("least", "smallest", "3")

category.add(
    "raise_error(message: string)",
    "Fails with the message.",
    ("if(1 > 0, 'fine', raise_error('no'))", "fine"),
    lambda message: Value(f"error(coalesce({message}, 'null'))", VOID),
    sql_only=True,
)
category.add(
    "assert_true(condition: boolean, message: string = 'The condition is not true')",
    "NULL where the condition is true. Elsewhere it fails.",
    ("assert_true(1 > 0)", None),
    lambda test, message: Value(f"if({test}, NULL, error(coalesce({message}, 'null')))", VOID),
    sql_only=True,
)
