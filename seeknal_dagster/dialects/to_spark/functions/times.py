"""Dates, timestamps and intervals, in UTC."""

import re
from dataclasses import replace

from seeknal_dagster.dialects.to_spark.functions.forms import Call, Form
from seeknal_dagster.dialects.to_spark.values import Interval, Value, fill

DAY = 86_400_000_000
MICROS = "unix_micros(CAST(#0 AS timestamp))"
_FIXED_UNITS = {
    "microsecond": 1,
    "millisecond": 1000,
    "second": 1_000_000,
    "minute": 60_000_000,
    "hour": 3_600_000_000,
    "day": DAY,
}
_MONTHS = {"month": 1, "quarter": 3, "year": 12, "decade": 120}
PARTS = {
    "year": "year(#0)",
    "quarter": "quarter(#0)",
    "month": "month(#0)",
    "day": "day(#0)",
    "dayofmonth": "day(#0)",
    "dayofyear": "dayofyear(#0)",
    "dayofweek": "(dayofweek(#0) - 1)",
    "weekday": "(dayofweek(#0) - 1)",
    "isodow": "(weekday(#0) + 1)",
    "week": "weekofyear(#0)",
    "weekofyear": "weekofyear(#0)",
    "isoyear": "extract(YEAROFWEEK FROM #0)",
    "yearweek": "(extract(YEAROFWEEK FROM #0) * 100 + weekofyear(#0))",
    "decade": "(year(#0) DIV 10)",
    "century": "((year(#0) + 99) DIV 100)",
    "hour": "hour(#0)",
    "minute": "minute(#0)",
    "second": "second(#0)",
    "millisecond": f"(pmod({MICROS}, 60000000) DIV 1000)",
    "microsecond": f"pmod({MICROS}, 60000000)",
}


def _unit(call: Call, known: list[str]) -> str:
    unit: str = call.constant(0).lower().removesuffix("s")
    if unit not in known:
        raise call.refusal(f"in units of '{call.constant(0)}'")
    return unit


def _truncate(call: Call) -> str:
    unit = _unit(call, [*_FIXED_UNITS, "week", "month", "quarter", "year"])
    return call.fill(f"CAST(date_trunc('{unit}', #1) AS #T)")


def _difference(call: Call) -> str:
    """How many boundaries of the unit lie between two times."""
    unit = _unit(call, [*_FIXED_UNITS, *_MONTHS, "week"])
    if unit in ("day", "week"):
        days = "datediff(#2, #1)"
        return call.fill(f"CAST({days} AS #T)" if unit == "day" else f"({days} DIV 7)")
    if unit in _MONTHS:
        count = f"(year(#0) * 12 + month(#0) - 1) DIV {_MONTHS[unit]}"
    else:
        count = f"unix_micros(date_trunc('{unit}', #0)) DIV {_FIXED_UNITS[unit]}"
    return f"({fill(count, call.arguments[2])} - {fill(count, call.arguments[1])})"


def _whole_units(call: Call) -> str:
    unit = _unit(call, [*_FIXED_UNITS, *_MONTHS])
    start, end = call.arguments[1:]
    if unit in _FIXED_UNITS:
        return f"({_elapsed(start, end)} DIV {_FIXED_UNITS[unit]})"
    if start.kind != "date":
        raise call.refusal("in months, on anything but dates,")
    # A month is also complete on the last day of one that is too short.
    months = (
        "((year({1}) - year({0})) * 12 + month({1}) - month({0})"
        " - CAST(day({0}) > day({1}) AND {1} < last_day({1}) AS int))"
    )
    forwards, backwards = months.format("#1", "#2"), months.format("#2", "#1")
    return call.fill(f"(IF(#1 <= #2, {forwards}, -{backwards}) DIV {_MONTHS[unit]})")


def _elapsed(start: Value, end: Value) -> str:
    return f"({fill(MICROS, end)} - {fill(MICROS, start)})"


def parts_of(interval: Value) -> Interval:
    # Only a column has no parts, and reading its SQL refuses it.
    return interval.interval or Interval(interval.sql)


def _interval(parts: Interval) -> Value:
    return Value("", "INTERVAL", interval=parts)


def _make_interval(call: Call) -> Value:
    unit, count = call.name.removeprefix("to_").removesuffix("s"), call.arguments[0]
    part, size = "micros", _FIXED_UNITS.get(unit, 0)
    if unit in _MONTHS:
        part, size = "months", _MONTHS[unit]
    elif unit in ("day", "week"):
        part, size = "days", 7 if unit == "week" else 1
    if count.constant is not None and count.constant >= 0 and count.constant % 1 == 0:
        return _interval(Interval(**{part: str(int(count.constant) * size)}))
    scaled = f"{count.sql} * {size}L"
    whole = f"({scaled})" if count.kind == "int" else f"CAST(rint({scaled}) AS bigint)"
    return _interval(Interval(**{part: whole}))


def _scaled(interval: Value, factor: str) -> Value:
    parts = (part if part == "0" else f"({part} * {factor})" for part in parts_of(interval))
    return _interval(Interval(*parts))


def _multiply(call: Call) -> Value:
    interval, factor = sorted(call.arguments, key=lambda argument: argument.kind != "interval")
    return _scaled(interval, f"CAST({factor.sql} AS bigint)")


def _add_intervals(call: Call) -> Value:
    pairs = zip(*map(parts_of, call.arguments), strict=True)
    sums = (left if right == "0" else f"({left} {call.name} {right})" for left, right in pairs)
    return _interval(Interval(*sums))


