"""Spark's `+`, `-`, `*`, `/`, `%` and `div` on numbers, dates and intervals."""

from dataclasses import replace

from seeknal_dagster.dialects.to_duckdb.semantics import decimals, intervals
from seeknal_dagster.dialects.to_duckdb.semantics.casts import cast
from seeknal_dagster.dialects.to_duckdb.semantics.clock import from_wall_clock, wall_clock
from seeknal_dagster.dialects.to_duckdb.semantics.coercion import (
    TypeMismatch,
    as_number,
    coerce,
    common_type,
    unify,
)
from seeknal_dagster.dialects.to_duckdb.semantics.values import Value, fail, once, typed
from seeknal_dagster.engines.datatypes import (
    BIGINT,
    DATE,
    DOUBLE,
    INT,
    STRING,
    TIMESTAMP,
    VOID,
    DataType,
    as_decimal,
    decimal,
)


def calculate(operator: str, left: Value, right: Value, *, lenient: bool = False) -> Value:
    """With `lenient`, an overflow or a zero divisor gives NULL, as in `try_add`."""
    if any(value.type.is_temporal or value.type.name == "interval" for value in (left, right)):
        return once(lambda a, b: _on_times(operator, a, b), left, right)
    operands = align_numbers(left, right)
    if not operands[0].type.is_numeric:
        raise _mismatch(operator, left, right)
    if operator == "/" and not operands[0].type.is_decimal:
        operands = [cast(operand, DOUBLE) for operand in operands]
    return once(lambda a, b: _on_numbers(operator, a, b, lenient), *operands)


def align_numbers(left: Value, right: Value) -> list[Value]:
    """Two decimals, each of its own size, or else two values of one type."""
    types = (left.type, right.type)
    if types == (VOID, VOID):
        return [cast(left, DOUBLE), cast(right, DOUBLE)]
    if any(t.is_decimal for t in types) and all(t.is_decimal or t.is_integer for t in types):
        return [cast(value, _narrowest_decimal(value)) for value in (left, right)]
    return unify(left, right)


def _narrowest_decimal(value: Value) -> DataType:
    if value.type.name in ("smallint", "int", "bigint") and value.constant is not None:
        return decimal(len(str(abs(value.constant))), 0)
    return as_decimal(value.type)


def negate(value: Value) -> Value:
    if value.type.name != "interval":
        value = as_number(value)
    constant = None if value.constant is None else -value.constant
    return replace(value, sql=f"(- {value})", constant=constant)


def _on_numbers(operator: str, left: Value, right: Value, lenient: bool) -> Value:
    type_ = left.type
    if operator == "div":
        if type_.is_floating:
            raise _mismatch(operator, left, right)
        whole = f"CAST({left} AS BIGINT) // {right}"
        if type_.is_decimal:
            exact = calculate("-", left, calculate("%", left, right))
            whole = calculate("/", exact, right).sql
        sql, type_ = typed(whole, BIGINT).sql, BIGINT
    elif type_.is_decimal:
        type_ = decimals.result_type(operator, left.type, right.type)
        sql = decimals.calculate(operator, left, right, type_, lenient)
    elif lenient and type_.is_integer and operator != "%":
        wide = "HUGEINT" if type_ == BIGINT else "BIGINT"
        sql = f"TRY_CAST(CAST({left} AS {wide}) {operator} {right} AS {type_.duckdb})"
    else:
        # DuckDB would fit a bare literal to the other operand's type.
        is_bare = left.constant is not None and right.constant is not None
        sql = f"({typed(left.sql, type_) if is_bare else left} {operator} {right})"
    if operator in ("/", "%", "div") and not right.constant:
        on_zero = "NULL" if lenient else fail("Division by zero")
        sql = f"CASE WHEN {right} = 0 AND {left} IS NOT NULL THEN {on_zero} ELSE {sql} END"
    return Value(sql, type_)


def _on_times(operator: str, left: Value, right: Value) -> Value:
    if operator in "+*" and (
        right.type.is_temporal or left.type.is_numeric or right.type == STRING
    ):
        left, right = right, left
    a, b = left.type, right.type
    if operator in "*/" and a.labels and a.name == "interval":
        return _scale_interval(operator, left, right)
    if operator not in "+-":
        raise _mismatch(operator, left, right)
    if a.name == b.name == "interval":
        return Value(f"({left} {operator} {right})", common_type([a, b]))
    if b.name == "interval" and (a.is_temporal or a == STRING):
        return _shift(operator, left, right)
    if a == DATE and b.is_integer and b != BIGINT:
        return Value(f"({left} {operator} {coerce(right, INT)})", DATE)
    if operator == "-" and all(t.is_temporal or t == STRING for t in (a, b)):
        left, right = unify(left, right)
        if left.type == DATE:
            return Value(f"to_days(CAST({left} - {right} AS INTEGER))", intervals.DAYS)
        return intervals.of_microseconds(f"epoch_us({left}) - epoch_us({right})")
    raise _mismatch(operator, left, right)


def _shift(operator: str, moment: Value, interval: Value) -> Value:
    if moment.type == STRING:
        return cast(_shift(operator, cast(moment, TIMESTAMP), interval), STRING)
    type_ = moment.type
    if type_ == DATE and interval.type.labels[1:] in [("hour",), ("minute",), ("second",)]:
        type_ = TIMESTAMP
    moved = f"{wall_clock(moment)} {operator} {interval}"
    if type_ == DATE and not interval.type.labels:
        parts = (f"{part}({interval}) <> 0" for part in ("hour", "minute", "microsecond"))
        has_time = " OR ".join(parts)
        moved = f"if({has_time}, {fail('Cannot add hours or less to the date', moment)}, {moved})"
    return from_wall_clock(moved, type_)


def _scale_interval(operator: str, interval: Value, factor: Value) -> Value:
    in_months = intervals.counts_months(interval.type)
    size = typed(intervals.count(interval, "month" if in_months else "microsecond"), BIGINT)
    if factor.type.name == "interval":
        raise _mismatch(operator, interval, factor)
    factor = as_number(factor)
    exact = size if factor.type.is_floating else cast(size, decimal(19, 0))
    scaled = f"round({calculate(operator, exact, factor)})"
    if in_months:
        return Value(f"to_months(CAST({scaled} AS INTEGER))", intervals.YEAR_TO_MONTH)
    return intervals.of_microseconds(scaled)


def _mismatch(operator: str, left: Value, right: Value) -> TypeMismatch:
    return TypeMismatch(
        f"'{operator}' does not take {left.type} and {right.type}. Cast one of them."
    )
