"""Trimming, casing, padding and parts of text. Positions count characters from 1."""

from functools import cache

from seeknal_dagster.dialects.to_duckdb.functions.definition import Category
from seeknal_dagster.dialects.to_duckdb.semantics.coercion import coerce, unify
from seeknal_dagster.dialects.to_duckdb.semantics.python_functions import python_function
from seeknal_dagster.dialects.to_duckdb.semantics.to_text import joined
from seeknal_dagster.dialects.to_duckdb.semantics.values import (
    Refusal,
    Value,
    integer,
    let,
    listed,
    text,
    typed,
    unless_null,
)
from seeknal_dagster.engines.datatypes import BINARY, INT, STRING, array_of

category = Category("String")

_CASED = r"\p{Lu}\p{Ll}\p{Lt}"
# Latin and Cyrillic letters whose capital is one letter, also at the start of a word.
_ONE_FOR_ONE = r"\x00-\xde\xe0-\x{12f}\x{131}-\x{148}\x{14a}-\x{17f}\x{400}-\x{45f}"
_CASE_IGNORABLE = r"\p{Mn}\p{Me}\p{Cf}\p{Lm}\p{Sk}'.:\x{2019}"


def if_ascii(value: Value, quick: object, general: object) -> Value:
    return typed(
        f"CASE WHEN strlen({value}) = length({value}) THEN {quick} ELSE {general} END", STRING
    )


def only_text(value: Value, function: str) -> Value:
    """For functions that Spark applies to the bytes of a binary value."""
    if value.type == BINARY:
        raise Refusal(f"{function} of a binary value")
    return coerce(value, STRING)


@cache
def _longer_in_upper_case() -> str:
    return "".join(c for c in map(chr, range(0xFB18)) if len(c.upper()) > 1)


@category.define("upper(input: string)", "Upper case.", ("'straße'", "STRASSE"), aliases="ucase")
def _upper(value: Value) -> Value:
    special = _longer_in_upper_case()
    longer = f"string_split('{' '.join(special).upper()}', ' ')[instr('{special}', _c)]"
    by_character = (
        f"list_transform(string_split({value}, ''), lambda _c: coalesce({longer}, upper(_c)))"
    )
    may_grow = rf"regexp_matches({value}, '[ßŉǰΐΰև\x{{1e96}}-\x{{1ffc}}\x{{fb00}}-\x{{fb17}}]')"
    general = f"if({may_grow}, array_to_string({by_character}, ''), upper({value}))"
    return if_ascii(value, f"upper({value})", general)


@category.define("lower(input: string)", "Lower case.", ("'ÉCOLE'", "école"), aliases="lcase")
def lower(value: Value) -> Value:
    skipped = f"[{_CASE_IGNORABLE}]*"
    last_sigma = text(f"([{_CASED}]{skipped})Σ({skipped}(?:[^{_CASED}{_CASE_IGNORABLE}]|$))")
    marked = (
        rf"if(contains({value}, 'Σ'), regexp_replace({value}, {last_sigma}, '\1ς\2', 'g'), {value})"
    )
    general = f"lower(replace({marked}, 'İ', 'i' || chr(775)))"
    is_special = f"contains({value}, 'Σ') OR contains({value}, 'İ')"
    return typed(f"CASE WHEN {is_special} THEN {general} ELSE lower({value}) END", STRING)


@python_function(STRING, returns=STRING)
def _title_case(value: str) -> str:
    return " ".join(word.capitalize() for word in value.split(" "))


@category.define(
    "initcap(input: string)",
    "Capitalises the first letter after each space, and lowers the rest.",
    ("'mARY-ann o\\'neil'", "Mary-ann O'neil"),
)
def _initcap(value: Value) -> Value:
    words = f"list_transform(string_split(lower({value}), ' '), lambda _w: upper(_w[1]) || _w[2:])"
    quick = f"list_aggr({words}, 'string_agg', ' ')"
    is_plain = (
        f"strlen({value}) = length({value}) OR NOT regexp_matches({value}, '[^{_ONE_FOR_ONE}]')"
    )
    return typed(f"CASE WHEN {is_plain} THEN {quick} ELSE {_title_case(value)} END", STRING)


