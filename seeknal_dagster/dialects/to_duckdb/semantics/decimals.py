"""Decimal arithmetic with Spark's result types, rounded half up."""

import decimal as pydecimal
from decimal import Decimal

from seeknal_dagster.dialects.to_duckdb.semantics.python_functions import python_function
from seeknal_dagster.dialects.to_duckdb.semantics.values import Value, let, text, typed
from seeknal_dagster.engines.datatypes import INT, MAX_PRECISION, STRING, DataType, decimal

MIN_SCALE = 6
# DuckDB computes in 64 bits up to this precision, and does not widen beyond it by itself.
_NARROW_PRECISION = 18
_EXACT = pydecimal.Context(prec=200, rounding=pydecimal.ROUND_HALF_UP)


def result_type(operator: str, left: DataType, right: DataType) -> DataType:
    wholes = (left.precision - left.scale, right.precision - right.scale)
    match operator:
        case "*":
            whole, scale = sum(wholes) + 1, left.scale + right.scale
        case "/":
            whole, scale = wholes[0] + right.scale, max(MIN_SCALE, left.scale + right.precision + 1)
        case "%":
            whole, scale = min(wholes), max(left.scale, right.scale)
        case _:
            whole, scale = max(wholes) + 1, max(left.scale, right.scale)
    if whole + scale > MAX_PRECISION:
        scale = max(MAX_PRECISION - whole, min(scale, MIN_SCALE))
    return decimal(whole + scale, scale)


def calculate(
    operator: str, left: Value, right: Value, result: DataType, lenient: bool = False
) -> str:
    """The caller sees to it that a divisor is not zero."""
    cast = "TRY_CAST" if lenient else "CAST"
    a, b = left.type, right.type
    # How many digits each operand gains on the way, out of the 38 that DuckDB has.
    if operator == "/":
        shift = result.scale - a.scale + b.scale
        gains = (max(shift, 0) + 1, max(-shift, 0) + 1)
        native = _divide(left, right, shift, result, cast)
    elif operator == "*":
        needed = a.precision + b.precision
        share = min(b.precision, max(MAX_PRECISION // 2, MAX_PRECISION - a.precision))
        gains = (share, MAX_PRECISION - share)
        native = f"{_widened(left, needed)} * {right}"
    else:
        scale = max(a.scale, b.scale)
        gains = (scale - a.scale + 1, scale - b.scale + 1)
        needed = max(a.precision + gains[0], b.precision + gains[1])
        native = f"{_widened(left, needed)} {operator} {right}"
    limits = [
        (operand, MAX_PRECISION - gain - operand.type.scale)
        for operand, gain in zip((left, right), gains, strict=True)
        if operand.type.precision + gain > MAX_PRECISION
    ]
    if not limits:
        return f"{cast}({native} AS {result.duckdb})"
    operands = (f"CAST({operand} AS VARCHAR)" for operand in (left, right))
    in_python = _decimal_arithmetic(text(operator), *operands, result.scale)
    if any(digits < 0 for _, digits in limits) or result.scale == MAX_PRECISION:
        return f"{cast}({in_python} AS {result.duckdb})"
    fits = " AND ".join(f"abs({operand}) < {10**digits}" for operand, digits in limits)
    return (
        f"CASE WHEN {fits} THEN {cast}({native} AS {result.duckdb}) "
        f"ELSE {cast}({in_python} AS {result.duckdb}) END"
    )


def _widened(value: Value, precision: int) -> str:
    if precision <= _NARROW_PRECISION:
        return value.sql
    return f"CAST({value} AS DECIMAL({MAX_PRECISION}, {value.type.scale}))"


def _divide(left: Value, right: Value, shift: int, result: DataType, cast: str) -> str:
    """DuckDB's `decimal_division` is quick, but rounds a half to even.

    The quotient can end in a half only if the divisor's digits are a multiple of 2^(shift + 1).
    """
    in_whole_numbers = _divide_whole_numbers(left, right, shift, result.scale)
    # It refuses a dividend whose type could give more digits than there are.
    room = MAX_PRECISION - result.scale - right.type.scale + left.type.scale
    if shift < 0 or room <= left.type.scale or _divides_in_64_bits(left, right, shift):
        return in_whole_numbers
    conditions = []
    if left.type.precision > room:
        is_short = left.type.scale <= MIN_SCALE
        narrow = decimal(min(room, _NARROW_PRECISION) if is_short else room, left.type.scale)
        conditions.append(f"abs({left}) < {10 ** (narrow.precision - narrow.scale)}")
        left = typed(left.sql, narrow)
    if 2 ** (shift + 1) < 10**right.type.precision:
        multiple = _literal(Decimal(2 ** (shift + 1)).scaleb(-right.type.scale, _EXACT), right.type)
        conditions.append(f"{right} % {multiple} <> 0")
    quick = f"decimal_division({left}, {right}, {result.scale})"
    if not conditions:
        return quick
    return (
        f"CASE WHEN {' AND '.join(conditions)} THEN {cast}({quick} AS {result.duckdb}) "
        f"ELSE {cast}({in_whole_numbers} AS {result.duckdb}) END"
    )


def _literal(number: Decimal, type_: DataType) -> str:
    return f"CAST('{number:f}' AS {type_.duckdb})"


def _divides_in_64_bits(left: Value, right: Value, shift: int) -> bool:
    digits = max(left.type.precision + shift, right.type.precision - min(shift, 0))
    return digits < _NARROW_PRECISION


def _divide_whole_numbers(left: Value, right: Value, shift: int, scale: int) -> str:
    is_narrow = _divides_in_64_bits(left, right, shift)

    def digits(value: Value, zeros: int) -> str:
        return f"{unscaled(value, 'BIGINT' if is_narrow else 'HUGEINT')} * {10 ** max(zeros, 0)}"

    def rounded(doubled: str) -> str:
        return f"({doubled} + sign({doubled})) // 2"

    quotient = let(f"({digits(left, shift)} * 2) // ({digits(right, -shift)})", rounded)
    return from_digits(quotient, scale, _NARROW_PRECISION if is_narrow else MAX_PRECISION)


def unscaled(value: Value, whole_type: str = "HUGEINT") -> str:
    """A decimal's digits as a whole number."""
    scale = value.type.scale
    if not scale:
        return f"CAST({value} AS {whole_type})"
    needed = value.type.precision + scale + 1
    if needed > MAX_PRECISION:
        return f"CAST(replace(CAST({value} AS VARCHAR), '.', '') AS {whole_type})"
    return f"CAST({_widened(value, needed)} * {10**scale} AS {whole_type})"


def from_digits(digits: str, scale: int, precision: int = MAX_PRECISION) -> str:
    unit = _literal(Decimal(1).scaleb(-scale), decimal(max(scale, 1), scale))
    return f"CAST({digits} AS DECIMAL({precision}, 0)) * {unit}"


@python_function(STRING, STRING, STRING, INT, returns=STRING)
def _decimal_arithmetic(operator: str, left: str, right: str, scale: int) -> str:
    operation = {
        "+": _EXACT.add,
        "-": _EXACT.subtract,
        "*": _EXACT.multiply,
        "/": _EXACT.divide,
        "%": _EXACT.remainder,
    }[operator]
    return (
        f"{_EXACT.quantize(operation(Decimal(left), Decimal(right)), Decimal(1).scaleb(-scale)):f}"
    )
