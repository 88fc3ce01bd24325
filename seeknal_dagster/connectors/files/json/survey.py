"""A pass over all JSON records, for their shape and for what DuckDB's parser would lose."""

import json
from collections.abc import Iterator

from seeknal_dagster.connectors.files.inference.numbers import survives_as_double
from seeknal_dagster.connectors.files.json.shapes import Shape, record_shape
from seeknal_dagster.connectors.files.source import Source, UnparsedError
from seeknal_dagster.connectors.json_text import replace_bare_values
from seeknal_dagster.errors import BuildError
from seeknal_dagster.sqltext import quote_string

_FIRST_RECORDS = 2000
_LONG_NUMBER = r"-?[\d.]{17,}(?:[eE][-+]?\d+)?"
_TINY_NUMBER = r"-?[\d.]+[eE]-0*(?:29\d|[3-9]\d\d|[1-9]\d{3,})"


def survey(source: Source, records: str) -> tuple[Shape, bool]:
    """The shape of all records, and whether the parser would round a number in them."""
    first = f"({records} LIMIT {_FIRST_RECORDS})"
    try:
        structures = source.session.rows(f"SELECT json_structure(json) FROM {first}")
        examples = [json.loads(example) for (example,) in dict.fromkeys(structures)]
        [(merged,)] = source.session.rows(f"SELECT json_group_structure(json) FROM {first}")
        checked: set[str] = set()
        shape = record_shape(json.loads(merged or '"NULL"'), examples)
        # Only an object that the first records lack costs a second pass.
        while not (paths := {"$", *_object_paths(shape, "$")}) <= checked:
            checked |= paths
            [(merged, is_rounded, repeats_a_key)] = source.session.rows(_query(records, checked))
            shape = record_shape(json.loads(merged or '"NULL"'), examples)
    except BuildError as error:
        raise UnparsedError(f"{source.label}: {error}", sql=error.sql) from error
    if repeats_a_key:
        raise UnparsedError(f"{source.label}: an object has the same key twice.")
    return shape, bool(is_rounded)


def with_numbers_quoted(text: str) -> str:
    """SQL that turns long and tiny numbers into strings, whose digits the parser leaves alone."""
    return replace_bare_values(text, f"{_LONG_NUMBER}|{_TINY_NUMBER}", r'"\2"', example="0" * 17)


def _query(records: str, paths: set[str]) -> str:
    # A tiny number counts only where a value can start, since UUIDs hold the like of `3e-4567`.
    pattern = quote_string(rf"{_LONG_NUMBER}|(?:^|[:,\[\s]){_TINY_NUMBER}")
    survives = survives_as_double("regexp_replace(number, '^[^-.0-9]', '')")
    rounded = _any(
        f"regexp_extract_all(json, {pattern})",
        f"lambda number: regexp_matches(number, '[.eE]') AND NOT ({survives})",
    )
    # Each call parses the record, and only paths without a wildcard can share one.
    plain = ", ".join(quote_string(path) for path in paths if "*" not in path)
    keys = f"json_keys(json, [{plain}])"
    listed = [f"json_keys(json, {quote_string(path)})" for path in paths if "*" in path]
    repeats = " OR ".join(_any(k, "lambda k: len(k) > list_unique(k)") for k in (keys, *listed))
    # Outside lists, the structure gives the keys, so their number is enough to show a repeat.
    count = f"len(flatten({keys}))" if "," in plain else "len(json_keys(json))"
    likeness = ", ".join(["json_structure(json)", count, *(f"hash({k})" for k in listed)])
    # Merging structures and comparing keys is slow, so one record stands for all that are alike.
    kinds = (
        f"SELECT any_value(json) AS json, bool_or({rounded}) AS rounded FROM ({records}) "
        f"GROUP BY {likeness}"
    )
    return f"SELECT json_group_structure(json), bool_or(rounded), bool_or({repeats}) FROM ({kinds})"


def _any(values: str, test: str) -> str:
    return f"len(list_filter({values}, {test})) > 0"


def _object_paths(shape: Shape, path: str) -> Iterator[str]:
    """Where an object becomes columns or a STRUCT, which keep one value of each key."""
    if isinstance(shape, list):
        yield from _object_paths(shape[0], f"{path}[*]")
    elif isinstance(shape, dict):
        yield path
        for key, inner in shape.items():
            escaped = key.replace("\\", "\\\\").replace('"', '\\"')
            # A path cannot name every key, and then the wildcard stands in for it.
            step = "*" if not key or "*" in key else f'"{escaped}"'
            yield from _object_paths(inner, f"{path}.{step}")
