"""Splitting, comparing and masking text, and Base64 and URL encoding."""

import base64
import re

from seeknal_dagster.dialects.to_duckdb.functions.definition import VARIES, Category
from seeknal_dagster.dialects.to_duckdb.semantics.python_functions import python_function
from seeknal_dagster.dialects.to_duckdb.semantics.to_text import joined
from seeknal_dagster.dialects.to_duckdb.semantics.values import (
    Value,
    fail,
    let,
    listed,
    text,
    typed,
    unless_null,
)
from seeknal_dagster.engines.datatypes import BINARY, INT, STRING

category = Category("String Extras / Hashing")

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
    overlapping = _before_delimiter(value, delimiter, count)
    if mark := delimiter.constant:
        doubles = [mark[:at] + mark for at in range(1, len(mark)) if mark.startswith(mark[at:])]
        may_overlap = " OR ".join(f"contains({value}, {text(double)})" for double in doubles)
    else:
        may_overlap = f"length({delimiter}) > 1"
    sql = _kept_parts(value, delimiter, count)
    return typed(f"if({may_overlap}, {overlapping}, {sql})" if may_overlap else sql, STRING)


def _kept_parts(value: Value, delimiter: Value, count: Value) -> str:
    split = f"string_split({value}, {delimiter})"
    if count.constant in (1, -1) and delimiter.constant:
        return f"{split}[{count}]"
    kept = let(
        split,
        lambda parts: (
            f"if({count} > 0, {parts}[:{count}], {parts}[greatest({count}, -len({parts})):])"
        ),
    )
    sql = f"if({count} = 0 OR {delimiter} = '', '', {joined(kept, delimiter)})"
    return unless_null(sql, value, delimiter, count)


@python_function(STRING, STRING, INT, returns=STRING)
def _before_delimiter(value: str, delimiter: str, count: int) -> str:
    """Spark counts delimiters that overlap, so `:::` holds `::` twice."""
    starts = [match.start() for match in re.finditer(f"(?={re.escape(delimiter)})", value)]
    if count == 0 or abs(count) > len(starts):
        return value if count else ""
    return value[: starts[count - 1]] if count > 0 else value[starts[count] + len(delimiter) :]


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
    mark = f"CASE {branches} ELSE {other or 'NULL'} END"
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
    "luhn_check(input: string) -> boolean",
    "Whether the digits pass the Luhn test, as card numbers do.",
    ("'79927398713'", "true"),
    "CASE WHEN regexp_full_match({input}, '[0-9]+') THEN list_sum(list_transform("
    "string_split(reverse({input}), ''), "
    "lambda _d, _i: if(_i % 2 = 1, _d, '0246813579'[_d::INTEGER + 1])::INTEGER)) % 10 = 0 "
    "WHEN {input} IS NOT NULL THEN false END",
)
category.add("uuid() -> string", "A random UUID.", ("1", VARIES), "uuid()")
