"""The keys of semantic models and metrics."""

import re
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, AliasChoices, BeforeValidator, Field, model_validator

from seeknal_dagster.engines.session import Dialect
from seeknal_dagster.models import Lowered, Many, Section, Sql, as_list

Grain = Literal["second", "minute", "hour", "day", "week", "month", "quarter", "year"]
GRAINS: tuple[Grain, ...] = get_args(Grain)

_SPAN = re.compile(rf"\s*(\d+)[\s_]*({'|'.join(GRAINS)})s?\s*")
_NEEDS = {
    "simple": ("measure",),
    "ratio": ("numerator", "denominator"),
    "cumulative": ("measure",),
    "derived": ("expr", "inputs"),
}


def _span(text: str) -> str:
    if parts := _SPAN.fullmatch(text.lower()):
        return f"{parts[1]} {parts[2]}"
    raise ValueError(f"Cannot read '{text}'. Write how far to look back, as in '1 month'.")


def _condition(entry: Any) -> Any:
    return entry.get("sql", entry) if isinstance(entry, dict) else entry


def _operands(entries: Any) -> Any:
    """An entry with `ref` is an ordinary edge of the node."""
    return [
        {"metric": entry} if isinstance(entry, str) else entry
        for entry in as_list(entries)
        if not (isinstance(entry, dict) and "ref" in entry)
    ]


NodeName = Annotated[str, AfterValidator(str.strip)]
Span = Annotated[str, AfterValidator(_span)]


class EntityKey(Section):
    name: str
    type: Annotated[Literal["primary", "foreign", "unique"], Lowered] = "primary"
    """A foreign entity joins its model to the one where that name is primary or unique."""
    expr: Sql | None = None
    """By default, the column of that name."""


class Dimension(Section):
    name: str
    type: Annotated[Literal["categorical", "time", "string", "number", "boolean"], Lowered] = (
        "categorical"
    )
    expr: Sql | None = None
    """By default, the column of that name."""
    time_granularity: Annotated[Grain, Lowered] = "day"
    """The grain of a time dimension, when a query names none."""


class Measure(Section):
    name: str
    expr: Sql | None = None
    """By default, the column of that name."""
    agg: Annotated[
        Literal["sum", "count", "count_distinct", "average", "avg", "min", "max"], Lowered
    ] = "sum"
    filters: Many[Annotated[Sql, BeforeValidator(_condition)]] = ()
    """Conditions that a row must meet to count."""
    aliases: Many[str] = ()


class ModelJoin(Section):
    name: str
    """The other semantic model."""
    sql: Sql
    """The condition, in which each table has its model's name."""
    relationship: Annotated[Literal["many_to_one", "one_to_one", "one_to_many"], Lowered] = (
        "many_to_one"
    )
    """Documentation: whatever it says, a row is counted once in each group."""


class MetricInput(Section):
    metric: str = Field(validation_alias=AliasChoices("metric", "name"))
    """A metric or a measure."""
    alias: str | None = None
    """Its name in `expr`."""
    offset: Span | None = None
    """Take its value from this long before, as in `1 month`."""


class MetricDefinition(Section):
    name: NodeName
    type: Annotated[Literal["simple", "ratio", "cumulative", "derived"], Lowered]
    filter: Many[Sql] = ()
    """A condition that a row must meet to count."""
    aliases: Many[str] = ()
    measure: str | None = None
    numerator: str | None = None
    denominator: str | None = None
    grain_to_date: Annotated[Grain | None, Lowered] = None
    """A cumulative metric starts again with each such period."""
    window: Span | None = None
    """A cumulative metric looks back only this far, as in `7 days`."""
    expr: Sql | None = None
    """A derived metric's SQL over its inputs."""
    inputs: Annotated[tuple[MetricInput, ...], BeforeValidator(_operands)] = ()
    dialect: Dialect | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if missing := [f"`{key}`" for key in _NEEDS[self.type] if not getattr(self, key)]:
            raise ValueError(f"A {self.type} metric needs {' and '.join(missing)}.")
        names = [(each.alias or each.metric).lower() for each in self.inputs]
        if len(set(names)) < len(names):
            raise ValueError("Two of its `inputs` have one name. Give each an `alias` of its own.")
        return self

    @property
    def operands(self) -> tuple[MetricInput, ...]:
        """The metrics and measures that it is computed from."""
        if self.type == "derived":
            return self.inputs
        return tuple(MetricInput(metric=getattr(self, key)) for key in _NEEDS[self.type])


class ModelDefinition(Section):
    name: NodeName
    model: str
    """The table, as `ref('<kind>.<name>')`."""
    default_time_dimension: str | None = None
    """The dimension that a query may call `metric_time`."""
    entities: Many[EntityKey] = ()
    dimensions: Many[Dimension] = ()
    measures: Many[Measure] = ()
    joins: Many[ModelJoin] = ()
    metrics: Many[MetricDefinition] = ()
    """Metrics that are not nodes of their own."""
    dialect: Dialect | None = None

    @model_validator(mode="after")
    def _has_distinct_names(self) -> Self:
        for key in ("entities", "dimensions", "measures", "metrics"):
            names = [entry.name.lower() for entry in getattr(self, key)]
            if repeated := sorted({name for name in names if names.count(name) > 1}):
                raise ValueError(f"`{key}` lists {', '.join(repeated)} twice. Rename one.")
        return self

    def dimension(self, name: str) -> Dimension | None:
        """Entities can be grouped by too."""
        if name.lower() == "metric_time":
            name = self.default_time_dimension or name
        keys = (Dimension(name=entity.name, expr=entity.expr) for entity in self.entities)
        return next((d for d in (*self.dimensions, *keys) if d.name.lower() == name.lower()), None)
