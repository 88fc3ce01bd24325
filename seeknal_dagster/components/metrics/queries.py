"""Compiling metrics, dimensions and filters to one DuckDB query.

Every part is a query of `__d0`, `__d1`, ... and `__value`. Each measure is aggregated by itself and
only then put beside the others, so no measure's rows are multiplied by another's.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from seeknal_dagster.components.aggregates import aggregate, canonical, quotient
from seeknal_dagster.components.metrics.catalog import Catalog, Term
from seeknal_dagster.components.metrics.definitions import (
    GRAINS,
    Measure,
    MetricDefinition,
    ModelDefinition,
)
from seeknal_dagster.components.metrics.facts import Facts, Filter, Tables, conjuncts
from seeknal_dagster.components.metrics.joins import Field
from seeknal_dagster.components.metrics.periods import Lookback, over_periods
from seeknal_dagster.errors import BuildError
from seeknal_dagster.sqltext import code_tokens, quote_identifier


class _Part(NamedTuple):
    query: str
    is_count: bool = False
    """Whether its value is 0, and not NULL, in a group where it has no rows."""


@dataclass(frozen=True)
class MetricQuery:
    catalog: Catalog
    tables: Tables
    dimensions: Sequence[str] = ()
    filters: Sequence[str] = ()

    def sql(self, metrics: Sequence[str]) -> str:
        """One row for each combination of the dimensions, in their order."""
        terms = {name: self.catalog.find(name) for name in metrics}
        for term in terms.values():
            list(self.catalog.paths(term))  # Refuses a cycle.
        parts = {name: self._part(term, (), Lookback()) for name, term in terms.items()}
        named = zip(self._keys, map(quote_identifier, self.dimensions), strict=True)
        columns = [*(f"{key} AS {name}" for key, name in named), *map(quote_identifier, parts)]
        order = f" ORDER BY {', '.join(self._keys)}" if self._keys else ""
        return f"SELECT {', '.join(columns)} FROM (\n{self._side_by_side(parts)}\n){order}"

    def of_path(self, path: Sequence[Term]) -> str:
        """The total of a path's measure, under the filters of the metrics that lead to it."""
        filters = tuple(filter for term in path[:-1] for filter in _filters(term))
        return self._part(path[-1], filters, Lookback()).query

    @property
    def _keys(self) -> list[str]:
        return [f"__d{at}" for at in range(len(self.dimensions))]

    def _part(self, term: Term, filters: tuple[Filter, ...], back: Lookback) -> _Part:
        metric, filters = term.definition, (*filters, *_filters(term))
        if isinstance(metric, Measure):
            assert term.model
            return self._measure(term.model, metric, filters, back)
        if metric.type == "cumulative":
            if back.cumulative:
                raise BuildError(f"{back.cumulative.name} accumulates a cumulative metric.")
            back = replace(back, cumulative=metric)
        parts = [
            self._part(operand, filters, back.shifted(written.offset))
            for operand, written in zip(self.catalog.operands(term), metric.operands, strict=True)
        ]
        if metric.type == "ratio":
            operands = self._side_by_side(dict(zip(("above", "below"), parts, strict=True)))
            value = quotient("above", "below")
        elif metric.type == "derived":
            operands = self._side_by_side(dict(zip(input_names(metric), parts, strict=True)))
            value = self.tables.translated(metric.expr or "", term.dialect, operands)
        else:
            return parts[0]
        columns = ", ".join([*self._keys, f"{value} AS __value"])
        return _Part(f"SELECT {columns} FROM (\n{operands}\n)")

    def _side_by_side(self, parts: dict[str, _Part]) -> str:
        """Grouping a union, unlike a join, keeps the groups whose dimensions are NULL whole."""
        selects, merged = [], []
        for at, (name, part) in enumerate(parts.items()):
            columns = ", ".join([*self._keys, f"__value AS __v{at}"])
            selects.append(f"SELECT {columns} FROM (\n{part.query}\n)")
            value = f"coalesce(max(__v{at}), 0)" if part.is_count else f"max(__v{at})"
            merged.append(f"{value} AS {quote_identifier(name)}")
        return self._grouped(merged, "\nUNION ALL BY NAME\n".join(selects))

    def _grouped(self, values: Sequence[str], rows: str) -> str:
        by = f" GROUP BY {', '.join(self._keys)}" if self._keys else ""
        return f"SELECT {', '.join([*self._keys, *values])} FROM (\n{rows}\n){by}"

    def _measure(
        self, model: ModelDefinition, measure: Measure, filters: Sequence[Filter], back: Lookback
    ) -> _Part:
        facts = Facts(self.tables, model, measure)
        fields = [_at_default_grain(facts.reach.require(name)) for name in self.dimensions]
        keyed = dict(zip(self._keys, fields, strict=True))
        columns = {key: f"{facts.column(field)} AS {key}" for key, field in keyed.items()}
        own = [facts.resolve(filter)[0] for filter in filters]
        asked = [
            facts.resolve(part)
            for sql in self.filters
            for part in conjuncts(Filter(sql, is_of_query=True))
        ]
        function = canonical(measure.agg)
        time_key = _time_key(keyed, model, back)
        if time_key is None:
            rows = facts.query(list(columns.values()), [*own, *(each for each, _ in asked)])
            value = f"{aggregate(function, '__value')} AS __value"
            return _Part(self._grouped([value], rows), function.startswith("count"))

        # A filter on time picks the periods to show, and not the rows that they look back at.
        time = keyed[time_key]
        others = [key for key, field in keyed.items() if not field.is_same_dimension(time)]
        moment = f"{facts.column(replace(time, grain=None))} AS __time"
        names = self.tables.column_names(time.model)
        timeless = [each for each, named in asked if not _is_about(time, each, named, names)]
        periods = facts.query(list(columns.values()), [each for each, _ in asked])
        rows = facts.query([*(columns[key] for key in others), moment], [*own, *timeless])
        grain = time.grain or "day"
        return _Part(
            over_periods(function, rows, periods, self._keys, others, time_key, grain, back)
        )


