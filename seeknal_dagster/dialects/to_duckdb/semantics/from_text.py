"""Reading text as Spark's cast does. Each reader gives NULL for text that Spark rejects.

DuckDB's own casts accept more (`1.5` as an integer, `1_000`, `2024/01/05`) and less (`2024-01`).
So a cheap test sends the usual spelling to DuckDB's cast, and a pattern settles the rest.
"""

from functools import cache

from seeknal_dagster.dialects.to_duckdb.semantics.clock import (
    ZONE,
    from_wall_clock,
    utc_to_zone,
    wall_clock,
    zone_to_utc,
)
from seeknal_dagster.dialects.to_duckdb.semantics.values import Refusal, Value, atom, let, text
from seeknal_dagster.engines.datatypes import MAX_PRECISION, STRING, TIMESTAMP, DataType

_BLANK = r"[\x00-\x20\x7f]*"
_DECIMAL = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
_DATE = r"\+?(-?\d{4,7})(?:-(\d\d?)(?:-(\d\d?)%s)?)?"
_TIME = r"(\d\d?)(?::(\d\d?)(?::(\d\d?)(?:\.(\d*))? *([A-Za-z+-]\S*)?)?)?"
_ISO_TIMESTAMP = r"\d{4}-\d\d-\d\d(?:[ T](?:[01]\d|2[0-3]):\d\d:\d\d(?:\.\d{1,6})?)?"


def read_text(value: Value, target: DataType) -> str:
    if target.is_integer:
        return _read_integer(value, target.duckdb)
    if target.is_floating:
        return _read_floating(value, target.duckdb)
    if target.is_decimal:
        return _read_decimal(value, target)
    if target.is_timestamp:
        return from_wall_clock(_read_timestamp(value, target), target).sql
    if target.name == "date":
        return _read_date(value)
    if target.name == "boolean":
        return (
            f"CASE WHEN {value} = 'true' THEN true WHEN {value} = 'false' THEN false "
            f"WHEN regexp_full_match({value}, '(?i){_BLANK}(t|true|y|yes|1){_BLANK}') "
            f"THEN true WHEN regexp_full_match({value}, '(?i){_BLANK}(f|false|n|no|0){_BLANK}') "
            "THEN false END"
        )
    raise Refusal(f"A cast from string to {target}")


@cache
def _other_digits() -> str:
    return "".join(filter(str.isdecimal, map(chr, range(0x80, 0x10000))))


def ascii_digits(value: Value) -> str:
    """Java reads a decimal in the digits of any script."""
    others = _other_digits()
    return f"translate({value}, '{others}', repeat('0123456789', {len(others) // 10}))"


def _read_matching(value: object, pattern: str, target: str, suffix: str = "") -> str:
    trimmed = f"regexp_extract({value}, '^{_BLANK}({pattern}){suffix}{_BLANK}$', 1)"
    return f"TRY_CAST({trimmed} AS {target})"


def _read_integer(value: Value, target: str) -> str:
    unusual = _read_matching(value, r"[+-]?\d+", target)
    return let(
        f"TRY_CAST({value} AS {target})",
        lambda read: f"CASE WHEN CAST({read} AS VARCHAR) = {value} THEN {read} ELSE {unusual} END",
    )


def _looks_plain(value: Value, unwanted: str) -> str:
    """It starts with a digit, a minus or a point, and has none of the unwanted characters."""
    lacks = (f"NOT contains({value}, '{character}')" for character in unwanted)
    return " AND ".join([f"{value} >= '-' AND {value} < 'A'", *lacks])


def _read_decimal(value: Value, target: DataType) -> str:
    # DuckDB counts a mantissa's digits against the precision, before it applies the exponent.
    roomy = f"DECIMAL({MAX_PRECISION}, {target.scale})"
    unusual = let(ascii_digits(value), lambda digits: _read_matching(digits, _DECIMAL, roomy))
    return (
        f"coalesce(CASE WHEN {_looks_plain(value, '_eE')} "
        f"THEN TRY_CAST({value} AS {target.duckdb}) END, TRY_CAST({unusual} AS {target.duckdb}))"
    )