def _add_trim(name: str, keyword: str, ends: str, result: str) -> None:
    def trim(value: Value, characters: Value) -> Value:
        exact = f"{name}({value}, {characters})"
        # With one argument DuckDB is faster, but it also removes the other Unicode spaces.
        if characters.constant == " ":
            return if_ascii(value, f"{name}({value})", exact)
        return typed(exact, STRING)

    category.add(
        f"{name}(input: string, characters: string = ' ')",
        f"Removes spaces, or any of the given characters, from {ends}.",
        ("'--a-b--'", "-", result),
        trim,
        spark=f"TRIM({keyword} {{characters}} FROM {{input}})",
        aliases="btrim" if name == "trim" else "",
    )


_add_trim("trim", "BOTH", "both ends", "a-b")
_add_trim("ltrim", "LEADING", "the start", "a-b--")
_add_trim("rtrim", "TRAILING", "the end", "--a-b")


def _add_pad(name: str, side: str, result: str) -> None:
    def pad(value: Value, length: Value, filler: Value) -> Value:
        value = only_text(value, name)
        sql = f"{name}({value}, {length}, {filler})"
        if not filler.constant:
            sql = f"if({filler} = '', left({value}, if({length} < 0, 0, {length})), {sql})"
        return typed(sql, STRING)

    category.add(
        f"{name}(input: any, length: int, pad: string = ' ')",
        f"Pads on the {side} to a length. Longer text is cut.",
        ("'7'", 3, "0", result),
        pad,
    )


_add_pad("lpad", "left", "007")
_add_pad("rpad", "right", "700")


@category.define(
    "substring(input: any, start: int, length: int?)",
    "Part of the text. A negative start counts from the end.",
    ("'pipeline'", 5, 3, "lin"),
    aliases="substr",
)
def substring(value: Value, start: Value, length: Value | None) -> Value:
    value = only_text(value, "substring")
    first = start.sql if start.constant else f"if({start} = 0, 1, {start})"
    if length is None:
        return typed(f"substring({value}, {first})", STRING)
    size = length.sql if (length.constant or 0) > 0 else f"if({length} < 0, 0, {length})"
    if (start.constant or -1) > 0:
        return typed(f"substring({value}, {first}, {size})", STRING)

    def counted_from(at: str) -> str:
        return f"substring({value}, greatest({at}, 1), greatest({size} + least({at} - 1, 0), 0))"

    at = f"if({start} < 0, length({value}) + {start} + 1, {first})"
    return typed(unless_null(let(at, counted_from), start, length), STRING)


def _add_end(name: str, end: str, result: str) -> None:
    category.add(
        f"{name}(input: any, length: int)",
        f"The {end} characters.",
        ("'pipeline'", 4, result),
        lambda value, length: typed(
            f"{name}({only_text(value, name)}, if({length} < 0, 0, {length}))", STRING
        ),
    )


_add_end("left", "first", "pipe")
_add_end("right", "last", "line")


@category.define(
    "length(input: any)",
    "The number of characters, or of bytes in a binary value.",
    ("'naïve'", "5"),
    aliases="len char_length character_length",
)
def _length(value: Value) -> Value:
    if value.type == BINARY:
        return typed(f"octet_length({value})", INT)
    return typed(f"length({coerce(value, STRING)})", INT)


@category.define(
    "concat(input: any, *values: any?)",
    "Joins texts, or arrays. Any NULL gives NULL.",
    ("'a'", ["-", "b"], "a-b"),
)
def concat(*values: Value) -> Value:
    if any(value.type.name == "array" for value in values):
        parts = unify(*values)
    elif {value.type for value in values} == {BINARY}:
        parts = list(values)
    else:
        parts = [coerce(value, STRING) for value in values]
    return typed(" || ".join(part.sql for part in parts), parts[0].type)


@category.define(
    "concat_ws(separator: string, *values: any?)",
    "Joins texts and arrays of texts with a separator, and skips NULLs.",
    ("'a'", "-", [None, "b"], "a-b"),
)
def _concat_ws(separator: Value, *values: Value) -> Value:
    parts = [coerce(v, array_of(STRING) if v.type.name == "array" else STRING) for v in values]
    if parts and all(part.type == STRING for part in parts):
        return typed(f"concat_ws({separator}, {listed(parts)})", STRING)
    lists = [f"[{part}]" if part.type == STRING else part.sql for part in parts]
    texts = f"list_concat({listed(['[]::VARCHAR[]', *lists])})"
    return typed(joined(texts, separator), STRING)


