"""A second-order aggregation: one row for each id, from rows that are picked by their age."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from seeknal_dagster.components.aggregates import age, aggregate, grouped, quotient
from seeknal_dagster.kinds.sql.relation import Relation
from seeknal_dagster.kinds.table import TableSpec
from seeknal_dagster.models import Many, Section, Sql

if TYPE_CHECKING:
    from seeknal_dagster.kinds.context import BuildContext


def _function_name(name: str) -> str:
    if not name.isidentifier():
        raise ValueError(f"'{name}' is not the name of an aggregate function, such as sum.")
    return name.upper()


def _in_order(days: tuple[int, int]) -> tuple[int, int]:
    if days[0] > days[1]:
        raise ValueError(f"No age is within {list(days)}. Put the smaller number of days first.")
    return days


Function = Annotated[str, AfterValidator(_function_name)]
Ages = Annotated[tuple[int, int], AfterValidator(_in_order)]


class AgeRatio(Section):
    numerator: Ages
    denominator: Ages
    aggs: Many[Function] = ("SUM",)


class Since(Section):
    condition: Sql | None = None
    """Picks rows whatever their age. Without it, the age is 0 or more."""
    aggs: Many[Function] = ("COUNT",)


class SecondOrderFeature(Section):
    source_feature: str | None = None
    """The column, which also names the outputs. By default, the feature's key."""
    basic: Many[Function] = ()
    """Functions over the rows whose age is 0 or more."""
    window: Ages | None = None
    """Each `basic` function again, over these ages in days, both included."""
    ratio: Many[AgeRatio] = ()
    since: Many[Since] = ()
    percentile: Any = None
    """Accepted like `delta`, and as in Seeknal it adds no column."""
    delta: Any = None

    @model_validator(mode="after")
    def _asks_for_something(self) -> Self:
        if not self.model_fields_set - {"source_feature"}:
            raise ValueError("The feature computes nothing. Give `basic`, `ratio` or `since`.")
        return self

    def outputs(self, name: str, rows: Relation, days: str) -> Iterator[tuple[str, str]]:
        def over(function: str, where: str) -> str:
            return aggregate(function, rows.quoted(name), where)

        def within(function: str, ages: tuple[int, int]) -> str:
            return over(function, f"{days} BETWEEN {ages[0]} AND {ages[1]}")

        for function in self.basic:
            yield f"{name}_{function}", over(function, f"{days} >= 0")
        if window := self.window:
            for function in self.basic:
                yield f"{name}_{function}_{window[0]}_{window[1]}", within(function, window)
        for ratio in self.ratio:
            spans = ratio.numerator, ratio.denominator
            for function in ratio.aggs:
                label = "_".join(f"{function}{first}_{last}" for first, last in spans)
                yield f"{name}_{label}", quotient(*(within(function, span) for span in spans))
        for since in self.since:
            condition = (since.condition or "").strip()
            where = rows.expression(condition) if condition else f"{days} >= 0"
            for function in since.aggs:
                yield f"SINCE_{function}_{name}_GEO_D", over(function, where)


class SecondOrderAggregation(TableSpec):
    source: str | None = None
    """The id of the node to read. By default, the first input."""
    id_col: str
    feature_date_col: str
    application_date_col: str
    """A row's age is this date minus its feature date, in days."""
    features: dict[str, SecondOrderFeature] = Field(min_length=1)

    def query(self, context: BuildContext) -> str:
        rows = Relation.in_duckdb_sql(context, self.source)
        return self.aggregate(context, rows.query, rows.label)

    def aggregate(
        self, context: BuildContext, source_query: str, label: str = "The table to aggregate"
    ) -> str:
        """The features of the rows that `source_query`, which is DuckDB SQL, gives."""
        rows = Relation(context, source_query, label, is_duckdb_sql=True)
        days = age(rows.quoted(self.application_date_col), rows.quoted(self.feature_date_col))
        outputs: list[tuple[str, str]] = []
        for key, feature in self.features.items():
            outputs += feature.outputs(feature.source_feature or key, rows, days)
            if feature.percentile or feature.delta or (feature.window and not feature.basic):
                context.log.warning(
                    f"{context.node.id}, feature {key}: `percentile`, `delta`, and `window` "
                    "without `basic` add no column."
                )
        keys = [rows.column(self.id_col).name]
        context.sql = grouped(rows.source, keys, outputs, rows.session.identifier)
        return context.from_duckdb(context.sql)
