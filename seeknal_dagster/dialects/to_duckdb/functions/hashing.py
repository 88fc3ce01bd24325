"""Digests and checksums."""

import hashlib
import math
import struct
import zlib
from collections.abc import Callable

from seeknal_dagster.dialects.to_duckdb.functions.definition import Category
from seeknal_dagster.dialects.to_duckdb.semantics.python_functions import python_function
from seeknal_dagster.dialects.to_duckdb.semantics.values import Refusal, Value, fields, once, typed
from seeknal_dagster.engines.datatypes import BIGINT, BINARY, DOUBLE, FLOAT, INT, STRING, VOID

category = Category("String Extras / Hashing")

_SPARK_SEED = 42
_MASK = 2**32 - 1

category.add(
    "md5(input: binary) -> string",
    "The MD5 digest in hexadecimal.",
    ("'a'", "0cc175b9c0f1b6a831c399e269772661"),
    "md5({input})",
)
category.add(
    "sha1(input: binary) -> string",
    "The SHA-1 digest in hexadecimal.",
    ("'a'", "86f7e437faa5a7fce15d1ddcb9eaeaea377667b8"),
    "sha1({input})",
    aliases="sha",
)


@python_function(BINARY, INT, returns=STRING)
def _sha2(value: bytes, bits: int) -> str | None:
    if bits not in (0, 224, 256, 384, 512):
        return None
    return hashlib.new(f"sha{bits or 256}", value).hexdigest()


category.add(
    "sha2(input: binary, bits: int = 256)",
    "The SHA-2 digest of 224, 256, 384 or 512 bits, in hexadecimal.",
    ("'a'", 224, "abd37534c7d9a2efb9465de931cd7055ffdb8879563ae98078d6d6d5"),
    lambda value, bits: (
        typed(f"sha256({value})", STRING) if bits.constant in (0, 256) else _sha2(value, bits)
    ),
    spark="sha2({input}, {bits})",
)


@python_function(BINARY, returns=BIGINT)
def _crc32(value: bytes) -> int:
    return zlib.crc32(value)


category.add("crc32(input: binary)", "The CRC-32 checksum.", ("'a'", "3904355907"), _crc32)


def _rotated(word: int, places: int) -> int:
    return ((word << places) | (word & _MASK) >> (32 - places)) & _MASK


@python_function(BINARY, BIGINT, returns=BIGINT)
def _murmur3(value: bytes, seed: int) -> int:
    """Spark's variant, which mixes each trailing byte in as a signed word of its own."""
    state = seed & _MASK
    for word in struct.unpack(f"<{len(value) // 4}i{len(value) % 4}b", value):
        mixed = _rotated(word * 0xCC9E2D51 & _MASK, 15) * 0x1B873593 & _MASK
        state = (_rotated(state ^ mixed, 13) * 5 + 0xE6546B64) & _MASK
    state ^= len(value)
    state = (state ^ state >> 16) * 0x85EBCA6B & _MASK
    state = (state ^ state >> 13) * 0xC2B2AE35 & _MASK
    return int.from_bytes((state ^ state >> 16).to_bytes(4), signed=True)


@python_function(BINARY, BIGINT, returns=BIGINT)
def _xxhash64(value: bytes, seed: int) -> int:
    import xxhash

    return int.from_bytes(xxhash.xxh64_digest(value, seed % 2**64), signed=True)


@python_function(BIGINT, INT, returns=BINARY)
def _integer_bytes(value: int, size: int) -> bytes:
    return value.to_bytes(size, "little", signed=True)


@python_function(DOUBLE, STRING, returns=BINARY)
def _float_bytes(value: float, layout: str) -> bytes:
    return struct.pack(layout, math.nan if math.isnan(value) else value + 0.0)


@python_function(STRING, returns=BINARY)
def _big_decimal_bytes(written: str) -> bytes:
    value = int(written.replace(".", ""))
    return value.to_bytes(max(value, ~value).bit_length() // 8 + 1, signed=True)


def _hashed_bytes(value: Value) -> object:
    type_ = value.type
    match type_.name:
        case "binary":
            return value
        case "string":
            return f"encode({value})"
        case "boolean" | "tinyint" | "smallint" | "int" | "bigint":
            return _integer_bytes(typed(value.sql, BIGINT), 8 if type_ == BIGINT else 4)
        case "date":
            return _integer_bytes(f"{value} - DATE '1970-01-01'", 4)
        case "timestamp" | "timestamp_ntz":
            return _integer_bytes(f"epoch_us({value})", 8)
        case "float" | "double":
            return _float_bytes(value, "'<f'" if type_ == FLOAT else "'<d'")
        case "decimal" if type_.precision <= 18:
            return _integer_bytes(f"CAST(replace(CAST({value} AS VARCHAR), '.', '') AS BIGINT)", 8)
        case "decimal":
            return _big_decimal_bytes(f"CAST({value} AS VARCHAR)")
    raise Refusal(f"A hash of {type_}")


def _chained(step: Callable[..., Value], seed: Value, *values: Value) -> Value:
    """Each value that is not NULL is hashed with the hash so far as its seed."""

    def add(so_far: Value, value: Value) -> Value:
        if value.type.name == "struct":
            return _chained(step, so_far, *fields(value).values())
        if value.type.name == "array" and not value.type.element.children:
            element = _hashed_bytes(Value("_e", value.type.element))
            with_element = f"coalesce({step(element, '_h')}, _h)"
            hashed = f"list_reduce({value}, lambda _h, _e: {with_element}, {so_far})"
        else:
            hashed = step(_hashed_bytes(value), so_far).sql
        return typed(f"coalesce({hashed}, {so_far})", BIGINT)

    for value in values:
        seed = seed if value.type == VOID else once(add, seed, value)
    return seed


category.add(
    "hash(input: any, *values: any?)",
    "Spark's 32-bit Murmur3 hash of the values.",
    ("'a'", "1485273170"),
    lambda *values: typed(_chained(_murmur3, typed(str(_SPARK_SEED), BIGINT), *values).sql, INT),
)
category.add(
    "xxhash64(input: any, *values: any?)",
    "The 64-bit xxHash of the values, with Spark's seed.",
    ("'a'", "-8582455328737087284"),
    lambda *values: _chained(_xxhash64, typed(str(_SPARK_SEED), BIGINT), *values),
)
