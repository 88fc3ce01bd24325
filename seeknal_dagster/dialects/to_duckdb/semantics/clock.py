"""Moving between instants and wall-clock time. Sessions run in UTC, so the two read the same."""

import re

from seeknal_dagster.dialects.to_duckdb.semantics.values import Value, let, text
from seeknal_dagster.engines.datatypes import TIMESTAMP, TIMESTAMP_NTZ, DataType

_OFFSET = r"(?:UTC|GMT|UT)?([+-])(\d\d?)(?::?(\d\d)(?::?(\d\d))?)?"


_FIXED = {"EST": "-05:00", "MST": "-07:00", "HST": "-10:00"}
_REGIONS = (
    "Africa|America|Antarctica|Arctic|Asia|Atlantic|Australia|Canada|Etc|Europe|Indian|Pacific|US"
)
# What a zone looks like. DuckDB raises on an unknown name, and TRY does not catch it.
ZONE = rf"Z|{_OFFSET}|UTC|GMT|[CEMPIJ]ST|[CEMW]ET|HST|(?:{_REGIONS})/[\w/+-]+"


def wall_clock(value: Value) -> Value:
    """A date or timestamp as a plain TIMESTAMP, on which DuckDB is 20 times faster."""
    if value.type == TIMESTAMP:
        return Value(f"make_timestamp(epoch_us({value}))", TIMESTAMP_NTZ)
    if value.type == TIMESTAMP_NTZ:
        return value
    return Value(f"CAST({value} AS TIMESTAMP)", TIMESTAMP_NTZ)


def from_wall_clock(sql: object, type_: DataType = TIMESTAMP) -> Value:
    if type_ == TIMESTAMP:
        return Value(f"make_timestamptz(epoch_us({sql}))", type_)
    return Value(f"CAST({sql} AS {type_.duckdb})", type_)


def epoch_seconds(value: Value) -> str:
    """Rounded down, also before 1970."""
    return f"(epoch_us(date_trunc('second', {wall_clock(value)})) // 1000000)"


def has_plain_year(moment: object) -> str:
    return f"{moment} >= DATE '0001-01-01' AND {moment} < DATE '10000-01-01'"


def signed_year(moment: object) -> str:
    """Java writes a year 0, and a sign before any year outside 0 to 9999."""
    return f"printf(if(year({moment}) BETWEEN 0 AND 9999, '%04d', '%+05d'), year({moment}))"


def utc_to_zone(moment: object, zone: Value) -> str:
    named = f"timezone({zone}, make_timestamptz(epoch_us({moment})))"
    return _in_zone(moment, "+", zone, named)


def zone_to_utc(moment: object, zone: Value) -> str:
    # Where clocks go back, a time occurs twice: Java takes the first, and ICU the second.
    def first_occurrence(second: str) -> str:
        day_before = f"({moment} - INTERVAL 1 DAY)"
        first = f"(epoch_us(timezone({zone}, {day_before})) + 86400000000)"
        is_same = f"timezone({zone}, make_timestamptz({first})) = {moment}"
        return f"make_timestamp(CASE WHEN {is_same} THEN {first} ELSE {second} END)"

    return _in_zone(
        moment, "-", zone, let(f"epoch_us(timezone({zone}, {moment}))", first_occurrence)
    )


def _in_zone(moment: object, sign: str, zone: Value, named: str) -> str:
    if zone.constant in _FIXED:
        zone = text(_FIXED[zone.constant])
    if zone.constant is not None and not re.fullmatch(f"Z|{_OFFSET}", zone.constant):
        return named

    def shifted(offset: str) -> str:
        hours, minutes, seconds = (f"coalesce(TRY_CAST({offset}.{x} AS INTEGER), 0)" for x in "hms")
        size = f"({hours} * 3600 + {minutes} * 60 + {seconds})"
        signed = f"to_seconds(CASE {offset}.sign WHEN '-' THEN -{size} ELSE {size} END)"
        return f"CASE WHEN {size} <= 64800 AND {minutes} < 60 THEN {moment} {sign} {signed} END"

    pattern = text(f"^(?:Z|{_OFFSET})$")
    fixed = let(f"regexp_extract({zone}, {pattern}, ['sign', 'h', 'm', 's'])", shifted)
    return f"CASE WHEN regexp_matches({zone}, {pattern}) THEN {fixed} ELSE {named} END"
