"""Calendar dates: their parts, and arithmetic on them."""

from seeknal_dagster.dialects.to_duckdb.functions.definition import VARIES, Category
from seeknal_dagster.dialects.to_duckdb.semantics.values import Value, fail, typed, unless_null
from seeknal_dagster.engines.datatypes import DATE

category = Category("Date / Time")

_DAY = "DATE '2024-02-29'"
_WEEKDAYS = ["MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY"]
_WEEKDAY_SPELLINGS = [spelling for day in _WEEKDAYS for spelling in (day[:2], day[:3], day)]
DATE_UNITS = {
    "year": ["year", "yyyy", "yy"],
    "quarter": ["quarter"],
    "month": ["month", "mon", "mm"],
    "week": ["week"],
}


def truncate(moment: Value, unit: Value, units: dict[str, list[str]]) -> str:
    """An unknown unit gives NULL."""
    forms = {
        spelling: f"date_trunc('{name}', {moment})"
        for name, spellings in units.items()
        for spelling in spellings
    }
    if unit.constant is not None:
        return forms.get(unit.constant.lower(), "NULL::TIMESTAMP")
    branches = " ".join(f"WHEN '{spelling}' THEN {form}" for spelling, form in forms.items())
    return f"CASE lower({unit}) {branches} END"


category.add("current_date() -> date", "Today in UTC.", ("1", VARIES), "today()", aliases="curdate")
category.add("year(input: date) -> int", "The year.", (_DAY, "2024"), "year({input})")
category.add("quarter(input: date) -> int", "The quarter, 1 to 4.", (_DAY, "1"), "quarter({input})")
category.add("month(input: date) -> int", "The month, 1 to 12.", (_DAY, "2"), "month({input})")
category.add(
    "day(input: date) -> int",
    "The day of the month.",
    (_DAY, "29"),
    "day({input})",
    aliases="dayofmonth",
)
category.add(
    "dayofweek(input: date) -> int",
    "1 for Sunday, to 7 for Saturday.",
    (_DAY, "5"),
    "dayofweek({input}) + 1",
)
category.add(
    "weekday(input: date) -> int",
    "0 for Monday, to 6 for Sunday.",
    (_DAY, "3"),
    "isodow({input}) - 1",
)
category.add(
    "dayofyear(input: date) -> int", "The day of the year.", (_DAY, "60"), "dayofyear({input})"
)
category.add("weekofyear(input: date) -> int", "The ISO week.", (_DAY, "9"), "week({input})")
category.add(
    "dayname(input: date) -> string",
    "The weekday's short name.",
    (_DAY, "Thu"),
    "strftime({input}, '%a')",
)
category.add(
    "monthname(input: date) -> string",
    "The month's short name.",
    (_DAY, "Feb"),
    "strftime({input}, '%b')",
)
category.add(
    "date_add(input: date, days: int32) -> date",
    "The date that many days later.",
    (_DAY, 2, "2024-03-02"),
    "{input} + {days}",
    aliases="dateadd",
)
category.add(
    "date_sub(input: date, days: int32) -> date",
    "The date that many days earlier.",
    (_DAY, 29, "2024-01-31"),
    "{input} - {days}",
)
category.add(
    "datediff(input: date, start: date) -> int",
    "The days from `start` to the date.",
    (_DAY, "2024-01-01", "59"),
    "{input} - {start}",
    aliases="date_diff",
)
category.add(
    "add_months(input: date, months: int) -> date",
    "The date that many months later, or the last day of a shorter month.",
    (_DAY, 12, "2025-02-28"),
    "{input} + to_months({months})",
)
category.add(
    "last_day(input: date) -> date",
    "The last day of the month.",
    ("DATE '2024-02-10'", "2024-02-29"),
    "last_day({input})",
)


@category.define(
    "next_day(input: date, day: string)",
    "The first such weekday after the date.",
    (_DAY, "Mon", "2024-03-04"),
    safe_when=f"array_contains(array{tuple(_WEEKDAY_SPELLINGS)}, upper({{day}}))",
)
def _next_day(date: Value, day: Value) -> Value:
    position = f"list_position({_WEEKDAY_SPELLINGS}, upper({day}))"
    wanted = f"coalesce(({position} + 2) // 3, {fail('Not a day of the week', day)})"
    later = f"{date} + CAST(({wanted} - isodow({date}) + 6) % 7 + 1 AS INTEGER)"
    return typed(unless_null(later, date), DATE)


category.add(
    "trunc(input: date, unit: string)",
    "The first day of the `year`, `quarter`, `month` or `week`.",
    (_DAY, "month", "2024-02-01"),
    lambda date, unit: typed(truncate(date, unit, DATE_UNITS), DATE),
)
category.add(
    "make_date(input: int, month: int, day: int) -> date",
    "The date with this year, month and day.",
    ("2024", 2, 29, "2024-02-29"),
    "make_date({input}, {month}, {day})",
    safe_when="try_cast(concat(format_string('%04d', {input}), '-', {month}, '-', {day}) AS DATE) "
    "IS NOT NULL",
)
category.add(
    "unix_date(input: date) -> int",
    "The days since 1970.",
    (_DAY, "19782"),
    "{input} - DATE '1970-01-01'",
)
category.add(
    "date_from_unix_date(input: int) -> date",
    "The date that many days after 1970 began.",
    ("19782", "2024-02-29"),
    "DATE '1970-01-01' + {input}",
)
