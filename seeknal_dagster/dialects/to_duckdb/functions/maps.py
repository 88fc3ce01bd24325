"""Structs and maps."""

from seeknal_dagster.dialects.to_duckdb.functions.arrays import array_contains
from seeknal_dagster.dialects.to_duckdb.functions.definition import Category
from seeknal_dagster.dialects.to_duckdb.functions.regex import split
from seeknal_dagster.dialects.to_duckdb.semantics.coercion import TypeMismatch, unify
from seeknal_dagster.dialects.to_duckdb.semantics.values import (
    Refusal,
    Value,
    each,
    integer,
    listed,
    map_entries,
    map_keys,
    map_values,
    once,
    pack,
    typed,
    unless_null,
)
from seeknal_dagster.engines.datatypes import STRING, VOID, array_of, map_of

category = Category("Struct / Map")

_PRICES = "map('a', 1, 'b', 2)"


def _are_distinct(keys: str) -> str:
    return f"size({keys}) = size(array_distinct(array_compact({keys})))"


category.add(
    "get_field(input: struct, field: name)",
    "One field of a struct.",
    ("named_struct('city', 'Oslo')", "city", "Oslo"),
    spark="{input}.{field}",
    null_is_answer=True,
)
category.add("map_keys(input: map)", "The keys.", (_PRICES, "[a, b]"), map_keys)
category.add("map_values(input: map)", "The values.", (_PRICES, "[1, 2]"), map_values)
category.add(
    "map_entries(input: map)",
    "The entries, as structs.",
    (_PRICES, "[{a, 1}, {b, 2}]"),
    map_entries,
)
category.add(
    "map_contains_key(input: map, key: any)",
    "Whether the map has the key.",
    (_PRICES, "b", "true"),
    lambda mapping, key: array_contains(map_keys(mapping), key),
)


@category.define(
    "map_from_arrays(input: array, values: array)",
    "A map of these keys to those values. A repeated key is an error.",
    ("array('a')", [1], "{a -> 1}"),
    safe_when="size({input}) = size({values}) AND " + _are_distinct("{input}"),
)
def _map_from_arrays(keys: Value, values: Value) -> Value:
    return typed(f"map({keys}, {values})", map_of(keys.type.element, values.type.element))


@category.define(
    "map_from_entries(input: array)",
    "A map from structs of a key and a value.",
    ("array(struct('a', 1))", "{a -> 1}"),
)
def _map_from_entries(entries: Value) -> Value:
    if len(entries.type.element.children) != 2:
        raise TypeMismatch(f"Expected structs of two fields, but got {entries.type}.")
    sql = f"CASE WHEN list_position({entries}, NULL) IS NULL THEN map_from_entries({entries}) END"
    return typed(sql, map_of(*entries.type.element.children))


@category.define(
    "map_concat(input: same, *others: same)",
    "Joins maps. A repeated key is an error.",
    (_PRICES, [{"c": 3}], "{a -> 1, b -> 2, c -> 3}"),
    safe_when=_are_distinct("flatten(transform(array({input}, {others}), m -> map_keys(m)))"),
)
def _map_concat(*maps: Value) -> Value:
    entries = " || ".join(f"map_entries({mapping})" for mapping in maps)
    return typed(f"map_from_entries({entries})", maps[0].type)


@category.define(
    "str_to_map(input: string, pair_delimiter: string = ',', key_delimiter: string = ':')",
    "Splits text into a map. Both delimiters are patterns.",
    ("'a:1,b:2'", "{a -> 1, b -> 2}"),
    safe_when=_are_distinct(
        "transform(split({input}, {pair_delimiter}), p -> split(p, {key_delimiter}, 2)[0])"
    ),
)
def _str_to_map(value: Value, between_pairs: Value, after_key: Value) -> Value:
    def from_pairs(pairs: Value) -> Value:
        keys, values = (f"list_transform({pairs}, lambda _p: _p[{at}])" for at in (1, 2))
        return typed(f"map({keys}, {values})", map_of(STRING, STRING))

    pairs = split(value, between_pairs, integer(-1))
    return once(from_pairs, each(pairs, lambda pair: split(pair, after_key, integer(2))))


def _pairs(name: str, arguments: tuple[Value, ...]) -> tuple[tuple[Value, ...], tuple[Value, ...]]:
    if len(arguments) % 2:
        raise TypeMismatch(f"{name} takes names and values in pairs.")
    return arguments[::2], arguments[1::2]


@category.define(
    "map(*pairs: any?)",
    "A map of keys and values, given in turn.",
    ("map('a', 1)", "{a -> 1}"),
    sql_only=True,
)
def _map(*arguments: Value) -> Value:
    keys, values = (unify(*part) for part in _pairs("map", arguments))
    type_ = map_of(keys[0].type, values[0].type) if keys else map_of(VOID, VOID)
    return typed(f"map([{listed(keys)}], [{listed(values)}])", type_)


@category.define(
    "named_struct(*pairs: any)",
    "A struct of names and values, given in turn. `struct(a, b AS c)` names them itself.",
    ("named_struct('a', 1, 'b', 'x')", "{1, x}"),
    sql_only=True,
)
def _named_struct(*arguments: Value) -> Value:
    names, values = _pairs("named_struct", arguments)
    labels = [name.require_constant("A field name") for name in names]
    if len({label.lower() for label in labels}) < len(labels):
        raise Refusal("A struct with a repeated field name")
    return pack({label: typed(v.sql, v.type) for label, v in zip(labels, values, strict=True)})


@category.define(
    "arrays_zip(*arrays: any)",
    "Structs of the elements at each position.",
    ("arrays_zip(array(1, 2), array('a'))", "[{1, a}, {2, null}]"),
    sql_only=True,
)
def _arrays_zip(*arguments: Value) -> Value:
    """The translator puts each array's name before it, as for `named_struct`."""
    names, arrays = _pairs("arrays_zip", arguments)
    entry = pack(
        {n.constant: Value("", a.type.element) for n, a in zip(names, arrays, strict=True)}
    )
    return typed(unless_null(f"list_zip({listed(arrays)})", *arrays), array_of(entry.type))
