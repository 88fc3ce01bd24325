"""Spark's ANSI cast."""

import re
from dataclasses import replace
from functools import partial

from seeknal_dagster.dialects.to_duckdb.semantics import intervals
from seeknal_dagster.dialects.to_duckdb.semantics.clock import (
    epoch_seconds,
    from_wall_clock,
    wall_clock,
)
from seeknal_dagster.dialects.to_duckdb.semantics.date_patterns import format_time, parse_time
from seeknal_dagster.dialects.to_duckdb.semantics.from_text import read_text
from seeknal_dagster.dialects.to_duckdb.semantics.rounding import (
    EXACT_BELOW,
    MAX_EXACT_POWER,
    round_double,
)
from seeknal_dagster.dialects.to_duckdb.semantics.to_text import to_text
from seeknal_dagster.dialects.to_duckdb.semantics.values import (
    Refusal,
    Value,
    each,
    fail,
    fields,
    map_keys,
    map_values,
    once,
    pack,
    stored,
    typed,
    unless_null,
)
from seeknal_dagster.engines.datatypes import (
    BIGINT,
    BINARY,
    BOOLEAN,
    DOUBLE,
    FLOAT,
    INTEGER_BITS,
    STRING,
    TIMESTAMP,
    VOID,
    DataType,
    array_of,
)

_NAMED_TIME = r"(?i)\s*(epoch|now|today|tomorrow|yesterday)\b.*"
_PLAIN_DATE = r"[1-9]\d{3}-\d\d-\d\d"
_PLAIN_TIMESTAMP = _PLAIN_DATE + r"( ([01]\d|2[0-3]):\d\d:\d\d(\.\d{1,6})?)?"


def cast(value: Value, target: DataType, *, lenient: bool = False) -> Value:
    """With `lenient`, a value that does not fit gives NULL, as in `try_cast`."""
    source = value.type
    if source == target:
        return value
    if source == VOID:
        return replace(typed(value.sql, target), is_atom=value.is_atom)
    if target == STRING:
        return to_text(value)
    if target.is_temporal and re.fullmatch(_NAMED_TIME, str(value.constant)):
        raise Refusal(f"The {target} {value}")
    if _is_plain_literal(value, target):
        constant = value.constant if source.is_numeric and target.scale >= source.scale else None
        return Value(_native(value, target, lenient), target, constant, is_atom=True)
    return once(lambda operand: Value(_convert(operand, target, lenient), target), value)


def cast_stored(
    sql: str, spelling: str, target: DataType, pattern: str | None, lenient: bool
) -> str:
    """`cast` of plain DuckDB SQL of a DuckDB type. A `pattern` reads or writes a time."""
    value = replace(stored(f"({sql})", spelling), is_atom=bool(re.fullmatch(r'"[^"]*"', sql)))
    if pattern is not None and target == STRING:
        value = once(partial(format_time, pattern=pattern), wall_clock(value))
    elif pattern is not None:
        value = once(partial(parse_time, pattern=pattern, lenient=lenient), cast(value, STRING))
    return cast(value, target, lenient=lenient).sql


def _is_plain_literal(value: Value, target: DataType) -> bool:
    if value.constant is None:
        return False
    if value.type == STRING and target.is_temporal:
        pattern = _PLAIN_TIMESTAMP if target.is_timestamp else _PLAIN_DATE
        return bool(re.fullmatch(pattern, value.constant))
    return value.type.is_integer and target.is_numeric


def _native(value: object, target: DataType, lenient: bool) -> str:
    return f"{'TRY_CAST' if lenient else 'CAST'}({value} AS {target.duckdb})"


def _convert(value: Value, target: DataType, lenient: bool) -> str:
    source = value.type
    if source == STRING:
        if target == BINARY:
            return f"encode({value})"
        read = read_text(value, target)
        return read if lenient else f"coalesce({read}, {fail(f'Not a valid {target}', value)})"
    if source.is_temporal and target.is_temporal:
        return from_wall_clock(wall_clock(value), target).sql
    if source.is_numeric and target.is_numeric:
        return _convert_number(value, target, lenient)
    if source.is_numeric and target == BOOLEAN:
        return f"({value} <> 0)"
    if source == BOOLEAN and target.is_numeric:
        return _native(value, target, lenient)
    if source.is_numeric and target == TIMESTAMP:
        wide = value if source.is_floating else f"CAST({value} AS DECIMAL(38, {source.scale}))"
        return f"make_timestamptz({_native(f'trunc({wide} * 1000000)', BIGINT, lenient)})"
    if source == TIMESTAMP and target.is_numeric:
        if target.is_integer:
            return _native(epoch_seconds(value), target, lenient)
        return cast(Value(f"(epoch_us({value}) / 1e6)", DOUBLE), target, lenient=lenient).sql
    if source.name == target.name == "interval" and intervals.wider(source, target) == target:
        return value.sql
    if source.name == "interval" and source.labels and target.is_integer:
        return _native(intervals.count(value, source.labels[1]), target, lenient)
    if source.children and (source.name, len(source.children)) == (
        target.name,
        len(target.children),
    ):
        return _convert_nested(value, target, lenient)
    raise Refusal(f"A cast from {source} to {target}")


def _convert_nested(value: Value, target: DataType, lenient: bool) -> str:
    if target.name == "array":
        return each(value, lambda element: cast(element, target.element, lenient=lenient)).sql
    if target.name == "map":
        keys = cast(map_keys(value), array_of(target.children[0]))
        return f"map({keys}, {cast(map_values(value), array_of(target.element), lenient=lenient)})"
    members = zip(target.labels, fields(value).values(), target.children, strict=True)
    converted = {name: cast(member, type_, lenient=lenient) for name, member, type_ in members}
    return unless_null(pack(converted), value)


def _convert_number(value: Value, target: DataType, lenient: bool) -> str:
    source = value.type
    if (
        source.is_integer
        or (source.is_decimal and target.is_decimal)
        or (source, target) == (FLOAT, DOUBLE)
    ):
        return _native(value, target, lenient)
    if target.is_integer:
        whole = _native(f"trunc({value})", target, lenient)
        if source.is_floating and target == BIGINT:
            # Java compares as doubles, where the largest bigint is 2^63.
            limit = 2 ** (INTEGER_BITS["bigint"] - 1)
            return f"CASE WHEN {value} = {limit}e0 THEN {limit - 1} ELSE {whole} END"
        return whole
    by_digits = _native(f"CAST({value} AS VARCHAR)", target, lenient)
    if source.is_decimal:
        # DuckDB's own conversion is correctly rounded only up to 15 digits.
        if target == FLOAT or source.scale > 15:
            return by_digits
        if source.precision <= 15:
            return _native(value, target, lenient)
        is_short = f"abs({value}) < {10 ** (15 - source.scale)}"
        return f"CASE WHEN {is_short} THEN CAST({value} AS DOUBLE) ELSE {by_digits} END"
    if target == FLOAT:
        return f"coalesce(TRY_CAST({value} AS FLOAT), CAST(sign({value}) * 'inf'::DOUBLE AS FLOAT))"
    if source == FLOAT:
        return cast(cast(value, DOUBLE), target, lenient=lenient).sql
    short = ""
    if target.scale <= MAX_EXACT_POWER:
        rounded = _native(round_double(value, target.scale), target, lenient)
        short = f"WHEN abs({value}) * 1e{target.scale} < {EXACT_BELOW} THEN {rounded} "
    return f"CASE {short}WHEN isfinite({value}) THEN {by_digits} END"
