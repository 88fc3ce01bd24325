"""Conversions between text, numbers and times."""

import re

from seeknal_dagster.dialects.to_duckdb.functions.definition import Category
from seeknal_dagster.dialects.to_duckdb.semantics.casts import cast
from seeknal_dagster.dialects.to_duckdb.semantics.date_patterns import parse_time
from seeknal_dagster.dialects.to_duckdb.semantics.from_text import ascii_digits
from seeknal_dagster.dialects.to_duckdb.semantics.values import Refusal, Value, fail, let, text
from seeknal_dagster.engines.datatypes import (
    DATE,
    STRING,
    TIMESTAMP,
    TIMESTAMP_NTZ,
    DataType,
    decimal,
)

category = Category("Convert")


def read_time(value: Value, format: Value | None, target: DataType, lenient: bool = False) -> Value:
    if format is not None and not value.type.is_temporal:
        pattern = format.require_constant("A date pattern")
        keep_zone = target != TIMESTAMP_NTZ
        value = parse_time(cast(value, STRING), pattern, lenient=lenient, keep_zone=keep_zone)
    return cast(value, target, lenient=lenient)


def _read_number(value: Value, format: Value, lenient: bool = False) -> Value:
    pattern = format.require_constant("A number format").upper().replace("G", ",").replace("D", ".")
    parts = re.fullmatch(r"(S?)(\$?)([09]+(?:,[09]{3})*)(?:\.([09]+))?", pattern)
    if not parts:
        raise Refusal(f"The number format '{pattern}'")
    sign, currency, whole, fraction = parts.groups("")
    groups = whole.split(",")
    shapes = [
        (rf"\d{{{len(group)}}}" if group[0] == "0" else rf"\d{{1,{len(group)}}}")
        + r",\d{3}" * (len(groups) - position - 1)
        for position, group in enumerate(groups)
        if position == 0 or "0" not in "".join(groups[:position])
    ]
    optional = "" if "0" in whole else "?"
    digits = f"(?:{'|'.join(shapes)}){optional}" + (fraction and rf"(?:\.\d{{0,{len(fraction)}}})?")
    shape = text(rf"{sign and '[+-]?'}{re.escape(currency)}\s*{digits}\s*")
    type_ = decimal(len("".join(groups) + fraction), len(fraction))

    def read(written: str) -> str:
        number = rf"TRY_CAST(regexp_replace({written}, '[$,\s]', '', 'g') AS {type_.duckdb})"
        return f"CASE WHEN regexp_full_match({written}, {shape}) THEN {number} END"

    sql = let(f"if(strlen({value}) = length({value}), {value}, {ascii_digits(value)})", read)
    return Value(
        sql if lenient else f"coalesce({sql}, {fail(f'Not in the format {pattern}', value)})", type_
    )


category.add(
    "cast(input: any, type: type)",
    "Converts to a type, and fails on a value that does not fit.",
    ("' 42 '", "int", "42"),
    spark="CAST({input} AS {type})",
    lenient="try_cast({input} AS {type})",
)
category.add(
    "to_string(input: any)",
    "Writes any value as text.",
    ("1e10", "1.0E10"),
    spark="CAST({input} AS STRING)",
)
category.add(
    "to_number(input: string, format: string)",
    "Reads a decimal. The format has `9`, `0`, `,` and `.`, after an optional `S` and `$`.",
    ("'$1,234.5'", "$9,999.99", "1234.50"),
    _read_number,
    lenient="try_to_number",
)
category.add(
    "try_to_number(input: string, format: string)",
    "As `to_number`, with NULL for text that does not fit.",
    ("'n/a'", "999", None),
    lambda value, format: _read_number(value, format, lenient=True),
)
category.add(
    "to_date(input: any, format: string?)",
    "Reads a date, in ISO form or by a date pattern.",
    ("'31/01/2024'", "dd/MM/yyyy", "2024-01-31"),
    lambda value, format: read_time(value, format, DATE),
    lenient="try_to_date",
)
category.add(
    "try_to_date(input: any, format: string?)",
    "As `to_date`, with NULL for text that is no date.",
    ("'2023-02-29'", None),
    lambda value, format: read_time(value, format, DATE, lenient=True),
)
category.add(
    "to_timestamp(input: any, format: string?)",
    "Reads an instant, in ISO form or by a date pattern.",
    ("'31.01.2024 09:30'", "dd.MM.yyyy HH:mm", "2024-01-31 09:30:00"),
    lambda value, format: read_time(value, format, TIMESTAMP),
    aliases="to_timestamp_ltz",
    lenient="try_to_timestamp",
)
category.add(
    "try_to_timestamp(input: any, format: string?)",
    "As `to_timestamp`, with NULL for text that is no time.",
    ("'soon'", None),
    lambda value, format: read_time(value, format, TIMESTAMP, lenient=True),
)
category.add(
    "to_timestamp_ntz(input: any, format: string?)",
    "Reads a time that has no zone.",
    ("to_timestamp_ntz('2024-01-31T09:30:00+07:00')", "2024-01-31 09:30:00"),
    lambda value, format: read_time(value, format, TIMESTAMP_NTZ),
    sql_only=True,
)
