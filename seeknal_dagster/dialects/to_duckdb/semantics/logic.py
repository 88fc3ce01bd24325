"""Comparisons, ordering and conditions."""

import re
from collections.abc import Sequence

from seeknal_dagster.dialects.to_duckdb.semantics.casts import cast
from seeknal_dagster.dialects.to_duckdb.semantics.coercion import coerce, common_type, unify
from seeknal_dagster.dialects.to_duckdb.semantics.python_functions import PREFIX
from seeknal_dagster.dialects.to_duckdb.semantics.values import (
    Value,
    condition,
    each,
    fields,
    listed,
    once,
    unless_null,
)
from seeknal_dagster.engines.datatypes import BOOLEAN, MAX_PRECISION, VOID

_MAY_RAISE = re.compile(rf"\berror\(|\btrunc\(| \* |{PREFIX}")


def comparable(*values: Value) -> list[Value]:
    """As `unify`, but without casts that DuckDB does not need and that would hide a column."""
    type_ = common_type(value.type for value in values)
    is_exact = all(value.type.is_integer or value.type.is_decimal for value in values)
    if is_exact and type_.precision < MAX_PRECISION:
        return list(values)
    return [cast(value, type_) for value in values]


def compare(operator: str, left: Value, right: Value) -> Value:
    left, right = comparable(left, right)
    if operator in ("<", "<=", ">", ">="):
        left, right = sort_key(left), sort_key(right)
    return condition(f"{left} {operator} {right}")


def is_in(value: Value, candidates: Sequence[Value]) -> Value:
    value, *others = comparable(value, *candidates)
    return condition(f"{value} IN ({listed(others)})")


def sort_key(value: Value) -> Value:
    """Inside an array or a struct, Spark sorts NULL first and DuckDB sorts it last."""

    def member(inner: Value) -> Value:
        return Value(f"row({inner} IS NOT NULL, {sort_key(inner)})", VOID)

    def of_struct(struct: Value) -> Value:
        members = listed(map(member, fields(struct).values()))
        return Value(unless_null(f"row({members})", struct), VOID)

    if value.type.name == "array":
        return each(value, member)
    return once(of_struct, value) if value.type.name == "struct" else value


def connect(connector: str, terms: Sequence[Value], unguarded: Sequence[bool] = ()) -> Value:
    """AND or OR. As in Spark, a term cannot raise on a row that earlier terms have settled.

    DuckDB may evaluate every term on every row, so `n <> 0 AND x / n > 1` needs a guard.
    """
    terms = [coerce(term, BOOLEAN) for term in terms]
    settled = "false" if connector == "AND" else "true"
    written = []
    for position, term in enumerate(terms):
        earlier = [before for before in terms[:position] if "random()" not in before.sql]
        if earlier and _MAY_RAISE.search(term.sql) and not any(unguarded[position:][:1]):
            guards = " ".join(f"WHEN {before} = {settled} THEN {settled}" for before in earlier)
            written.append(f"CASE {guards} ELSE {term} END")
        else:
            written.append(term.sql)
    return condition(f" {connector} ".join(written))


def choose(tests: Sequence[Value], results: Sequence[Value]) -> Value:
    """CASE. There is one result more than there are tests, for ELSE."""
    *results, otherwise = unify(*results)
    branches = " ".join(
        f"WHEN {coerce(test, BOOLEAN)} THEN {result}"
        for test, result in zip(tests, results, strict=True)
    )
    return Value(f"CASE {branches} ELSE {otherwise} END", otherwise.type)