def _read_floating(value: Value, target: str) -> str:
    is_usual = f"{_looks_plain(value, '_')} AND {value} NOT LIKE '-n%'"
    special = _read_matching(value, "[+-]?(?i:inf|infinity)|(?i:nan)|[+-]NaN", target)
    return (
        f"coalesce(CASE WHEN {is_usual} THEN TRY_CAST({value} AS {target}) END, "
        f"{_read_matching(value, _DECIMAL, target, '[dDfF]?')}, {special})"
    )


def _read_date(value: Value) -> str:
    parts = (
        f"regexp_extract({value}, '(?s)^{_BLANK}{_DATE % '(?:[ T].*)?'}{_BLANK}$', {list('ymd')})"
    )
    is_usual = f"{value} LIKE '____-__-__' AND {value} >= '1'"
    return (
        f"coalesce(CASE WHEN {is_usual} THEN TRY_CAST({value} AS DATE) END, {let(parts, _date_of)})"
    )


def _date_of(parts: str) -> str:
    month, day = (f"coalesce(nullif({parts}.{name}, ''), '1')" for name in "md")
    return f"TRY_CAST(nullif({parts}.y, '') || '-' || {month} || '-' || {day} AS DATE)"


def _read_timestamp(value: Value, target: DataType) -> str:
    def assemble(parts: str) -> str:
        hour, minute, second = (f"lpad({parts}.{name}, 2, '0')" for name in "hns")
        time = f"{hour} || ':' || {minute} || ':' || {second} || '.' || rpad({parts}.f, 6, '0')"
        day, zone = _date_of(parts), atom(f"{parts}.z", STRING)
        is_zone = f"regexp_full_match({zone}, {text(ZONE)})"
        if target == TIMESTAMP:
            # A time with no date is on the present day of its own zone.
            there = utc_to_zone(wall_clock(Value("now()", TIMESTAMP)), zone)
            today = f"CASE WHEN {is_zone} THEN CAST({there} AS DATE) ELSE today() END"
            day = f"CASE WHEN {parts}.y = '' AND {parts}.h <> '' THEN {today} ELSE {day} END"
        local = f"CASE WHEN {hour} < '24' THEN TRY({day} + TRY_CAST({time} AS TIME)) END"

        def zoned(moment: str) -> str:
            result = zone_to_utc(moment, zone) if target == TIMESTAMP else moment
            return f"CASE WHEN {zone} = '' THEN {moment} WHEN {is_zone} THEN {result} END"

        return let(local, zoned)

    # A time with no date is matched as one whose date is empty.
    marked = rf"regexp_replace({value}, '^{_BLANK}(?:T(\d)|(\d\d?:))', '@\1\2')"
    pattern = text(rf"^{_BLANK}(?:{_DATE % ''}|@)(?:[ T]?{_TIME})?{_BLANK}$")
    shape = text(rf"{_BLANK}(?:{_DATE % f'(?:[ T]{_TIME})?'}|(?:T|\d\d?:).*){_BLANK}")
    unusual = let(f"regexp_extract({marked}, {pattern}, {list('ymdhnsfz')})", assemble)

    def checked(read: str) -> str:
        # Writing it again is cheaper than a pattern. Any other length could be an era or infinity.
        is_usual = f"strlen({value}) = 19 AND CAST({read} AS VARCHAR) = {value}"
        return (
            f"CASE WHEN {is_usual} THEN {read} "
            f"WHEN regexp_full_match({value}, '{_ISO_TIMESTAMP}') THEN {read} "
            f"WHEN regexp_full_match({value}, {shape}) THEN {unusual} END"
        )

    return let(f"TRY_CAST({value} AS TIMESTAMP)", checked)
