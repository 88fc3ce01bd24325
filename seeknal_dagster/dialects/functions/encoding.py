"""Hexadecimal, binary and other bases, safe casts and free SQL."""

import string
from itertools import takewhile

from seeknal_dagster.dialects.datatypes import BIGINT, BINARY, INT, STRING
from seeknal_dagster.dialects.functions.definition import Category
from seeknal_dagster.dialects.semantics.coercion import coerce
from seeknal_dagster.dialects.semantics.python_functions import python_function
from seeknal_dagster.dialects.semantics.values import Refusal, Value, text, typed
from seeknal_dagster.errors import BuildError

category = Category("Type / Encoding")

_DIGITS = string.digits + string.ascii_uppercase
_WORD = 2**64

category.add(
    "hex(input: any)",
    "A number, or the bytes of a text, in hexadecimal.",
    ("255", "FF"),
    lambda value: typed(
        f"hex({coerce(value, BIGINT) if value.type.is_numeric else value})", STRING
    ),
)
category.add(
    "unhex(input: string) -> binary",
    "The bytes that hexadecimal text stands for, or NULL.",
    ("'4869'", "Hi"),
    "CASE WHEN regexp_full_match({input}, '[0-9a-fA-F]*') THEN unhex({input}) END",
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


def _require_utf8(charset: Value) -> None:
    if str(charset.constant).lower() != "utf-8":
        raise Refusal(f"The character set {charset}")


@category.define(
    "encode(input: string, charset: string)",
    "The text's bytes. Only `UTF-8`.",
    ("'Hi'", "UTF-8", "Hi"),
)
def _encode(value: Value, charset: Value) -> Value:
    _require_utf8(charset)
    return typed(f"encode({value})", BINARY)


@category.define(
    "decode(input: binary, charset: string)",
    "The text that the bytes hold. Only `UTF-8`.",
    ("X'4869'", "UTF-8", "Hi"),
    safe_when="is_valid_utf8({input})",
)
def _decode(value: Value, charset: Value) -> Value:
    _require_utf8(charset)
    return coerce(value, STRING)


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
