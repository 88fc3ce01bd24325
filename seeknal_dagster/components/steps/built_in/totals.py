"""Sums and averages with Spark's result types, for groups and for windows."""

from seeknal_dagster.components.steps.scope import StepError
from seeknal_dagster.components.steps.table import Table
from seeknal_dagster.components.steps.values import converted, kind_of
from seeknal_dagster.engines.datatypes import (
    DOUBLE,
    MAX_PRECISION,
    STRING,
    VOID,
    DataType,
    decimal,
)


def sum_or_average(function: str, operand: str, table: Table, clause: str = "") -> str:
    """`clause` is whatever follows the call: FILTER or OVER."""
    spelling = table.type_of(operand)
    kind = kind_of(spelling, table)
    if kind == STRING:
        operand, kind = converted(operand, spelling, DOUBLE, table), DOUBLE
    if not kind.is_numeric and kind != VOID:
        raise StepError(f"`{function}` needs numbers, and {operand} is {kind}.")
    call = f"{function}({operand}){clause}"
    if table.on_spark:
        return call
    if function == "avg":
        return _exact_average(operand, kind, clause) if kind.is_decimal else call
    if kind.is_decimal:
        return f"CAST({call} AS {decimal(kind.precision + 10, kind.scale).duckdb})"
    return f"CAST({call} AS BIGINT)" if kind.is_integer else call


def _exact_average(operand: str, kind: DataType, clause: str) -> str:
    """DuckDB averages decimals as doubles. Spark keeps four more digits, and rounds half up."""
    result = decimal(kind.precision + 4, kind.scale + 4)
    total, count = f"sum({operand}){clause}", f"nullif(count({operand}){clause}, 0)"
    if kind.precision + kind.scale + 10 <= MAX_PRECISION:
        digits = f"CAST({total} * {10**kind.scale} AS HUGEINT)"
    else:
        digits = f"CAST(replace(CAST({total} AS VARCHAR), '.', '') AS HUGEINT)"
    shift = 10 ** (result.scale - kind.scale)
    rounded = f"({digits} * {2 * shift} + sign({total}) * {count}) // (2 * {count})"
    unit = f"CAST('0.{1:0{result.scale}}' AS DECIMAL({result.scale}, {result.scale}))"
    return f"CAST(CAST({rounded} AS DECIMAL(38, 0)) * {unit} AS {result.duckdb})"
