"""Spark's two kinds of interval, of months and of microseconds, on DuckDB's one."""

import re
from decimal import Decimal

from seeknal_dagster.dialects.to_duckdb.semantics.values import Refusal, Value, let
from seeknal_dagster.engines.datatypes import INTERVAL, DataType

MONTHS = {"year": 12, "month": 1}
MICROSECONDS = {
    "week": 604_800_000_000,
    "day": 86_400_000_000,
    "hour": 3_600_000_000,
    "minute": 60_000_000,
    "second": 1_000_000,
    "millisecond": 1_000,
    "microsecond": 1,
}
_FIELDS = ["year", "month", "day", "hour", "minute", "second"]
_FIELD_OF = {"week": "day", "millisecond": "second", "microsecond": "second"}
_AMOUNT = r"([+-]?\d+(?:\.\d+)?)\s+([a-z]+?)s?\b\s*"


def spanning(*units: str) -> DataType:
    ordered = sorted((_FIELD_OF.get(unit, unit) for unit in units), key=_FIELDS.index)
    return DataType("interval", labels=(ordered[0], ordered[-1]))


DAYS = spanning("day")
DAY_TO_SECOND = spanning("day", "second")
YEAR_TO_MONTH = spanning("year", "month")


def counts_months(type_: DataType) -> bool:
    return bool(type_.labels) and type_.labels[0] in MONTHS


def wider(left: DataType, right: DataType) -> DataType | None:
    if not (left.labels and right.labels):
        return INTERVAL
    if counts_months(left) != counts_months(right):
        return None
    return spanning(*left.labels, *right.labels)


def of_microseconds(sql: object, type_: DataType = DAY_TO_SECOND) -> Value:
    day = MICROSECONDS["day"]
    split = let(
        f"CAST({sql} AS BIGINT)",
        lambda size: f"to_days(CAST({size} // {day} AS INTEGER)) + to_microseconds({size} % {day})",
    )
    return Value(split, type_)


def count(interval: Value, unit: str) -> str:
    """How many whole units the interval holds."""
    if unit in MONTHS:
        months = let(interval.sql, lambda span: f"year({span}) * 12 + month({span})")
        return f"({months} // {MONTHS[unit]})"
    return f"(epoch_us({interval}) // {MICROSECONDS[unit]})"


def literal(written: str, span: str | None = None) -> Value:
    """Read `1 year 2 months`, or `1 02:03:04` with the span `day to second`."""
    written = written.strip().lower()
    if span:
        first, last = (_FIELDS.index(unit) for unit in span.lower().split(" to "))
        sign = "-" if written.startswith("-") else ""
        sizes = re.split("[-: ]", written.lstrip("+-"))
        units = _FIELDS[first : last + 1]
        if len(sizes) == len(units):
            written = " ".join(f"{sign}{n} {unit}" for n, unit in zip(sizes, units, strict=True))
    amounts = re.findall(_AMOUNT, written) if re.fullmatch(f"(?:{_AMOUNT})+", written) else []
    units = [unit for _, unit in amounts]
    scale = MONTHS if set(units) <= MONTHS.keys() else MICROSECONDS
    has_bad_fraction = any("." in size and unit != "second" for size, unit in amounts)
    if not units or not set(units) <= scale.keys() or has_bad_fraction:
        raise Refusal(f"The interval '{written}'")
    total = int(sum(Decimal(size) * scale[unit] for size, unit in amounts))
    if scale is MONTHS:
        sql = f"to_months({total})"
    else:
        days = int(Decimal(total) / MICROSECONDS["day"])
        sql = f"(to_days({days}) + to_microseconds({total - days * MICROSECONDS['day']}))"
    return Value(sql, spanning(*units), is_atom=True)
