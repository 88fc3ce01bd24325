"""Splitting, formatting, and Base64 and URL encoding."""

import base64
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from itertools import count

from seeknal_dagster.dialects.datatypes import BINARY, BOOLEAN, DOUBLE, INT, STRING
from seeknal_dagster.dialects.functions.definition import VARIES, Category
from seeknal_dagster.dialects.semantics.casts import cast
from seeknal_dagster.dialects.semantics.python_functions import python_function
from seeknal_dagster.dialects.semantics.to_text import joined
from seeknal_dagster.dialects.semantics.values import (
    Refusal,
    Value,
    boolean,
    fail,
    let,
    listed,
    text,
    typed,
    unless_null,
)

category = Category("String Extras / Hashing")

_CONVERSION = re.compile(r"%(?:(\d+)\$)?([-+0,]*)(\d*)(?:\.(\d+))?(.?)|[^%]+", re.DOTALL)
_SOUNDEX = dict(zip("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "01230127022455012623017202", strict=True))


def _parts(value: Value, delimiter: Value) -> str:
    return f"if({delimiter} = '', [{value}], string_split({value}, {delimiter}))"


@category.define(
    "split_part(input: string, delimiter: string, index: int)",
    "One of the delimited parts, from 1 or from -1 at the end. Empty if there is none.",
    ("'a,b,c'", ",", 2, "b"),
    safe_when="{index} <> 0",
)
def _split_part(value: Value, delimiter: Value, index: Value) -> Value:
    position = (
        index.sql if index.constant else f"if({index} = 0, {fail('Parts count from 1')}, {index})"
    )
    part = f"coalesce(({_parts(value, delimiter)})[{position}], '')"
    return typed(unless_null(part, value, delimiter, index), STRING)


@category.define(
    "substring_index(input: string, delimiter: string, count: int)",
    "The text before the `count`th delimiter, or after it counting from the end.",
    ("'www.example.org'", ".", 2, "www.example"),
)
def _substring_index(value: Value, delimiter: Value, count: Value) -> Value:
    kept = let(
        f"string_split({value}, {delimiter})",
        lambda parts: (
            f"if({count} > 0, {parts}[:{count}], {parts}[greatest({count}, -len({parts})):])"
        ),
    )
    sql = f"if({count} = 0 OR {delimiter} = '', '', {joined(kept, delimiter)})"
    return typed(unless_null(sql, value, delimiter, count), STRING)


category.add(
    "find_in_set(input: string, list: string) -> int",
    "Its position in a comma-separated list, or 0.",
    ("'b'", "a,b,c", "2"),
    "CASE WHEN {input} || {list} IS NOT NULL "
    "THEN coalesce(list_position(string_split({list}, ','), {input}), 0) END",
)


@category.define(
    "elt(input: int, *values: string)",
    "The value at this position.",
    ("2", ["a", "b"], "b"),
    safe_when="{input} BETWEEN 1 AND size(array({values}))",
    null_is_answer=True,
)
def _elt(index: Value, *values: Value) -> Value:
    inside = f"{index} BETWEEN 1 AND {len(values)}"
    return typed(
        f"if({inside}, [{listed(values)}][{index}], {fail('No such position', index)})", STRING
    )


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
        written = cast(value, STRING).sql
    elif letter == "d" and type_.is_integer:
        written = f"format('{{:{',' if ',' in flags else ''}d}}', {value})"
    elif letter in ("x", "X") and type_.name in ("int", "bigint"):
        written = f"hex({value})" if type_.name == "bigint" else f"right(hex({value}), 8)"
        written = f"lower({written})" if letter == "x" else written
    elif letter == "f" and type_.is_floating:
        written = _fixed_point(
            f"CAST({cast(value, DOUBLE)} AS VARCHAR)", places or 6, boolean("," in flags)
        ).sql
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
            return (
                f"if(regexp_matches({piece}, '^-?Inf|^NaN$|^null$'), {spaces} || {piece}, {zeros})"
            )
        return f"{piece} || {spaces}" if "-" in flags else f"{spaces} || {piece}"

    written = f"coalesce({written}, {text('null'[: int(places or 4)])})"
    return let(written, padded) if width else written


@python_function(STRING, INT, returns=STRING)
def _group_digits(number: str, places: int) -> str:
    return f"{Decimal(number):,.{places}f}"


@category.define(
    "format_number(input: number, scale: int)",
    "Writes the number with thousands separators, rounding a half to even.",
    ("1234567.891", 2, "1,234,567.89"),
)
def _format_number(value: Value, places: Value) -> Value:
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


category.add(
    "levenshtein(input: string, value: string) -> int",
    "The number of edits between two texts.",
    ("'kitten'", "sitting", "3"),
    "levenshtein({input}, {value})",
)


@python_function(STRING, returns=STRING)
def _soundex(value: str) -> str:
    letters = "".join(c.upper() if c.isascii() else " " for c in value)
    if letters[:1] not in _SOUNDEX:
        return value
    code, last = letters[0], _SOUNDEX[letters[0]]
    for digit in (_SOUNDEX.get(letter, "0") for letter in letters[1:]):
        if digit != "7":
            code += digit if digit not in ("0", last) else ""
            last = digit
    return code.ljust(4, "0")[:4]


category.add("soundex(input: string)", "The Soundex code.", ("'Robert'", "R163"), _soundex)


@category.define(
    "mask(input: string, upper: string = 'X', lower: string = 'x', digit: string = 'n', "
    "other: string?)",
    "Replaces upper-case letters, lower-case letters, digits and optionally the rest.",
    ("'Ab-12'", "Xx-nn"),
)
def _mask(value: Value, upper: Value, lower: Value, digit: Value, other: Value | None) -> Value:
    classes = {"Lu": upper, "Ll": lower, "Nd": digit}
    branches = " ".join(
        f"WHEN regexp_matches(_c, '\\p{{{name}}}') THEN {mark}" for name, mark in classes.items()
    )
    # Java sees two characters, of no class, in one beyond the first plane.
    rest = other or "NULL::VARCHAR"
    mark = f"CASE WHEN unicode(_c) > 65535 THEN repeat({rest}, 2) {branches} ELSE {rest} END"
    masked = f"coalesce({mark}, _c)"
    characters = f"list_filter(string_split({value}, ''), lambda _c: _c <> '')"
    return typed(f"array_to_string(list_transform({characters}, lambda _c: {masked}), '')", STRING)


category.add(
    "base64(input: binary) -> string",
    "Base64, in lines of 76 characters.",
    ("'Hi!'", "SGkh"),
    "if(octet_length({input}) <= 57, to_base64({input}), "
    "array_to_string(regexp_extract_all(to_base64({input}), '.{1,76}'), chr(13) || chr(10)))",
)


@python_function(STRING, returns=BINARY)
def _loose_base64(value: str) -> bytes | None:
    parts = re.fullmatch(
        "((?:[^=]{4})*)([^=]{2}(?:==)?|[^=]{3}=?)?", re.sub("[^A-Za-z0-9+/=]", "", value)
    )
    return base64.b64decode(parts[0] + "==") if parts else None


@category.define(
    "unbase64(input: string)",
    "The bytes that Base64 text stands for.",
    ("'SGkh'", "Hi!"),
    safe_when="regexp_replace({input}, '[^A-Za-z0-9+/=]', '') "
    "RLIKE '^([^=]{4})*([^=]{2}(==)?|[^=]{3}=?)?$'",
)
def _unbase64(value: Value) -> Value:
    is_plain = f"length({value}) % 4 = 0 AND regexp_full_match({value}, '[A-Za-z0-9+/]*={{0,2}}')"
    loose = f"coalesce({_loose_base64(value)}, {fail('Not Base64', value)})"
    return typed(f"if({is_plain}, from_base64({value}), {loose})", BINARY)


category.add(
    "url_encode(input: string) -> string",
    "Encodes for a URL's query, with `+` for a space.",
    ("'a b&c'", "a+b%26c"),
    "replace(replace(replace(url_encode({input}), '%20', '+'), '%2A', '*'), '~', '%7E')",
)


@python_function(STRING, returns=STRING)
def _unescape_url(value: str) -> str:
    return re.sub(
        "(?:%..)+",
        lambda run: bytes.fromhex(run[0].replace("%", "")).decode(errors="replace"),
        value,
    )


def _try_url_decode(value: Value) -> Value:
    spaced = f"replace({value}, '+', ' ')"
    is_valid = f"regexp_full_match({value}, '(?:[^%]|%[0-9a-fA-F]{{2}})*')"
    is_ascii = f"NOT regexp_matches({value}, '%[^0-7]')"
    decoded = f"if({is_ascii}, url_decode({spaced}), {_unescape_url(spaced)})"
    return typed(f"CASE WHEN {is_valid} THEN {decoded} END", STRING)


category.add(
    "url_decode(input: string)",
    "Undoes `url_encode`.",
    ("'a+b%26c'", "a b&c"),
    lambda value: typed(
        f"coalesce({_try_url_decode(value)}, {fail('Not URL-encoded', value)})", STRING
    ),
    lenient="try_url_decode",
)
category.add(
    "try_url_decode(input: string)",
    "As `url_decode`, with NULL for a bad escape.",
    ("'100%'", None),
    _try_url_decode,
)
category.add("uuid() -> string", "A random UUID.", ("1", VARIES), "uuid()")
