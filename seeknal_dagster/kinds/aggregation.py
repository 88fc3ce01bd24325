"""An aggregation: one row for each id and application date."""

from collections.abc import Iterator
from itertools import product
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import AfterValidator, Field, NonNegativeInt, model_validator

from seeknal_dagster.components.aggregates import age, aggregate, canonical, grouped, quotient
from seeknal_dagster.kinds.sql.relation import Relation
from seeknal_dagster.kinds.table import TableSpec
from seeknal_dagster.models import Lowered, Many, Section, Sql

if TYPE_CHECKING:
    from seeknal_dagster.kinds.context import BuildContext

Function = Annotated[
    Literal["sum", "avg", "mean", "min", "max", "count", "stddev", "std"],
    Lowered,
    AfterValidator(canonical),
]
Days = Annotated[Many[NonNegativeInt], Field(min_length=1)]


class Rolling(Section):
    window: Days
    """Each window holds the rows from this many days before the application date up to it."""
    aggs: Many[Function] = ("sum",)


class WindowRatio(Section):
    numerator: Days
    denominator: Days
    aggs: Many[Function] = ("sum",)


class Conditional(Section):
    condition: Sql
    aggs: Many[Annotated[Literal["count", "sum"], Lowered]] = ("count",)


class Feature(Section):
    name: str
    column: str | None = None
    """By default, the feature's name."""
    basic: Many[Function] = ()
    """Functions over all of the group's rows, whatever their date."""
    rolling: Many[Rolling] = ()
    ratio: Many[WindowRatio] = ()
    """One rolling window divided by another."""
    since: Many[Conditional] = ()
    """The count of the rows that meet a condition, or the column's sum over them."""

    @model_validator(mode="after")
    def _asks_for_something(self) -> Self:
        if not (self.basic or self.rolling or self.ratio or self.since):
            raise ValueError(
                f"{self.name} computes nothing. Give `basic`, `rolling`, `ratio` or `since`."
            )
        return self


class Aggregation(TableSpec):
    source: str | None = None
    """The id of the node to read. By default, the first input."""
    id_col: str
    feature_date_col: str
    """When each row happened."""
    application_date_col: str
    """The day from which windows look back."""
    group_by: Many[str] = ()
    """More columns to group by."""
    features: Annotated[Many[Feature], Field(min_length=1)]

    def query(self, context: BuildContext) -> str:
        rows = Relation.in_duckdb_sql(context, self.source)
        names = self.id_col, self.application_date_col, *self.group_by
        keys = [rows.column(name).name for name in names]
        outputs = [
            (f"{feature.name}_{suffix}", sql)
            for feature in self.features
            for suffix, sql in self._outputs(feature, rows)
        ]
        context.sql = grouped(rows.source, keys, outputs, rows.session.identifier)
        return context.from_duckdb(context.sql)

    def _outputs(self, feature: Feature, rows: Relation) -> Iterator[tuple[str, str]]:
        def value() -> str:  # A count of rows needs no column.
            return "*" if feature.column == "*" else rows.quoted(feature.column or feature.name)

        def window(function: str, days: int) -> str:
            dates = map(rows.quoted, (self.application_date_col, self.feature_date_col))
            return aggregate(function, value(), f"{age(*dates)} BETWEEN 0 AND {days}")

        for function in feature.basic:
            yield function, aggregate(function, value())
        for rolling in feature.rolling:
            for days, function in product(rolling.window, rolling.aggs):
                yield f"{function}_{days}d", window(function, days)
        for ratio in feature.ratio:
            for above, below, function in product(ratio.numerator, ratio.denominator, ratio.aggs):
                sql = quotient(window(function, above), window(function, below))
                yield f"{function}_ratio_{above}d_{below}d", sql
        for since in feature.since:
            condition = rows.expression(since.condition)
            for how in since.aggs:
                if how == "count":
                    yield "count_if", aggregate("count", "*", condition)
                else:
                    yield "sum_if", f"sum(CASE WHEN {condition} THEN {value()} ELSE 0 END)"