@category.define("reverse(input: any)", "Reverses text or an array.", ("'abc'", "cba"))
def _reverse(value: Value) -> Value:
    if value.type.name == "array":
        return typed(f"list_reverse({value})", value.type)
    value = coerce(value, STRING)
    by_character = joined(f"list_reverse(string_split({value}, ''))", text(""))
    return if_ascii(value, f"reverse({value})", by_character)


@category.define(
    "locate(substring: string, input: string, start: int = 1)",
    "Where the substring first occurs from a position on, or 0.",
    ("'banana'", "an", 3, "4"),
    aliases="position",
)
def _locate(part: Value, value: Value, start: Value) -> Value:
    if start.constant == 1:
        return typed(f"instr({value}, {part})", INT)
    found = let(
        f"instr(substring({value}, {start}), {part})",
        lambda at: (
            f"CASE WHEN {start} < 1 OR {at} = 0 THEN 0 WHEN {part} = '' THEN 1 "
            f"ELSE {at} + {start} - 1 END"
        ),
    )
    return typed(f"if({start} IS NULL, 0, {unless_null(found, value, part)})", INT)


@category.define(
    "overlay(input: any, replacement: string, start: int, length: int = -1)",
    "Writes over the text from a position. By default it replaces as much as it writes.",
    ("'2024-01-31'", "**", 6, "2024-**-31"),
)
def _overlay(value: Value, replacement: Value, start: Value, length: Value) -> Value:
    size = f"if({length} < 0, length({replacement}), {length})"
    before = substring(value, integer(1), typed(f"{start} - 1", INT))
    return concat(before, replacement, substring(value, typed(f"{start} + {size}", INT), None))


category.add(
    "replace(input: string, search: string, replacement: string = '') -> string",
    "Replaces every occurrence of a text.",
    ("'a-b-c'", "-", "+", "a+b+c"),
    "replace({input}, {search}, {replacement})",
)
category.add(
    "translate(input: string, from: string, to: string) -> string",
    "Replaces characters one for one. Those with no partner are removed.",
    ("'(12) 34'", " ()", "-", "12-34"),
    "translate({input}, {from}, {to})",
)
category.add(
    "repeat(input: string, count: int) -> string",
    "Repeats the text.",
    ("'ab'", 2, "abab"),
    "repeat({input}, {count})",
)
category.add(
    "space(input: int) -> string", "That many spaces.", ("2", "  "), "repeat(' ', {input})"
)
category.add(
    "instr(input: string, substring: string) -> int",
    "Where the substring first occurs, or 0.",
    ("'banana'", "an", "2"),
    "instr({input}, {substring})",
)
category.add(
    "contains(input: string, substring: string) -> boolean",
    "Whether the text holds the substring.",
    ("'banana'", "nan", "true"),
    "contains({input}, {substring})",
)
category.add(
    "startswith(input: string, prefix: string) -> boolean",
    "Whether the text starts with the prefix.",
    ("'banana'", "ba", "true"),
    "starts_with({input}, {prefix})",
)
category.add(
    "endswith(input: string, suffix: string) -> boolean",
    "Whether the text ends with the suffix.",
    ("'banana'", "ba", "false"),
    "ends_with({input}, {suffix})",
)
category.add(
    "ascii(input: string) -> int",
    "The code point of the first character.",
    ("'Abc'", "65"),
    "ascii({input})",
)
category.add(
    "chr(input: bigint) -> string",
    "The character with this code, modulo 256.",
    ("65", "A"),
    "if({input} < 0, '', chr(CAST({input} % 256 AS INTEGER)))",
    aliases="char",
)


def _byte_count(value: Value) -> str:
    return f"octet_length({value})" if value.type == BINARY else f"strlen({coerce(value, STRING)})"


category.add(
    "octet_length(input: any)",
    "The number of bytes in UTF-8.",
    ("'naïve'", "6"),
    lambda value: typed(_byte_count(value), INT),
)
category.add(
    "bit_length(input: any)",
    "The number of bits in UTF-8.",
    ("'ab'", "16"),
    lambda value: typed(f"{_byte_count(value)} * 8", INT),
)
