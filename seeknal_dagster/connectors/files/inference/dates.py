"""Readings of text as dates and times. The order of day and month is never guessed."""

import re
from dataclasses import replace

from seeknal_dagster.connectors.files.inference.readings import CELL, Reading, cast, checked
from seeknal_dagster.errors import BuildError
from seeknal_dagster.sqltext import quote_string

_DAY = r"(?:0?[1-9]|[12]\d|3[01])"
_MONTH = r"(?:0?[1-9]|1[0-2])"
_MINUTES = r"(?:[01]?\d|2[0-3]):[0-5]\d"
_MICROSECONDS = rf"{_MINUTES}(?::[0-5]\d(?:\.\d{{1,6}}0*)?)?"
_NANOSECONDS = rf"{_MINUTES}(?::[0-5]\d(?:\.\d{{1,9}})?)?"
_ZONE = r"(?:Z| UTC|[-+]\d\d(?::?\d\d)?)"
_CLOCK = rf"(?: {_MINUTES}(?::[0-5]\d(?:\.\d{{1,6}})?)?(?: [AaPp][Mm])?)?"
_CLOCK_FORMATS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")

_MONTH_NAMES = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)

_DIRECTIVES = {
    **dict.fromkeys(("%d", "%m", "%H", "%I", "%M", "%S"), r"\d\d?"),
    **dict.fromkeys(("%a", "%A", "%b", "%B", "%p"), "[A-Za-z]+"),
    **{"%Y": r"\d{4}", "%y": r"\d\d", "%f": r"\d{1,6}", "%j": r"\d{1,3}"},
}
_LETTERS = {
    **{"yyyy": "%Y", "yy": "%y", "dd": "%d", "d": "%d", "a": "%p", "ss": "%S", "SSS": "%f"},
    **{"YYYY": "%Y", "YY": "%y", "DD": "%d", "D": "%d", "T": "T", "'": ""},
    **{"MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m"},
    **{"HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M"},
}


def _iso_readings(date: str) -> list[Reading]:
    return [
        checked(date, cast("DATE")),
        checked(f"{date}(?:[ T]{_MICROSECONDS})?", cast("TIMESTAMP")),
        checked(f"{date}(?:[ T]{_NANOSECONDS})?", cast("TIMESTAMP_NS")),
        checked(f"{date}[ T]{_MICROSECONDS}{_ZONE}", cast("TIMESTAMPTZ")),
    ]


def _parsed(pattern: str, date_format: str) -> list[Reading]:
    """Dates in this format, and then the same with a time of day."""
    formats = ", ".join(quote_string(date_format + clock) for clock in _CLOCK_FORMATS)
    return [
        checked(pattern, cast("DATE", f"try_strptime({CELL}, {quote_string(date_format)})")),
        checked(pattern + _CLOCK, f"try_strptime({CELL}, [{formats}])"),
    ]


def _local_readings(separator: str) -> list[Reading]:
    def joined(*parts: str) -> str:
        return f"[{separator}]".join(parts)

    def setting(*parts: str) -> str:
        return f'`date_format: "{separator.join(parts)}"`'

    # 1.2.10 is a version, so a dotted date has to be written in full.
    padded_day = r"(?:0[1-9]|[12]\d|3[01])"
    day, month = (padded_day, "(?:0[1-9]|1[0-2])") if separator == "." else (_DAY, _MONTH)
    short = (joined(day, month, r"\d\d"), joined(month, day, r"\d\d"), joined(r"\d\d", month, day))
    return [
        Reading(
            joined(_MONTH, _MONTH, r"\d{4}") + _CLOCK,
            doubt="and no value shows whether the day or the month comes first. "
            f"Set {setting('%d', '%m', '%Y')} or {setting('%m', '%d', '%Y')}",
        ),
        *_parsed(joined(_DAY, _MONTH, r"\d{4}"), separator.join(("%d", "%m", "%Y"))),
        *_parsed(joined(_MONTH, _DAY, r"\d{4}"), separator.join(("%m", "%d", "%Y"))),
        Reading(
            f"(?:{'|'.join(short)}){_CLOCK}",
            doubt="which looks like a date but does not show which part is the year. "
            f"Set its format, such as {setting('%d', '%m', '%y')}",
        ),
    ]


def _named_month_readings() -> list[Reading]:
    abbreviated = "|".join(month[:3] for month in _MONTH_NAMES)
    names = {"%b": f"(?i:{abbreviated})", "%B": f"(?i:{'|'.join(_MONTH_NAMES)})"}
    return [
        reading
        for directive, month in names.items()
        for form in ("{d} {m} {y}", "{d}-{m}-{y}", "{m} {d}, {y}")
        for reading in _parsed(
            form.format(d=_DAY, m=month, y=r"\d{4}"), form.format(d="%d", m=directive, y="%Y")
        )
    ]


ISO_DATES = _iso_readings(r"\d{4}-\d\d-\d\d")
TIME_OF_DAY = checked(r"(?:[01]\d|2[0-3]):[0-5]\d|\d?\d:\d\d:\d\d(?:\.\d{1,6})?", cast("TIME"))
WRITTEN_DATES = [
    *_iso_readings(rf"\d{{4}}(?:-{_MONTH}-|/{_MONTH}/){_DAY}"),
    *(reading for separator in "/-." for reading in _local_readings(separator)),
    *_named_month_readings(),
]


def formatted_dates(date_format: str | None) -> list[Reading]:
    """The readings that `date_format` asks for."""
    if not date_format:
        return []
    directives = date_format if "%" in date_format else _as_directives(date_format)
    parts = re.findall(r"%-?.|.", directives)
    fields = {part.replace("%-", "%") for part in parts if part.startswith("%")}
    if unknown := sorted(fields - _DIRECTIVES.keys()):
        raise BuildError(f"`date_format` cannot hold {unknown[0]}. Use {' '.join(_DIRECTIVES)}.")
    if not fields & {"%Y", "%y"} or not fields & {"%m", "%b", "%B", "%j"}:
        raise BuildError(
            f"`date_format` {date_format!r} lacks a year or a month. "
            "Write it like %d/%m/%Y or dd/MM/yyyy."
        )
    pattern = "".join(
        _DIRECTIVES[part.replace("%-", "%")] if part.startswith("%") else _literal(part)
        for part in parts
    )
    if fields & {"%H", "%I"}:
        readings = [checked(pattern, f"try_strptime({CELL}, {quote_string(directives)})")]
    else:
        readings = _parsed(pattern, directives)
    if len(fields) == len(parts):
        # Written without separators, the format would claim every column of numbers.
        width = sum(4 if part == "%Y" else 3 if part == "%j" else 2 for part in parts)
        if not fields & {"%b", "%B"}:
            return [replace(readings[0], pattern=rf"\d{{{width}}}")]
        return readings
    misfit = f"which is not a date in the `date_format` {date_format!r}. Correct one of them"
    return [*readings, Reading(readings[-1].pattern, doubt=misfit)]


def _literal(character: str) -> str:
    return re.escape(character) if character.isascii() else character


def _as_directives(letters: str) -> str:
    """
    >>> _as_directives("dd/MM/yyyy HH:mm")
    '%d/%m/%Y %H:%M'
    """
    return re.sub(r"([A-Za-z'])\1*", lambda run: _LETTERS.get(run[0], run[0]), letters)
