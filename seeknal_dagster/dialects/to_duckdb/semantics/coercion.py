"""The casts that Spark adds by itself in ANSI mode."""

from collections.abc import Iterable
from dataclasses import replace
from functools import reduce

from seeknal_dagster.dialects.to_duckdb.semantics import intervals
from seeknal_dagster.dialects.to_duckdb.semantics.casts import cast
from seeknal_dagster.dialects.to_duckdb.semantics.values import Value
from seeknal_dagster.engines.datatypes import (
    BIGINT,
    BINARY,
    DOUBLE,
    INTEGER_BITS,
    MAX_PRECISION,
    STRING,
    TIMESTAMP,
    TIMESTAMP_NTZ,
    VOID,
    DataType,
    as_decimal,
    decimal,
)
from seeknal_dagster.errors import BuildError


class TypeMismatch(BuildError):
    """Operands that Spark would reject too."""


def common_type(types: Iterable[DataType]) -> DataType:
    return reduce(_wider, types, VOID)


def unify(*values: Value) -> list[Value]:
    type_ = common_type(value.type for value in values)
    return [cast(value, type_) for value in values]


def reject_mixed_text(*types: DataType) -> None:
    """For the functions that widen numbers and times, but do not read text as either."""
    if STRING in types and (others := set(types) - {STRING, VOID}):
        raise TypeMismatch(f"Got string and {min(map(str, others))}. Cast one of them.")


def _wider(left: DataType, right: DataType) -> DataType:
    if VOID in (left, right) or left == right:
        return right if left == VOID else left
    if STRING in (left, right):
        other = right if left == STRING else left
        if other.is_numeric:
            return BIGINT if other.is_integer else DOUBLE
        if not other.children and other.name != "interval":
            return other
    elif left.is_numeric and right.is_numeric:
        return _wider_number(left, right)
    elif left.is_temporal and right.is_temporal:
        return TIMESTAMP if TIMESTAMP in (left, right) else TIMESTAMP_NTZ
    elif left.name == right.name == "interval":
        if interval := intervals.wider(left, right):
            return interval
    elif (left.name, len(left.children)) == (right.name, len(right.children)):
        return replace(
            left, children=tuple(map(_wider, left.children, right.children, strict=True))
        )
    raise TypeMismatch(f"{left} and {right} have no common type. Cast one of them.")


def _wider_number(left: DataType, right: DataType) -> DataType:
    if left.is_floating or right.is_floating:
        return DOUBLE
    if left.is_integer and right.is_integer:
        return max(left, right, key=lambda type_: INTEGER_BITS[type_.name])
    left, right = as_decimal(left), as_decimal(right)
    whole = max(left.precision - left.scale, right.precision - right.scale)
    scale = min(max(left.scale, right.scale), MAX_PRECISION - whole)
    return decimal(whole + scale, scale)


def coerce(value: Value, target: DataType) -> Value:
    """An argument as its parameter's type."""
    source = value.type
    if not (
        source in (target, VOID)
        or (source == STRING and not target.children)
        or (target == STRING and not source.children)
        or (source.is_numeric and target.is_numeric)
        or (source.is_temporal and target.is_temporal)
        or (source.name == target.name and source != BINARY)
    ):
        raise TypeMismatch(f"Expected {target}, but got {source}. Cast it.")
    return cast(value, target)


def as_number(value: Value) -> Value:
    return value if value.type.is_numeric else coerce(value, DOUBLE)


def as_exact(value: Value) -> Value:
    """For a parameter that takes only decimals."""
    if not value.type.is_floating:
        return value
    return cast(value, decimal(30, 15) if value.type == DOUBLE else decimal(14, 7))


def as_timestamp(value: Value) -> Value:
    return value if value.type.is_timestamp else coerce(value, TIMESTAMP)
