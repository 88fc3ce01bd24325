"""Steps that report numbers about the rows, and pass the rows on unchanged."""

import math
from collections.abc import Mapping
from decimal import Decimal
from typing import Literal

from seeknal_dagster.components.column_types import holds_any_text
from seeknal_dagster.components.steps import Step, StepError, Table, register_step
from seeknal_dagster.components.steps.options import Choice, Expression, Name, Several
from seeknal_dagster.components.steps.values import as_text, converted, kind_of
from seeknal_dagster.engines.datatypes import BIGINT, DOUBLE
from seeknal_dagster.results import Column


def _measure(table: Table, aggregates: Mapping[str, str]) -> None:
    metrics = table.findings.metrics
    for name in aggregates.keys() & metrics.keys():
        raise StepError(f"An earlier step reports '{name}' too. Give this one another `name`.")
    [row] = table.session.rows(f"SELECT {', '.join(aggregates.values())} FROM {table.source}")
    for name, value in zip(aggregates, row, strict=True):
        if isinstance(value, float) and not math.isfinite(value):
            metrics[name] = str(value)
        elif value is not None:
            metrics[name] = float(value) if isinstance(value, Decimal) else value


@register_step("accumulator")
class Accumulator(Step):
    """Count rows, or add up a value, and show the total as the asset's metadata."""

    shorthand = "name"
    example = """
    - accumulator: {name: refunds, condition: amount < 0}
    - accumulator: {name: revenue, value: amount, type: float}
    """

    name: Name
    """The name of the total."""
    value: Expression = "1"
    """What each row adds. NULL adds nothing."""
    condition: Expression | None = None
    """Use only the rows that meet this condition."""
    type: Choice[Literal["int", "float"]] | None = None
    """What each value is cast to. By default, `int` for integers and otherwise `float`."""
    initial: int | float = 0
    """What the total starts from."""

    def compile(self, table: Table) -> Table:
        table = table.pinned()
        rows = table.without_order()
        if self.condition:
            rows = rows.where(rows.expression(self.condition))
        value = rows.expression(self.value)
        spelling = rows.type_of(value)
        kind = kind_of(spelling, table)
        is_int = self.type == "int" if self.type else kind.is_integer or kind.name == "boolean"
        result = BIGINT if is_int else DOUBLE
        total = f"coalesce(sum({converted(value, spelling, result, table)}), 0) + ({self.initial})"
        _measure(rows, {self.name: f"CAST({total} AS {result})"})
        return table


@register_step("profile")
class Profile(Step):
    """Show statistics as the asset's metadata, named like `profile.amount.max`.

    They are `rows` and, for each column, `count`, `nulls`, `distinct` (approximate), `min` and
    `max`, with `mean` and `stddev` of finite numbers. Before a `mask`, only counts are shown.
    """

    shorthand = "columns"
    example = """
    - profile: [amount, status]
    """

    columns: Several[Name] = ()
    """The columns to describe. By default, all."""
    name: Name = "profile"
    """What the names of the statistics start with."""

    def compile(self, table: Table) -> Table:
        table = table.pinned()
        aggregates = {f"{self.name}.rows": "count(*)"}
        for column in table.chosen(self.columns):
            statistics = _statistics(column, table).items()
            aggregates |= {f"{self.name}.{column.name}.{name}": sql for name, sql in statistics}
        _measure(table.without_order(), aggregates)
        return table


def _statistics(column: Column, table: Table) -> dict[str, str]:
    name, kind = table.quote(column.name), kind_of(column.type, table)
    statistics = {"count": f"count({name})", "nulls": f"count(*) - count({name})"}
    if not kind.children:
        statistics["distinct"] = f"approx_count_distinct({name})"
    if table.findings.private:
        return statistics
    for function in ("min", "max"):
        extreme = f"{function}({name})"
        if kind.is_numeric:
            statistics[function] = extreme
        elif kind.is_temporal or holds_any_text(column.type):
            statistics[function] = f"left({as_text(extreme, column.type, table)}, 200)"
    if kind.is_numeric:
        number = f"CAST({name} AS DOUBLE)"
        if kind.is_floating:
            # DuckDB raises where the sum of squares is not finite.
            number = f"CASE WHEN abs({number}) < 1e140 THEN {number} END"
        statistics |= {"mean": f"avg({number})", "stddev": f"stddev_samp({number})"}
    return statistics
