"""Hexadecimal, binary and other bases, safe casts and free SQL."""

import string
from itertools import takewhile

from seeknal_dagster.dialects.to_duckdb.functions.definition import Category, fill
from seeknal_dagster.dialects.to_duckdb.semantics.coercion import coerce
from seeknal_dagster.dialects.to_duckdb.semantics.logic import choose, compare
from seeknal_dagster.dialects.to_duckdb.semantics.python_functions import python_function
from seeknal_dagster.dialects.to_duckdb.semantics.values import (
    NULL,
    Refusal,
    Value,
    fail,
    text,
    typed,
)
from seeknal_dagster.engines.datatypes import BIGINT, BINARY, INT, STRING
from seeknal_dagster.errors import BuildError

category = Category("Type / Encoding")

_DIGITS = string.digits + string.ascii_uppercase
_WORD = 2**64
_CHARSETS = ("utf-8", "utf-16", "utf-16be", "utf-16le", "iso-8859-1", "us-ascii")
_UNHEX = "CASE WHEN regexp_full_match({input}, '[0-9a-fA-F]*') THEN unhex({input}) END"


def _hex(value: Value) -> Value:
    kind = BIGINT if value.type.is_numeric else BINARY if value.type == BINARY else STRING
    return typed(f"hex({coerce(value, kind)})", STRING)


category.add(
    "hex(input: any)",
    "A number, or the bytes of a text, in hexadecimal.",
    ("255", "FF"),
    _hex,
)
category.add(
    "unhex(input: string) -> binary",
    "The bytes that hexadecimal text stands for, or NULL.",
    ("'4869'", "Hi"),
    _UNHEX,
)
category.add("bin(input: bigint) -> string", "The number in binary.", ("5", "101"), "bin({input})")


@python_function(STRING, INT, INT, returns=STRING)
def _change_base(number: str, source: int, target: int) -> str | None:
    number = number.strip(" ").upper()
    if not (number and 2 <= source <= 36 and 2 <= abs(target) <= 36):
        return None
    is_negative = number.startswith("-")
    value = int(
        "0" + "".join(takewhile(_DIGITS[:source].__contains__, number.removeprefix("-"))), source
    )
    if value >= _WORD:
        raise BuildError(f"conv: '{number}' does not fit in 64 bits.")
    if target > 0 and is_negative:
        value = _WORD - 1 if value >= _WORD // 2 else -value % _WORD
    if target < 0 and value >= _WORD // 2:
        value, is_negative = _WORD - value, True
    digits = ""
    while value or not digits:
        value, digit = divmod(value, abs(target))
        digits = _DIGITS[digit] + digits
    return "-" + digits if is_negative and target < 0 else digits


category.add(
    "conv(input: string, from_base: int, to_base: int)",
    "Rewrites a 64-bit number in another base.",
    ("'ff'", 16, 2, "11111111"),
    _change_base,
)


def _charset(charset: Value) -> str:
    name = str(charset.constant).lower()
    if name not in _CHARSETS:
        raise Refusal(f"The character set {charset}")
    return name


@python_function(STRING, STRING, returns=BINARY)
def _encoded(value: str, charset: str) -> bytes:
    # Java's UTF-16 is big-endian, with a mark.
    return (
        (value and "\ufeff" + value).encode("utf-16be")
        if charset == "utf-16"
        else value.encode(charset)
    )


@category.define(
    "encode(input: string, charset: string)",
    "The text's bytes in `UTF-8`, `UTF-16`, `UTF-16BE`, `UTF-16LE`, `ISO-8859-1` or `US-ASCII`.",
    ("'Hi'", "UTF-8", "Hi"),
    safe_when=r"{input} NOT RLIKE "
    r"decode(upper({charset}), 'US-ASCII', '[^\\x00-\\x7f]', 'ISO-8859-1', '[^\\x00-\\xff]', 'a^')",
)
def _encode(value: Value, charset: Value) -> Value:
    name = _charset(charset)
    return typed(f"encode({value})", BINARY) if name == "utf-8" else _encoded(value, text(name))


@python_function(BINARY, STRING, returns=STRING)
def _decoded(value: bytes, charset: str) -> str:
    is_unmarked = charset == "utf-16" and value[:2] not in (b"\xfe\xff", b"\xff\xfe")
    return value.decode("utf-16be" if is_unmarked else charset)


@category.define(
    "decode(input: any, charset: any, *choices: any?)",
    "Undoes `encode`. In SQL, `decode(x, a, 'A', b, 'B', 'other')` also chooses by value.",
    ("X'4869'", "UTF-8", "Hi"),
    safe_when="upper({charset}) <> 'UTF-8' OR is_valid_utf8({input})",
)
def _decode(value: Value, second: Value, *rest: Value) -> Value:
    if rest:
        cases = [second, *rest, *[NULL] * (len(rest) % 2)]
        tests = [compare("IS NOT DISTINCT FROM", value, case) for case in cases[:-1:2]]
        return choose(tests, [*cases[1::2], cases[-1]])
    name = _charset(second)
    return coerce(value, STRING) if name == "utf-8" else _decoded(coerce(value, BINARY), text(name))


@category.define(
    "to_binary(input: string, format: string = 'hex')",
    "The bytes that text in `hex` or `utf-8` stands for.",
    ("'4869'", "Hi"),
    safe_when="lower({format}) <> 'hex' OR unhex({input}) IS NOT NULL",
)
def _to_binary(value: Value, format: Value) -> Value:
    name = str(format.constant).lower()
    if name in ("utf-8", "utf8"):
        return typed(f"encode({value})", BINARY)
    if name != "hex":
        raise Refusal(f"to_binary from {format}")
    return typed(
        f"coalesce({fill(_UNHEX, {'input': value})}, {fail('Not hexadecimal', value)})", BINARY
    )


category.add(
    "is_valid_utf8(input: binary) -> boolean",
    "Whether the bytes are UTF-8.",
    ("X'FF'", "false"),
    "CASE WHEN {input} IS NOT NULL THEN TRY(decode({input})) IS NOT NULL END",
)
category.add(
    "typeof(input: any)",
    "The name of the type in Spark.",
    ("1.50", "decimal(3,2)"),
    lambda value: text(value.type.spark),
)
category.add(
    "try_cast(input: any, type: type)",
    "Converts to a type, with NULL for a value that does not fit.",
    ("'1.5'", "int", None),
    spark="try_cast({input} AS {type})",
)
category.add(
    "expr(input: any, expression: sql)",
    "Any SQL expression in the node's dialect. `{input}` stands for the value so far.",
    ("20", "{input} * 2 + 2", "42"),
    spark="{expression}",
    null_is_answer=True,
)
