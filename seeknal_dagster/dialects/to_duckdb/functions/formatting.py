"""Writing numbers and other values by a format."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal
from itertools import count

from seeknal_dagster.dialects.to_duckdb.functions.definition import Category
from seeknal_dagster.dialects.to_duckdb.semantics.casts import cast
from seeknal_dagster.dialects.to_duckdb.semantics.clock import wall_clock
from seeknal_dagster.dialects.to_duckdb.semantics.coercion import as_exact, coerce
from seeknal_dagster.dialects.to_duckdb.semantics.date_patterns import format_time
from seeknal_dagster.dialects.to_duckdb.semantics.python_functions import python_function
from seeknal_dagster.dialects.to_duckdb.semantics.to_text import java_text
from seeknal_dagster.dialects.to_duckdb.semantics.values import (
    Refusal,
    Value,
    boolean,
    integer,
    let,
    once,
    text,
    typed,
)
from seeknal_dagster.engines.datatypes import BINARY, BOOLEAN, DOUBLE, INT, STRING

category = Category("String Extras / Hashing")

_CONVERSION = re.compile(r"%(?:(\d+)\$)?([-+0,]*)(\d*)(?:\.(\d+))?(.?)|[^%]+", re.DOTALL)


@python_function(STRING, INT, BOOLEAN, returns=STRING)
def _fixed_point(number: str, places: int, grouped: bool) -> str:
    value = Decimal(number)
    if not value.is_finite():
        return str(value)
    rounded = Context(prec=400 + places, rounding=ROUND_HALF_UP).quantize(
        value, Decimal(1).scaleb(-places)
    )
    return f"{rounded:{',' if grouped else ''}f}"


@category.define(
    "format_string(format: string, *values: any?)",
    "Fills a Java format that has `%s`, `%d`, `%f` and `%x`, with widths and the flags `-0,+`.",
    ("'item'", "%s %03d", [7], "item 007"),
    aliases="printf",
)
def _format_string(format: Value, *values: Value) -> Value:
    pieces, positions = ["''"], count()
    for match in _CONVERSION.finditer(format.require_constant("A format")):
        if match[5] is None or match[0] in ("%%", "%n"):
            pieces.append(text({"%%": "%", "%n": "\n"}.get(match[0], match[0])).sql)
            continue
        position = int(match[1]) - 1 if match[1] else next(positions)
        if position >= len(values):
            raise Refusal(f"'{match[0]}' with no value for it")
        pieces.append(_convert(values[position], match))
    return typed(" || ".join(pieces), STRING)


def _convert(value: Value, conversion: re.Match[str]) -> str:
    _, flags, width, places, letter = conversion.groups("")
    type_ = value.type
    if letter == "s" and not (type_.is_temporal or type_.children or type_ == BINARY or places):
        written = java_text(value)
    elif letter == "d" and type_.is_integer:
        written = f"format('{{:{',' if ',' in flags else ''}d}}', {value})"
    elif letter in ("x", "X") and type_.name in ("int", "bigint"):
        written = f"hex({value})" if type_.name == "bigint" else f"right(hex({value}), 8)"
        written = f"lower({written})" if letter == "x" else written
    elif letter == "f" and type_.is_floating:
        digits = f"CAST({cast(value, DOUBLE)} AS VARCHAR)"
        written = _fixed_point(digits, places or 6, boolean("," in flags)).sql
    else:
        raise Refusal(f"'{conversion[0]}' of {type_} in a format")
    if "+" in flags:
        written = rf"regexp_replace({written}, '^([\dI])', '+\1')"

    def padded(piece: str) -> str:
        # Java counts a character beyond the first plane as two.
        doubled = rf"len(regexp_extract_all({piece}, '[\x{{10000}}-\x{{10ffff}}]'))"
        missing = f"{width} - length({piece}) - {doubled}"
        spaces = f"repeat(' ', {missing})"
        if "0" in flags:
            zeros = rf"regexp_replace({piece}, '^[+-]?', '\0' || repeat('0', {missing}))"
            return f"if(regexp_matches({piece}, '^-?Inf|^NaN$|^n'), {spaces} || {piece}, {zeros})"
        return f"{piece} || {spaces}" if "-" in flags else f"{spaces} || {piece}"

    written = f"coalesce({written}, {text('null'[: int(places or 4)])})"
    return let(written, padded) if width else written


@python_function(STRING, INT, returns=STRING)
def _group_digits(number: str, places: int) -> str:
    return f"{Decimal(number):,.{places}f}"


@category.define(
    "format_number(input: number, scale: any)",
    "Writes the number with thousands separators, rounding a half to even. "
    "`scale` may also be a pattern such as `#,##0.00`.",
    ("1234567.891", 2, "1,234,567.89"),
)
def _format_number(value: Value, places: Value) -> Value:
    if places.type != STRING:
        return _with_places(value, coerce(places, INT))
    pattern = places.require_constant("A number pattern")
    parts = re.fullmatch(r"(#*,##|#*)0(?:\.(0*)(#*))?", pattern)
    if not parts or pattern.endswith("."):
        raise Refusal(f"The number pattern '{pattern}'")
    whole, fixed, optional = parts.groups("")
    written = _with_places(value, integer(len(fixed + optional))).sql
    if optional:
        written = f"rtrim(regexp_replace({written}, '0{{1,{len(optional)}}}$', ''), '.')"
    return typed(written if "," in whole else f"replace({written}, ',', '')", STRING)


def _with_places(value: Value, places: Value) -> Value:
    written = _group_digits(f"CAST({value} AS VARCHAR)", places).sql
    if value.type.is_floating:
        # Short numbers round by their exact binary value, and long ones end in zeros.
        wide = cast(value, DOUBLE)
        short = f"format('{{:,.' || {places} || 'f}}', {wide})"
        written = (
            f"CASE WHEN isnan({wide}) THEN 'NaN' WHEN isinf({wide}) THEN if({wide} < 0, '-∞', '∞') "
            f"WHEN abs({wide}) * pow(10, {places}) < 1e15 THEN {short} "
            f"ELSE {_group_digits(f'CAST({wide} AS VARCHAR)', places)} END"
        )
    return typed(f"CASE WHEN {places} >= 0 THEN {written} END", STRING)


@category.define(
    "to_char(input: any, format: string)",
    "Writes a time by a date pattern, or a number by a format of `9`, `0`, `,` and `.`, "
    "without its sign.",
    ("1234.5", "9,999.00", "1,234.50"),
    aliases="to_varchar",
)
def _to_char(value: Value, format: Value) -> Value:
    pattern = format.require_constant("A format")
    if value.type.is_temporal:
        return once(lambda moment: format_time(moment, pattern), wall_clock(value))
    parts = re.fullmatch(r"(0[09]*|9+)((?:,[09]{3})*)(?:\.([09]+))?", pattern)
    if not parts or not value.type.is_numeric:
        raise Refusal(f"to_char of {value.type} with the format '{pattern}'")
    return _by_digit_format(f"CAST({as_exact(value)} AS VARCHAR)", format)


@python_function(STRING, STRING, returns=STRING)
def _by_digit_format(number: str, pattern: str) -> str:
    whole, _, fraction = number.lstrip("-").partition(".")
    whole_slots, point, fraction_slots = pattern.partition(".")
    size, fraction = len(whole_slots.replace(",", "")), fraction.rstrip("0")
    whole = whole.lstrip("0") or ("0" if point else "")
    if len(whole) > size or len(fraction) > len(fraction_slots):
        return re.sub("[09]", "#", pattern).replace(",", " ")
    digits, written = iter(whole.rjust(size)), ""
    for group in whole_slots.split(","):
        written += written and ("," if written[-1] != " " else " ")
        written += "".join(next(digits) for _ in group).replace(
            " ", "0" if group[0] == "0" else " "
        )
    return written + point + fraction.ljust(len(fraction_slots), "0")
