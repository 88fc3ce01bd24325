"""Functions of a collection and a lambda."""

from seeknal_dagster.dialects.to_duckdb.functions.definition import Category
from seeknal_dagster.dialects.to_duckdb.semantics.casts import cast
from seeknal_dagster.dialects.to_duckdb.semantics.coercion import coerce, unify
from seeknal_dagster.dialects.to_duckdb.semantics.values import (
    Lambda,
    Value,
    each,
    listed,
    map_entries,
    map_keys,
    map_values,
    typed,
    unless_null,
)
from seeknal_dagster.engines.datatypes import BOOLEAN, INT, array_of, map_of

category = Category("Array")

_NUMBERS = "array(1, 2, 3)"
_PRICES = "map('a', 1, 'b', 2)"


def _per_element(name: str, array: Value, function: Lambda) -> tuple[str, Value]:
    """The SQL of DuckDB's function `name` over the array, and the lambda's body."""
    body = function.over(array.type.element, INT)
    element, *index = function.variables
    if not index:
        return f"{name}({array}, lambda {element}: {body})", body
    from_zero = f"invoke(lambda {index[0]}: {body}, CAST({index[0]}_1 - 1 AS INTEGER))"
    return f"{name}({array}, lambda {element}, {index[0]}_1: {from_zero})", body


def _applied(function: Lambda, *arguments: Value) -> Value:
    body = function.over(*(argument.type for argument in arguments))
    return Value(
        f"invoke(lambda {listed(function.variables)}: {body}, {listed(arguments)})", body.type
    )


def _on_entry(function: Lambda, entry: Value) -> Value:
    key, value = entry.type.children
    return _applied(function, Value(f"{entry}.key", key), Value(f"{entry}.value", value))


@category.define(
    "transform(input: array, lambda: lambda)",
    "Applies the lambda to each element. A second parameter is the index from 0.",
    (_NUMBERS, "x -> x * 2", "[2, 4, 6]"),
)
def _transform(array: Value, function: Lambda) -> Value:
    sql, body = _per_element("list_transform", array, function)
    return typed(sql, array_of(body.type))


category.add(
    "filter(input: array, lambda: lambda)",
    "Keeps the elements for which the lambda holds.",
    (_NUMBERS, "x -> x > 1", "[2, 3]"),
    lambda array, function: typed(_per_element("list_filter", array, function)[0], array.type),
)


def _add_quantifier(name: str, word: str, deciding: bool, result: str) -> None:
    def quantify(array: Value, function: Lambda) -> Value:
        tests = coerce(_transform(array, function), array_of(BOOLEAN))
        verdict = (
            f"CASE WHEN list_contains(_t, {deciding}) THEN {deciding} "
            f"WHEN list_count(_t) = len(_t) THEN {not deciding} END"
        )
        return typed(f"invoke(lambda _t: {verdict}, {tests})", BOOLEAN)

    category.add(
        f"{name}(input: array, lambda: lambda)",
        f"Whether the lambda holds for {word} element.",
        (_NUMBERS, "x -> x > 2", result),
        quantify,
        null_is_answer=True,
    )


_add_quantifier("exists", "any", True, "true")
_add_quantifier("forall", "every", False, "false")


@category.define(
    "aggregate(input: array, start: any, merge: lambda, finish: lambda?)",
    "Folds the elements into one value, from `start`.",
    (_NUMBERS, 0, "(sum, x) -> sum + x", "6"),
    aliases="reduce",
    null_is_answer=True,
)
def _aggregate(array: Value, start: Value, merge: Lambda, finish: Lambda | None) -> Value:
    body = cast(merge.over(start.type, array.type.element), start.type)
    initial = typed(start.sql, start.type)
    folded = typed(
        f"list_reduce({array}, lambda {listed(merge.variables)}: {body}, {initial})", start.type
    )
    result = _applied(finish, folded) if finish else folded
    return typed(unless_null(result, array), result.type)


@category.define(
    "zip_with(input: array, other: array, lambda: lambda)",
    "Applies the lambda to elements at the same position. The shorter array gives NULLs.",
    (_NUMBERS, [10, 20], "(a, b) -> a + b", "[11, 22, null]"),
)
def _zip_with(left: Value, right: Value, function: Lambda) -> Value:
    positions = Value(f"range(1, greatest(len({left}), len({right})) + 1)", array_of(INT))
    zipped = each(
        positions,
        lambda at: _applied(
            function, *(Value(f"{a}[{at}]", a.type.element) for a in (left, right))
        ),
    )
    return typed(unless_null(zipped, left, right), zipped.type)


@category.define(
    "map_filter(input: map, lambda: lambda)",
    "Keeps the entries for which the lambda holds.",
    (_PRICES, "(k, v) -> v > 1", "{b -> 2}"),
)
def _map_filter(mapping: Value, function: Lambda) -> Value:
    entries = map_entries(mapping)
    tests = each(entries, lambda entry: typed(f"{_on_entry(function, entry)} IS TRUE", BOOLEAN))
    return typed(f"map_from_entries(list_where({entries}, {tests}))", mapping.type)


@category.define(
    "map_zip_with(input: map, other: map, lambda: lambda)",
    "Applies the lambda to each key of either map, and its two values.",
    (_PRICES, {"b": 10}, "(k, a, b) -> a + b", "{a -> null, b -> 12}"),
)
def _map_zip_with(left: Value, right: Value, function: Lambda) -> Value:
    ours, theirs = unify(map_keys(left), map_keys(right))
    keys = Value(
        f"({ours} || list_filter({theirs}, lambda _k: NOT list_contains({ours}, _k)))", ours.type
    )

    def merged(key: Value) -> Value:
        values = (typed(f"map_extract_value({m}, {key})", m.type.element) for m in (left, right))
        return _applied(function, key, *values)

    values = each(keys, merged)
    return typed(f"map({keys}, {values})", map_of(keys.type.element, values.type.element))


def _add_map_transform(part: str, example: tuple[str, str, str]) -> None:
    def transform(mapping: Value, function: Lambda) -> Value:
        changed = each(map_entries(mapping), lambda entry: _on_entry(function, entry))
        keys, values = (
            (changed, map_values(mapping)) if part == "keys" else (map_keys(mapping), changed)
        )
        return typed(f"map({keys}, {values})", map_of(keys.type.element, values.type.element))

    meaning = f"Replaces a map's {part} by the lambda of each key and value."
    category.add(f"transform_{part}(input: map, lambda: lambda)", meaning, example, transform)


_add_map_transform("keys", (_PRICES, "(k, v) -> upper(k)", "{A -> 1, B -> 2}"))
_add_map_transform("values", (_PRICES, "(k, v) -> v * 10", "{a -> 10, b -> 20}"))
