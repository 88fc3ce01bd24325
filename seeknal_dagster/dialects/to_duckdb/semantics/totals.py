"""Spark's sum and mean of numbers, over a group or a window."""

from collections.abc import Callable

from seeknal_dagster.dialects.to_duckdb.semantics.casts import cast
from seeknal_dagster.dialects.to_duckdb.semantics.decimals import from_digits, unscaled
from seeknal_dagster.dialects.to_duckdb.semantics.values import Value, typed
from seeknal_dagster.engines.datatypes import BIGINT, DOUBLE, decimal

Over = Callable[[str, Value], str]
"""Writes a DuckDB aggregate of a value, with the call's DISTINCT, FILTER or OVER."""


def total(over: Over, value: Value, lenient: bool = False) -> Value:
    type_ = value.type
    if type_.is_floating:
        return typed(over("sum", cast(value, DOUBLE)), DOUBLE)
    type_ = decimal(type_.precision + 10, type_.scale) if type_.is_decimal else BIGINT
    return Value(
        f"{'TRY_CAST' if lenient else 'CAST'}({over('sum', value)} AS {type_.duckdb})", type_
    )


def mean(over: Over, value: Value) -> Value:
    """DuckDB averages decimals as doubles. Spark keeps four more digits, and rounds half up."""
    if not value.type.is_decimal:
        return typed(over("avg", cast(value, DOUBLE)), DOUBLE)
    result = decimal(value.type.precision + 4, value.type.scale + 4)
    digits, count = unscaled(total(over, value)), f"nullif({over('count', value)}, 0)"
    shift = 10 ** (result.scale - value.type.scale)
    # Only the remainder is shifted before it is divided, so nothing overflows on the way.
    rest = f"({digits} % {count} * {2 * shift} + sign({digits}) * {count}) // (2 * {count})"
    return typed(from_digits(f"{digits} // {count} * {shift} + {rest}", result.scale), result)