def input_names(metric: MetricDefinition) -> list[str]:
    """What a derived metric's `expr` calls its inputs."""
    return [each.alias or each.metric.rpartition(".")[2] for each in metric.inputs]


def _filters(term: Term) -> list[Filter]:
    written = term.definition
    conditions = written.filters if isinstance(written, Measure) else written.filter
    return [Filter(sql, term.dialect) for sql in conditions if sql.strip()]


def _at_default_grain(field: Field) -> Field:
    if field.dimension.type != "time" or field.grain:
        return field
    return replace(field, grain=field.dimension.time_granularity)


def _time_key(fields: dict[str, Field], model: ModelDefinition, back: Lookback) -> str | None:
    """The dimension to look back along: the model's default if it is there, at its finest grain."""
    default = (model.default_time_dimension or "").lower()
    ranks = {
        key: (field.dimension.name.lower() != default, GRAINS.index(field.grain))
        for key, field in fields.items()
        if field.grain
    }
    if back.needs_time and not ranks:
        raise BuildError(
            "A metric with an offset, a window or `grain_to_date` needs a time dimension, "
            f"as in: --dimensions {default or 'order_date'}__month"
        )
    return min(ranks, key=ranks.__getitem__) if ranks and back != Lookback() else None


def _is_about(time: Field, filter: Filter, named: Sequence[Field], columns: set[str]) -> bool:
    """Whether a resolved filter reads a column that the time dimension is made from."""

    def read_by(field: Field) -> set[str]:
        sql = field.dimension.expr or quote_identifier(field.dimension.name)
        return {token.name for token in code_tokens(sql) if token.name in columns}

    mentioned = {token.name for token in code_tokens(filter.sql)}
    mentioned.update(*(read_by(field) for field in named if field.model is time.model))
    return bool(read_by(time) & mentioned)
