"""The shape of JSON records, and the SQL that takes them apart with text at the leaves."""

import json
from collections.abc import Sequence

from seeknal_dagster.sqltext import distinct_names, quote_identifier, quote_string

type Shape = str | list[Shape] | dict[str, Shape]
"""As `json_structure` gives it: a type's name, a list of one shape, or an object of shapes."""

_MOST_FIELDS = 1000


def record_shape(merged: Shape, examples: Sequence[Shape]) -> Shape:
    """The shape to store, from that of all records together and those of the first ones."""
    shape = _in_written_order(merged, examples)
    if isinstance(shape, dict):
        return {key: _storable(inner) for key, inner in shape.items()}
    return _storable(shape)


def _in_written_order(shape: Shape, examples: Sequence[Shape]) -> Shape:
    """Keys as the examples first show them, then others by name. DuckDB's order is by chance."""
    if isinstance(shape, list):
        elements = [example[0] for example in examples if isinstance(example, list)]
        return [_in_written_order(shape[0], elements)]
    if isinstance(shape, str):
        return shape
    seen: dict[str, list[Shape]] = {}
    for example in examples:
        for key, inner in example.items() if isinstance(example, dict) else ():
            seen.setdefault(key, []).append(inner)
    keys = [*seen, *sorted(shape.keys() - seen.keys())]
    return {key: _in_written_order(shape[key], seen.get(key, [])) for key in keys}


def _storable(shape: Shape) -> Shape:
    """An object stays JSON if a STRUCT cannot hold its keys, or if they are data, not names."""
    if isinstance(shape, list):
        return [_storable(shape[0])]
    if isinstance(shape, str):
        return shape
    if len(shape) > _MOST_FIELDS or distinct_names(shape) != tuple(shape):
        return "JSON"
    return {key: _storable(inner) for key, inner in shape.items()}


def _as_text(shape: Shape) -> Shape:
    if isinstance(shape, dict):
        return {key: _as_text(inner) for key, inner in shape.items()}
    if isinstance(shape, list):
        return [_as_text(shape[0])]
    return shape if shape in ("JSON", "BOOLEAN") else "VARCHAR"


def _transformed(value: str, shape: Shape) -> str:
    return f"json_transform({value}, {quote_string(json.dumps(_as_text(shape)))})"


def _plain_fields(shape: Shape) -> dict[str, Shape]:
    """The keys that can be column names as they are."""
    if not isinstance(shape, dict):
        return {}
    return {
        key: shape[key]
        for key, name in zip(shape, distinct_names(shape), strict=True)
        if key == name
    }


def with_plain_fields(records: str, shape: Shape) -> str:
    if not (plain := _plain_fields(shape)):
        return records
    return f"SELECT *, {_transformed('json', plain)} AS plain FROM ({records})"


def record_fields(shape: Shape) -> dict[str, tuple[Shape, str]]:
    """For each column, its shape and the SQL for its value with text at the leaves."""
    if not isinstance(shape, dict):
        return {"json": (shape, _transformed("json", shape))}
    fields = {}
    for key, name in zip(shape, distinct_names(shape), strict=True):
        pointer = quote_string("/" + key.replace("~", "~0").replace("/", "~1"))
        renamed = _transformed(f"json_extract(json, {pointer})", shape[key])
        fields[name] = (shape[key], f"plain.{quote_identifier(key)}" if key == name else renamed)
    return fields