def _shift(call: Call) -> str:
    time, interval = sorted(call.arguments, key=lambda argument: argument.kind == "interval")
    sql = f"CAST({time.sql} AS {call.type})" if time.kind == "date" else time.sql
    months, days, micros = parts_of(interval)
    if months != "0":
        sql = f"({sql} {call.name} make_ym_interval(0, {months}))"
    if days != "0":
        sql = f"({sql} {call.name} make_dt_interval({days}))"
    if micros != "0":
        sql = f"({sql} {call.name} INTERVAL '0.000001' SECOND * {micros})"
    return sql


def _between(call: Call) -> Value:
    elapsed = _elapsed(*reversed(call.arguments))
    return _interval(Interval("0", f"({elapsed} DIV {DAY})", f"({elapsed} % {DAY})"))


def _bucket(call: Call) -> str:
    """Buckets are counted from Monday 2000-01-03."""
    months, days, micros = parts = parts_of(call.arguments[0])
    if not all(map(str.isdigit, parts)) or months != "0" or days == micros == "0":
        raise call.refusal("with a width in months, or one that is not a literal,")
    width, origin = int(days) * DAY + int(micros), 946_857_600_000_000
    start = f"timestamp_micros({MICROS} - pmod({MICROS} - {origin}, {width}))"
    return fill(f"CAST({start} AS {call.type})", call.arguments[1])


def _compare_intervals(call: Call) -> str:
    """A month counts as 30 days."""
    lengths = (
        f"({months} * 30L + {days}) * {DAY}L + {micros}"
        for months, days, micros in map(parts_of, call.arguments)
    )
    return f"({f' {call.name} '.join(lengths)})"


def _in_zone(call: Call) -> str:
    if not re.fullmatch(r"UTC|[A-Z][a-z]+(/[A-Z][a-z]+(_[A-Z][a-z]+)*)+", call.constant(0)):
        raise call.refusal(f"in the zone '{call.constant(0)}'")
    return call.fill("CAST(from_utc_timestamp(#1, #0) AS #T)")


def _of_interval(call: Call) -> str:
    months, days, micros = parts_of(call.arguments[0])
    if months != "0":
        raise call.refusal("of months or years")
    template = {
        "epoch": "(#0 * 86400D + #1 / 1E6)",
        "day": "CAST(#0 + 0 * #1 AS bigint)",
        "hour": "((#1 + 0 * #0) DIV 3600000000)",
        "minute": "((#1 + 0 * #0) % 3600000000 DIV 60000000)",
    }[call.name]
    return fill(template, days, micros)


def _part(call: Call) -> str:
    name = call.constant(0).lower()
    if name == "epoch":
        return fill(f"({MICROS} / 1E6)", call.arguments[1])
    return replace(call, arguments=call.arguments[1:]).fill(
        f"CAST({PARTS[_unit(call, list(PARTS))]} AS #T)"
    )


_CONSTRUCTORS = " ".join(f"to_{unit}s" for unit in (*_FIXED_UNITS, *_MONTHS, "week"))

FORMS: dict[str, Form] = {
    **{f"{name}(time)": f"CAST({template} AS #T)" for name, template in PARTS.items()},
    "date_part datepart(text, time)": _part,
    "dayname(time)": "date_format(#0, 'EEEE')",
    "monthname(time)": "date_format(#0, 'MMMM')",
    "last_day(time)": "last_day(#0)",
    "epoch(time)": f"({MICROS} / 1E6)",
    "epoch_us(time)": MICROS,
    "epoch_ms(time)": f"CAST(round({MICROS} * 0.001) AS #T)",
    "epoch_ms make_timestamp_ms(int)": "CAST(timestamp_millis(#0) AS #T)",
    "make_timestamp(int)": "CAST(timestamp_micros(#0) AS #T)",
    "to_timestamp(double)": "timestamp_micros(CAST(rint(#0 * 1E6) AS bigint))",
    "make_timestamp(int, int, int, int, int, double)": (
        "make_timestamp_ntz(#0, #1, #2, #3, #4, CAST(#5 AS decimal(16,6)))"
    ),
    "time_bucket(interval, time)": _bucket,
    "make_date(int, int, int)": "make_date(#0, #1, #2)",
    "date_trunc datetrunc(text, time)": _truncate,
    "date_diff datediff(text, time, time)": _difference,
    "date_sub datesub(text, time, time)": _whole_units,
    "current_date today()": "current_date()",
    "now get_current_timestamp current_timestamp transaction_timestamp()": "current_timestamp()",
    "current_localtimestamp()": "localtimestamp()",
    "+(date, int)": "date_from_unix_date(unix_date(#0) + #1)",
    "+(int, date)": "date_from_unix_date(unix_date(#1) + #0)",
    "-(date, int)": "date_from_unix_date(unix_date(#0) - #1)",
    "-(date, date)": "CAST(datediff(#0, #1) AS #T)",
    "-(timestamp|instant, timestamp|instant)": _between,
    "+ -(time, interval)": _shift,
    "+(interval, time)": _shift,
    "normalized_interval(interval)": lambda call: call.arguments[0],
    "= != < <= > >=(interval, interval)": _compare_intervals,
    "timezone(text, instant)": _in_zone,
    "+ -(interval, interval)": _add_intervals,
    "-(interval)": lambda call: _scaled(call.arguments[0], "-1"),
    "*(interval, int)": _multiply,
    "*(int, interval)": _multiply,
    f"{_CONSTRUCTORS}(int|double)": _make_interval,
    "epoch day hour minute(interval)": _of_interval,
}
