"""Functions that give rows. Each form gives one array for each column, all of one length."""

from collections.abc import Callable

from seeknal_dagster.dialects.to_duckdb.functions.definition import Category
from seeknal_dagster.dialects.to_duckdb.functions.json import get_json_object
from seeknal_dagster.dialects.to_duckdb.semantics.coercion import TypeMismatch, unify
from seeknal_dagster.dialects.to_duckdb.semantics.values import (
    NULL,
    Value,
    each,
    field,
    listed,
    map_keys,
    map_values,
    once,
    text,
    typed,
)
from seeknal_dagster.engines.datatypes import INT, STRING, array_of

category = Category("Generators", role="generator", sql_only=True)

Columns = dict[str, Value]


def or_one_null(columns: Columns) -> Columns:
    """What OUTER means: no rows become one row of NULLs."""
    return {
        name: once(lambda a: typed(f"if(len({a}) > 0, {a}, [NULL])", a.type), array)
        for name, array in columns.items()
    }


def _explode(collection: Value) -> Columns:
    if collection.type.name == "map":
        return {"key": map_keys(collection), "value": map_values(collection)}
    if collection.type.name != "array":
        raise TypeMismatch(f"Expected array or map, but got {collection.type}.")
    return {"col": collection}


def _posexplode(collection: Value) -> Columns:
    columns = _explode(collection)
    return {"pos": typed(f"range(len({next(iter(columns.values()))}))", array_of(INT)), **columns}


def _inline(structs: Value) -> Columns:
    def column(position: int) -> Value:
        return each(structs, lambda struct: field(struct, position))

    return {name: column(position) for position, name in enumerate(structs.type.element.labels)}


def _add_with_outer(
    name: str, kind: str, meaning: str, argument: str, result: str, form: Callable[[Value], Columns]
) -> None:
    category.add(f"{name}(input: {kind})", meaning, (f"{name}({argument})", result), form)
    category.add(
        f"{name}_outer(input: {kind})",
        f"As `{name}`, with a row of NULLs for an empty or NULL input.",
        (f"{name}_outer({argument})", result),
        lambda collection: or_one_null(form(collection)),
    )


_add_with_outer(
    "explode", "any", "A row for each element or entry.", "array(1, 2)", "1, 2", _explode
)
_add_with_outer(
    "posexplode", "any", "As `explode`, after an index from 0.", "array('a')", "0 a", _posexplode
)
_add_with_outer(
    "inline", "array", "A row for each struct.", "array(struct(1, 'a'))", "1 a", _inline
)


@category.define(
    "stack(rows: int, *values: any)",
    "Lays the values out in that many rows.",
    ("stack(2, 'a', 1, 'b', 2)", "a 1, b 2"),
)
def _stack(rows: Value, *values: Value) -> Columns:
    height = rows.require_constant("A number of rows")
    width = -(-len(values) // height)
    cells = [*values, *[NULL] * (height * width - len(values))]
    columns = [unify(*cells[position::width]) for position in range(width)]
    return {f"col{n}": typed(f"[{listed(c)}]", array_of(c[0].type)) for n, c in enumerate(columns)}


@category.define(
    "json_tuple(input: string, *keys: string)",
    "One row of the values of these keys.",
    ("json_tuple('{\"a\": 1, \"b\": \"x\"}', 'a', 'b')", "1 x"),
)
def _json_tuple(document: Value, *keys: Value) -> Columns:
    paths = [text(f"$['{key.require_constant('A key')}']") for key in keys]
    values = [once(get_json_object, document, path) for path in paths]
    return {f"c{n}": typed(f"[{value}]", array_of(STRING)) for n, value in enumerate(values)}
