"""Functions that read and write JSON text."""

import json
import re

from seeknal_dagster.dialects.to_duckdb.functions.definition import Category
from seeknal_dagster.dialects.to_duckdb.semantics.clock import wall_clock
from seeknal_dagster.dialects.to_duckdb.semantics.coercion import TypeMismatch
from seeknal_dagster.dialects.to_duckdb.semantics.json_documents import (
    json_as,
    json_at,
    json_keys,
    json_length,
    path_steps,
    read_schema,
    write_json,
)
from seeknal_dagster.dialects.to_duckdb.semantics.to_text import java_text, joined, to_text
from seeknal_dagster.dialects.to_duckdb.semantics.values import (
    Refusal,
    Value,
    each,
    field,
    fields,
    let,
    listed,
    map_entries,
    once,
    text,
    typed,
    unless_null,
)
from seeknal_dagster.engines.datatypes import (
    STRING,
    VOID,
)

category = Category("JSON")

# What DuckDB writes otherwise than Spark: null, far-out numbers, and emoji inside an object.
_RESPELLED = r"^null$|\d{8}\.|0\.000|\de-?\d|[^\x00-\x{ffff}]"


@category.define(
    "get_json_object(input: string, path: string)",
    "The value at a path such as `$.a[0].b`, as text.",
    ("'{\"a\": [1, 2]}'", "$.a[1]", "2"),
    null_is_answer=True,
)
def get_json_object(document: Value, path: Value) -> Value:
    python = json_at(document, path)
    steps = path_steps(path.constant) if path.constant else None
    if not steps or None in steps or any('"' in str(step) for step in steps):
        return python
    native = text("$" + "".join(f'."{s}"' if isinstance(s, str) else f"[{s}]" for s in steps))

    def chosen(found: str) -> str:
        is_plain = f"ascii({found}) = 34 OR NOT regexp_matches({found}, {text(_RESPELLED)})"
        return f"if({found} IS NULL OR {is_plain}, {found} ->> '$', {python})"

    quick = let(f"json_extract({document}, {native})", chosen)
    return typed(f"CASE WHEN {_is_standard(document)} THEN {quick} ELSE {python} END", STRING)


def _is_standard(document: Value) -> str:
    """DuckDB takes a trailing comma, and NaN in any letter case. Spark does not."""
    trailing_comma, not_a_number = text(r",\s*[}\]]"), text(r"(?i)[:,\[]\s*-?(?:nan|inf)")
    # That pattern costs as much as parsing does, and most documents have none of these.
    may_match = " OR ".join(f"contains({document}, '{part}')" for part in ("nan", "inf", *"NAIF"))
    return (
        f"json_valid({document}) AND NOT regexp_matches({document}, {trailing_comma}) "
        f"AND (NOT ({may_match}) OR NOT regexp_matches({document}, {not_a_number}))"
    )


category.add(
    "json_array_length(input: string)",
    "The length of a JSON array.",
    ("'[1, 2]'", "2"),
    json_length,
)
category.add(
    "json_object_keys(input: string)",
    "The keys of a JSON object.",
    ("'{\"a\": 1}'", "[a]"),
    json_keys,
)


@category.define(
    "from_json(input: string, schema: string)",
    "Parses into a schema such as `a INT, b ARRAY<STRING>`. A field that does not fit is NULL.",
    ("'{\"a\": 1}'", "a INT, b STRING", "{1, null}"),
    safe_when="get_json_object({input}, '$') IS NOT NULL",
)
def _from_json(document: Value, schema: Value) -> Value:
    type_ = read_schema(schema.require_constant("A schema"))
    if re.search(r"[:<,]binary|[:<,]interval", type_.spark):
        raise Refusal(f"from_json into {type_}")
    return typed(f"from_json({json_as(document, schema)}, {text(json.dumps(type_.duckdb))})", type_)


def _json_text(value: Value) -> Value:
    return once(lambda v: typed(_json_form(v), STRING), value)


def _json_form(value: Value) -> str:
    type_ = value.type

    def or_null(member: Value) -> Value:
        return typed(f"coalesce({_json_text(member)}, 'null')", STRING)

    def entry(pair: Value) -> Value:
        return typed(
            f"{_json_text(to_text(field(pair, 0)))} || ':' || {or_null(field(pair, 1))}", STRING
        )

    if type_.name == "struct":
        members = (
            f"{text(write_json(name) + ':')} || {_json_text(v)}"
            for name, v in fields(value).items()
        )
        return unless_null(f"'{{' || concat_ws(',', {listed(members)}) || '}}'", value)
    if type_.name == "array":
        return f"'[' || {joined(each(value, or_null), text(','))} || ']'"
    if type_.name == "map" and not type_.children[0].is_temporal:
        return f"'{{' || {joined(each(map_entries(value), entry), text(','))} || '}}'"
    if type_.is_floating:
        return f"if(isfinite({value}), {to_text(value)}, '\"' || {to_text(value)} || '\"')"
    if type_.is_timestamp:
        zone = "Z" if type_.name == "timestamp" else ""
        return f"strftime({wall_clock(value)}, '\"%Y-%m-%dT%H:%M:%S.%g{zone}\"')"
    if type_.name in ("string", "date"):
        return f"to_json({value})"
    if type_.name == "binary":
        return f"to_json(to_base64({value}))"
    if type_.is_numeric or type_.name == "boolean" or type_ == VOID:
        return java_text(value)
    raise Refusal(f"to_json of {type_}")


def _to_json(value: Value) -> Value:
    if not value.type.children:
        raise TypeMismatch(f"Expected a struct, map or array, but got {value.type}.")
    return _json_text(value)


category.add(
    "to_json(input: any)",
    "Writes a struct, map or array as JSON. NULL fields are left out.",
    ("named_struct('a', 1, 'b', array('x'))", '{"a":1,"b":["x"]}'),
    _to_json,
)
