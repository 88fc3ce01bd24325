"""Reading JSON as Spark does, in Python, for the documents that DuckDB would read otherwise."""

import json
import re
from datetime import UTC, datetime
from decimal import Decimal
from functools import lru_cache
from typing import Any

from seeknal_dagster.dialects.to_duckdb.semantics.python_functions import python_function
from seeknal_dagster.dialects.to_duckdb.semantics.values import (
    Refusal,
)
from seeknal_dagster.engines.datatypes import (
    INT,
    INTEGER_BITS,
    STRING,
    DataType,
    array_of,
    parse_type,
)

_STEP = re.compile(r"\.([^.\[*][^.\[]*)|\['([^'?]+)'\]|\[(\d+|\*)\]")
_STRING = re.compile(r""""(?:[^"\\]|\\.)*"|'((?:[^'\\]|\\.)*)'""", re.DOTALL)
_MALFORMED = object()


class _Object(list[tuple[str, Any]]):
    """Members in order, with any repeated key."""


def _parse(document: str, for_schema: bool = False) -> Any:
    """As Spark's parser, which takes single quotes and ignores what follows the first value.

    Reading for a schema, it also takes NaN, but no raw control character.
    """

    def double_quoted(string: re.Match[str]) -> str:
        if string[1] is None:
            return string[0]
        return (
            '"'
            + re.sub(r'\\.|"', lambda m: {'"': '\\"', "\\'": "'"}.get(m[0], m[0]), string[1])
            + '"'
        )

    def constant(name: str) -> float:
        if not for_schema:
            raise json.JSONDecodeError(name, document, 0)
        return float(name)

    decoder = json.JSONDecoder(
        object_pairs_hook=_Object, parse_float=Decimal, parse_constant=constant, strict=for_schema
    )
    document = _STRING.sub(double_quoted, document).lstrip(" \t\r\n")
    try:
        root, end = decoder.raw_decode(document)
    except json.JSONDecodeError:
        return _MALFORMED
    is_cut_short = document[0] not in '{["' and document[end : end + 1].strip()
    return _MALFORMED if is_cut_short else root


def write_json(node: Any) -> str:
    if isinstance(node, _Object):
        return "{" + ",".join(f"{write_json(key)}:{write_json(value)}" for key, value in node) + "}"
    if isinstance(node, list):
        return "[" + ",".join(map(write_json, node)) + "]"
    if not isinstance(node, Decimal):
        written = json.dumps(node, ensure_ascii=False)
        return re.sub(
            r"\\(?:u....|.)", lambda escape: escape[0][:2] + escape[0][2:].upper(), written
        )
    if not node or 1e-3 <= abs(float(node)) < 1e7:
        return repr(float(node))
    mantissa, exponent = f"{Decimal(repr(float(node))).normalize():E}".split("E")
    return f"{mantissa if '.' in mantissa else mantissa + '.0'}E{int(exponent)}"


def _as_text(node: Any) -> str:
    """A string as itself, and anything else as JSON, which escapes emoji and the like."""

    def escaped(character: re.Match[str]) -> str:
        return json.dumps(character[0])[1:-1].upper().replace("U", "u")

    return node if isinstance(node, str) else re.sub("[^\0-\uffff]", escaped, write_json(node))


def path_steps(path: str) -> list[str | int | None] | None:
    """Keys, positions, and None for `[*]`. None for a path that is not valid."""
    if not re.fullmatch(rf"\$(?:{_STEP.pattern})*", path):
        return None
    steps = [
        key or quoted or (None if at == "*" else int(at)) for key, quoted, at in _STEP.findall(path)
    ]
    if steps.count(None) > 1:
        raise Refusal(f"The JSON path '{path}'")
    return steps


def _select(node: Any, steps: list[str | int | None]) -> list[Any]:
    if not steps:
        return [node]
    step, *rest = steps
    if isinstance(node, _Object):
        found = (_select(value, rest) for key, value in node if key == step and value is not None)
        return next(filter(None, found), [])
    if not isinstance(node, list) or isinstance(step, str):
        return []
    return [
        item
        for child in (node if step is None else node[step:][:1])
        for item in _select(child, rest)
    ]


@python_function(STRING, STRING, returns=STRING)
def json_at(document: str, path: str) -> str | None:
    steps, root = path_steps(path), _parse(document)
    if steps is None or root is _MALFORMED or not (found := _select(root, steps)):
        return None
    if None in steps:
        after_position = any(isinstance(step, int) for step in steps[: steps.index(None)][-1:])
        is_list = len(found) > 1 or after_position
        return write_json(found if is_list else found[0])
    return _as_text(found[0])


@python_function(STRING, returns=INT)
def json_length(document: str) -> int | None:
    root = _parse(document)
    return len(root) if type(root) is list else None


@python_function(STRING, returns=array_of(STRING))
def json_keys(document: str) -> list[str] | None:
    root = _parse(document)
    return [key for key, _ in root] if isinstance(root, _Object) else None


def _conform(node: Any, type_: DataType) -> Any:
    """The node in a form that DuckDB casts to the type. A misfit in a struct is NULL."""
    if node is None:
        return None
    if type_ == STRING:
        return _as_text(node)
    if type_.name == "struct" and isinstance(node, _Object):
        members = dict(node)
        return {
            name: _conform_or_null(members.get(name), child)
            for name, child in zip(type_.labels, type_.children, strict=True)
        }
    if type_.name == "map" and isinstance(node, _Object):
        return {key: _conform(value, type_.element) for key, value in node}
    if type_.name == "array" and type(node) is list:
        return [_conform(item, type_.element) for item in node]
    if type_.name == "boolean" and isinstance(node, bool):
        return node
    if (
        type_.is_integer
        and type(node) is int
        and max(node, ~node).bit_length() < INTEGER_BITS[type_.name]
    ):
        return node
    if (type_.is_floating or type_.is_decimal) and type(node) in (int, Decimal, float):
        return str(node)
    if type_.is_floating and node in ("NaN", "Infinity", "-Infinity"):
        return node
    if type_.name == "timestamp" and type(node) is int and abs(node) < 10**11:
        return str(datetime.fromtimestamp(node, UTC))
    if (type_.is_temporal or type_.is_decimal) and isinstance(node, str):
        return node.replace(",", "")
    raise ValueError(type_)


def _conform_or_null(node: Any, type_: DataType) -> Any:
    try:
        return _conform(node, type_)
    except ValueError:
        return None


@lru_cache
def read_schema(written: str) -> DataType:
    is_type = re.match(r"\s*(array|map|struct)\s*<", written, re.IGNORECASE)
    spaced = re.sub(r"(?<![\w`:])(\w+|`[^`]+`)\s+(?=\w)", r"\1:", written)
    return parse_type(spaced if is_type else f"struct<{spaced}>")


@python_function(STRING, STRING, returns=STRING)
def json_as(document: str, schema: str) -> str | None:
    if not document.strip():
        return None
    root, type_ = _parse(document, for_schema=True), read_schema(schema)
    if type_.name == "array" and type_.element.name == "struct" and isinstance(root, _Object):
        root = [root]
    if type_.name == "struct" and not isinstance(root, _Object):
        root = _Object()
    return None if root is _MALFORMED else json.dumps(_conform_or_null(root, type_))
