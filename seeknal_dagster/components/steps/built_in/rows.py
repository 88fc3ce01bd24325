"""Steps that choose and order rows."""

import re
from dataclasses import replace
from typing import Literal, Self

from pydantic import Field, NonNegativeInt, model_validator

from seeknal_dagster.components.steps import Step, StepError, Table, register_step
from seeknal_dagster.components.steps.built_in.nested import exploded
from seeknal_dagster.components.steps.operands import SortKeys, order_keys
from seeknal_dagster.components.steps.options import Choice, Expression, Name, Several
from seeknal_dagster.components.steps.table import OrderKey, order_sql

_LATERAL_VIEW = re.compile(
    r"\s*(?:lateral\s+view\s+)?(?P<outer>outer\s+)?(?P<position>pos)?explode(?P<also>_outer)?"
    r"\s*\((?P<collection>.*)\)\s*(?:\w+\s+)?as\s+(?P<names>[^()]+)",
    re.IGNORECASE | re.DOTALL,
)


@register_step("filter")
class Filter(Step):
    """Keep the rows that meet a condition, or remove them."""

    shorthand = "condition"
    example = """
    - filter: {condition: "amount < 0", mode: exclude}
    - filter: {qualify: "row_number() OVER (PARTITION BY region_id ORDER BY amount DESC) = 1"}
    """

    condition: Expression | None = None
    """A condition on one row."""
    mode: Choice[Literal["include", "exclude"]] = "include"
    """`exclude` keeps exactly the rows that `include` would remove, those with NULL too."""
    qualify: Expression | None = None
    """A condition with window functions, over the rows that `condition` leaves."""
    lateral_view: Expression | None = None
    """`[OUTER] explode(tags) t AS tag`, or `posexplode`. The conditions see its columns."""

    @model_validator(mode="after")
    def _has_condition(self) -> Self:
        if self.condition is None and self.qualify is None:
            raise ValueError("Give a `condition`, or `qualify`")
        return self

    def compile(self, table: Table) -> Table:
        if self.lateral_view:
            table = _with_lateral_view(table, self.lateral_view)
        if self.condition:
            condition = table.expression(self.condition)
            table = table.where(condition if self.mode == "include" else f"{condition} IS NOT TRUE")
        if self.qualify:
            condition = table.expression(self.qualify)
            excludes = self.mode == "exclude" and not self.condition
            table = table.qualify(f"{condition} IS NOT TRUE" if excludes else condition)
        return table


def _with_lateral_view(table: Table, clause: str) -> Table:
    view = _LATERAL_VIEW.fullmatch(clause)
    if view is None:
        raise StepError("Write `lateral_view` as `[OUTER] explode(collection) alias AS column`.")
    names = [name.strip().strip('`"') for name in view["names"].split(",")]
    position = names.pop(0) if view["position"] else None
    outer = bool(view["outer"] or view["also"])
    collection = table.expression(view["collection"])
    return exploded(table, collection, names, position=position, outer=outer)


@register_step("sort")
class Sort(Step):
    """Order the rows.

    The order lasts through later steps, up to one that regroups rows: `aggregate`, `pivot`,
    `union`, a right or full `join`, `sql`, or a `udf` on whole frames. Rows that tie keep the
    order of an earlier `sort`.
    """

    shorthand = "by"
    example = """
    - sort: [region_id, amount desc nulls first]
    """

    by: SortKeys = Field(min_length=1)
    """The keys, most significant first."""

    def compile(self, table: Table) -> Table:
        return table.sorted_by(order_keys(self.by, table))


@register_step("deduplicate")
class Deduplicate(Step):
    """Keep one row for each key. NULL equals NULL, and NaN equals NaN."""

    shorthand = "keys"
    example = """
    - deduplicate: {keys: [email], order_by: [placed_at desc]}
    """

    keys: Several[Name] = ()
    """The columns to compare. By default, all."""
    output: Choice[Literal["all_columns", "key_only"]] = "all_columns"
    """Whether the other columns are kept."""
    order_by: SortKeys = ()
    """The first row in this order is kept. By default an earlier `sort` decides; else any row."""

    def compile(self, table: Table) -> Table:
        keys = [column.name for column in table.chosen(self.keys)]
        order = order_keys(self.order_by, table)
        if self.output == "key_only":
            table, order = table.keep(keys), ()
        if len(keys) == len(table.columns) and not table.order:
            return table.then(f"SELECT DISTINCT * FROM {table.source}")
        return first_of_each(table, [table.quote(key) for key in keys], (*order, *table.order))


def first_of_each(table: Table, keys: list[str], order: tuple[OrderKey, ...]) -> Table:
    listed = ", ".join(keys)
    if table.on_spark:
        ranked = f"row_number() OVER (PARTITION BY {listed} ORDER BY {order_sql(order) or listed})"
        source = f"(SELECT *, {ranked} AS __step_rank FROM {table.unordered}) WHERE __step_rank = 1"
        rows = table.select(map(table.quote, table.names), source).rows
    elif order:
        ranked = f"row_number() OVER (PARTITION BY {listed} ORDER BY {order_sql(order)})"
        rows = f"SELECT * FROM {table.unordered} QUALIFY {ranked} = 1"
    else:
        rows = f"SELECT DISTINCT ON ({listed}) * FROM {table.unordered}"
    return replace(table, rows=rows, stable=False)


@register_step("limit")
class Limit(Step):
    """Keep the first rows. It gives a warning, since it is easily left behind after a trial."""

    shorthand = "count"
    example = """
    - sort: amount desc
    - limit: 3
    """

    count: NonNegativeInt = Field(le=2**31 - 1)
    """How many. Without an earlier `sort`, the engine chooses which."""

    def compile(self, table: Table) -> Table:
        table.findings.warnings.append(
            f"Only {self.count} rows are kept. Check that this is meant for production."
        )
        order = f" ORDER BY {order_sql(table.order)}" if table.order else ""
        rows = f"SELECT * FROM {table.unordered}{order} LIMIT {self.count}"
        return replace(table, rows=rows, stable=False)
