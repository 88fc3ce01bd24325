"""Readings of text as numbers. None of them rounds, or drops a leading zero or a plus."""

import re
from dataclasses import dataclass, replace

from seeknal_dagster.connectors.files.inference.readings import CELL, Reading, cast, checked

NUMERIC_TYPE = re.compile(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(\d+,(\d+)\)")

_PLAIN = r"0|[1-9]\d*"
_EXPONENT = r"(?:[eE][-+]?\d{1,3})?"
_SAFE_EXPONENT = r"(?:[eE][-+]?[01]?\d?\d)?"
_NOT_FINITE = r"NaN|nan|[-+]?(?:inf|Inf|Infinity)"
_SPACES = " '\u00a0\u202f\u2019"
_DIGITS_IN_A_DOUBLE = 15
_DIGITS_IN_A_BIGINT = 18
_DECIMAL_SCALES = (9, 18, 30)

# Account numbers, telephone numbers and codes such as 231009E13.
_CODES = Reading(rf"-?[\d{_SPACES}]+(?:[eE]\d+)?")


@dataclass(frozen=True)
class _Notation:
    mark: str
    separators: str = ""
    """What may stand between thousands."""

    @property
    def groups(self) -> str:
        return rf"|[1-9]\d{{0,2}}(?:[{self.separators}]\d{{3}})+" if self.separators else ""

    @property
    def whole(self) -> str:
        return f"(?:{_PLAIN}{self.groups})"

    @property
    def text(self) -> str:
        """SQL for the number as SQL writes it."""
        text = CELL
        if self.separators:
            text = f"regexp_replace({text}, '[^-+0-9A-Za-z{self.mark}]', '', 'g')"
        return text if self.mark == "." else f"replace({text}, ',', '.')"


_POINT = _Notation(".")
_GROUPED_POINT = _Notation(".", "," + _SPACES)
_COMMA = _Notation(",")
_GROUPED_COMMA = _Notation(",", "." + _SPACES)


def number_readings(decimal: str | None, delimiter: str, declared: str | None) -> list[Reading]:
    """The readings to try, in order. Without `decimal`, the column has to show its mark."""

    def wholes(notation: _Notation) -> list[Reading]:
        return [_as_declared(notation, declared, whole=True)] if declared else _wholes(notation)

    def fractions(*notations: _Notation) -> list[Reading]:
        if declared:
            return [_as_declared(notation, declared, whole=False) for notation in notations]
        return [reading for notation in notations for reading in _fractions(notation)]

    plain = wholes(_POINT) + ([] if declared else [_CODES])
    if decimal:
        bare, grouped = (_POINT, _GROUPED_POINT) if decimal == "." else (_COMMA, _GROUPED_COMMA)
        return plain + wholes(grouped) + fractions(bare, grouped)
    # Semicolons are what spreadsheets write where the comma is the decimal mark.
    dotted, commas = _thousands_or_fraction("."), _thousands_or_fraction(",")
    return [
        *plain,
        *([dotted] if delimiter == ";" else []),
        *fractions(_POINT),
        dotted if declared else Reading(dotted.pattern),  # 192.168.100.200
        commas,
        *fractions(_GROUPED_POINT),
        *([_list_or_fraction()] if delimiter == "," and not declared else []),
        *fractions(_COMMA, _GROUPED_COMMA),
    ]


def json_number_readings() -> list[Reading]:
    long_whole = checked(r"-?\d+", cast("DECIMAL(38,0)"))
    return [*_wholes(_POINT), long_whole, *_fractions(_POINT)]


def survives_as_double(text: str) -> str:
    """SQL for whether the nearest DOUBLE gives these digits back, like 0.30000000000000004."""

    def digits(number: str) -> str:
        return f"trim(regexp_replace({number}, '[eE].*|[^0-9]', '', 'g'), '0')"

    double = cast("DOUBLE", text)
    shortest = f"CAST(to_json({double}) AS VARCHAR)"  # Several times faster than a plain cast.
    as_long = f"printf('%.' || least(greatest(strlen({digits(text)}) - 1, 0), 60) || 'e', {double})"
    return (
        f"CASE WHEN {shortest} = {text} THEN true "
        f"ELSE {digits(text)} IN ({digits(shortest)}, {digits(as_long)}) END"
    )


def _wholes(notation: _Notation) -> list[Reading]:
    pattern, value = f"-?{notation.whole}", cast("BIGINT", notation.text)
    return [Reading(pattern, value, longest=_DIGITS_IN_A_BIGINT), checked(pattern, value)]


def _fractions(notation: _Notation) -> list[Reading]:
    whole, mark, text = notation.whole, f"[{notation.mark}]", notation.text
    digits = rf"(?:-?{whole}|[-+]?(?:{whole}{mark}\d*|{mark}\d+))"
    double = cast("DOUBLE", text)
    readings = [
        Reading(f"{digits}{_SAFE_EXPONENT}|{_NOT_FINITE}", double, longest=_DIGITS_IN_A_DOUBLE),
        Reading(f"{digits}{_EXPONENT}|{_NOT_FINITE}", double, survives_as_double(text)),
        *(
            checked(rf"-?{whole}(?:{mark}\d{{0,{scale}}})?", cast(f"DECIMAL(38,{scale})", text))
            for scale in _DECIMAL_SCALES
        ),
    ]
    return [replace(reading, decimal_mark=notation.mark) for reading in readings]


def _as_declared(notation: _Notation, declared: str, *, whole: bool) -> Reading:
    """Leading zeros may go, since the user asked for a number. Digits after the mark may not."""
    pattern, mark = rf"[-+]?(?:\d+{notation.groups})", f"[{notation.mark}]"
    value = cast(declared, notation.text)
    if whole:
        return checked(pattern, value)
    if declared in ("FLOAT", "DOUBLE"):
        pattern = rf"(?:{pattern}|[-+]?)(?:{mark}\d*)?{_EXPONENT}|{_NOT_FINITE}"
        # The cast gives 0 or infinity for a number that is out of the type's range.
        in_range = (
            f"CASE WHEN isfinite({value}) AND {value} <> 0 THEN true "
            f"ELSE {value} IS NOT NULL AND NOT regexp_matches({CELL}, '^[^eE]*[1-9]') END"
        )
        return Reading(pattern, value, in_range)
    scale = declared.partition(",")[2].rstrip(")") or "0"
    return checked(rf"(?:{pattern}|[-+]?)(?:{mark}\d{{0,{scale}}}0*)?", value)


def _thousands_or_fraction(separator: str) -> Reading:
    other = "," if separator == "." else "."
    return Reading(
        f"-?{_Notation(other, separator).whole}",
        doubt=f"in which {separator!r} could separate thousands or be the decimal mark. Set "
        f'`decimal: "{other}"` for thousands or `decimal: "{separator}"` for a fraction',
    )


def _list_or_fraction() -> Reading:
    return Reading(
        rf"-?(?:{_PLAIN})(?:,\d+)?",
        doubt='which could be a list or a number. Set `decimal: ","` for a number',
    )
