"""Sums and averages with Spark's result types, for groups and for windows."""

from seeknal_dagster.components.steps.scope import StepError
from seeknal_dagster.components.steps.table import Table
from seeknal_dagster.components.steps.values import converted, kind_of
from seeknal_dagster.engines.datatypes import (
    DOUBLE,
    STRING,
    VOID,
)


def sum_or_average(function: str, operand: str, table: Table, clause: str = "") -> str:
    """`clause` is whatever follows the call: FILTER or OVER."""
    spelling = table.type_of(operand)
    kind = kind_of(spelling, table)
    if kind == STRING:
        operand, kind = converted(operand, spelling, DOUBLE, table), DOUBLE
    if not kind.is_numeric and kind != VOID:
        raise StepError(f"`{function}` needs numbers, and {operand} is {kind}.")
    if table.on_spark:
        return f"{function}({operand}){clause}"
    from seeknal_dagster.dialects.to_duckdb.semantics.totals import mean, total
    from seeknal_dagster.dialects.to_duckdb.semantics.values import atom

    value = atom(operand, DOUBLE if kind == VOID else kind)
    form = mean if function == "avg" else total
    return form(lambda name, argument: f"{name}({argument}){clause}", value).sql
