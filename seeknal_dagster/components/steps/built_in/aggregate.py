"""The step that summarises groups of rows."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, PositiveInt, model_validator

from seeknal_dagster.components.column_names import no_such_column, unknown_column
from seeknal_dagster.components.steps import Step, Table, register_step
from seeknal_dagster.components.steps.built_in.totals import sum_or_average
from seeknal_dagster.components.steps.operands import Operand, SortKeys, order_keys
from seeknal_dagster.components.steps.options import Choice, Expression, InOrder, Name, Several
from seeknal_dagster.components.steps.table import order_sql, refuse_repeated
from seeknal_dagster.errors import BuildError

Function = Literal[
    "count",
    "sum",
    "avg",
    "min",
    "max",
    "first",
    "last",
    "collect_list",
    "collect_set",
    "count_distinct",
    "approx_count_distinct",
    "percentile_approx",
]
_POSITION = "__step_position"


class Aggregation(Operand):
    """An aggregate expression such as `sum(amount)`; `count`, for the rows; another function's
    name, for the input column that is named like the output; or these options.
    """

    shorthand = "expression"

    function: Choice[Function] | None = None
    """The function, with Spark's result type. `count` with no column counts rows."""
    where: Expression | None = None
    """Use only the rows that meet this condition."""
    ignore_nulls: bool = False
    """Whether `first` and `last` skip NULL. The other functions always do."""
    percentile: float = Field(0.5, ge=0, le=1)
    """For `percentile_approx`. DuckDB gives the exact value."""
    accuracy: PositiveInt = 10_000
    """For `percentile_approx` on Spark."""

    @classmethod
    def long_form(cls, value: Any) -> Any:
        if isinstance(value, Mapping) and value.get("column") == "*":
            return {**value, "column": None}
        return {"function": "count"} if value == "count" else super().long_form(value)

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.function is None and (self.expression is None or self.where):
            raise ValueError("Give a `function`, or only an aggregate `expression`")
        if self.function != "count" and not self.text:
            raise ValueError(f"Give the `column` for `{self.function}`")
        return self

    @property
    def needs_order(self) -> bool:
        return self.function in ("first", "last", "collect_list")

    def sql(self, table: Table, *conditions: str) -> str:
        """Further conditions, in the engine's SQL, need a `function`."""
        if self.function is None:
            return table.expression(self.text)
        value = self.operand(table) if self.text else "*"
        if self.where:
            conditions += (table.expression(self.where),)
        if self.ignore_nulls or self.function.startswith("collect"):
            conditions += (f"{value} IS NOT NULL",)
        only = f" FILTER (WHERE {' AND '.join(conditions)})" if conditions else ""
        if self.function in ("sum", "avg"):
            return sum_or_average(self.function, value, table, only)
        forms = self._spark_forms if table.on_spark else self._duckdb_forms
        usual = {"count_distinct": f"count(DISTINCT {value}){only}"}
        return (usual | forms(value, only, table)).get(
            self.function, f"{self.function}({value}){only}"
        )

    def _duckdb_forms(self, value: str, only: str, table: Table) -> dict[str, str]:
        ordered = f"{value} ORDER BY {order_sql(table.order)}" if table.order else value
        return {
            "first": f"first({ordered}){only}",
            "last": f"last({ordered}){only}",
            "collect_list": f"coalesce(list({ordered}){only}, [])",
            "collect_set": f"coalesce(list_sort(list(DISTINCT {value}){only}), [])",
            "percentile_approx": f"quantile_disc({value}, {self.percentile}){only}",
        }

    def _spark_forms(self, value: str, only: str, table: Table) -> dict[str, str]:
        forms = {
            "collect_set": f"array_sort(array_distinct(collect_set({value}){only}))",
            "percentile_approx": (
                f"percentile_approx({value}, {self.percentile}, {self.accuracy}){only}"
            ),
        }
        if table.order:
            pairs = f"collect_list(named_struct('p', {_POSITION}, 'v', {value})){only}"
            in_order = f"array_sort({pairs}, (a, b) -> CAST(sign(a.p - b.p) AS INT))"
            forms["first"] = f"min_by({value}, {_POSITION}){only}"
            forms["last"] = f"max_by({value}, {_POSITION}){only}"
            forms["collect_list"] = f"transform({in_order}, pair -> pair.v)"
        return forms


def _of_their_own_columns(aggregations: Any) -> Any:
    if not isinstance(aggregations, Mapping):
        return aggregations
    return {
        name: {"function": item, "column": name}
        if item != "count" and item in get_args(Function)
        else item
        for name, item in aggregations.items()
    }


Aggregations = Annotated[InOrder[Aggregation], BeforeValidator(_of_their_own_columns)]


def grouped(
    table: Table,
    keys: list[str],
    aggregations: Mapping[str, Aggregation],
    grouping: str = "",
    extra: Iterable[tuple[str, str]] = (),
) -> str:
    """A query that HAVING may follow. `keys` are columns; `grouping` replaces their plain list."""
    if not any(aggregation.needs_order for aggregation in aggregations.values()):
        table = table.without_order()
    source = table.unordered
    if table.order and table.on_spark:
        in_order = f"SELECT * FROM {source} ORDER BY {order_sql(table.order)}"
        source = f"(SELECT *, monotonically_increasing_id() AS {_POSITION} FROM ({in_order}))"
    computed = [*((name, item.sql(table)) for name, item in aggregations.items()), *extra]
    refuse_repeated([*keys, *(name for name, _ in computed)])
    items = [table.quote(key) for key in keys]
    grouping = grouping or ", ".join(items)
    items += [f"{sql} AS {table.quote(name)}" for name, sql in computed]
    return f"SELECT {', '.join(items)} FROM {source}{grouping and f' GROUP BY {grouping}'}"


@register_step("aggregate")
class Aggregate(Step):
    """Give one row for each group.

    `collect_set` is sorted, so that builds are repeatable. The two approximate functions use each
    engine's own method, so on many rows the engines differ by a few percent.
    """

    example = """
    - aggregate:
        group_by: [region_id]
        mode: rollup
        aggregations:
          orders: count
          total: {function: sum, column: amount}
          largest: max(amount)
        having: total > 10
    """

    group_by: Several[Name] = ()
    """The keys. With none, all rows are one group."""
    aggregations: Aggregations = Field(default_factory=dict)
    """Each output column with what it holds."""
    mode: Choice[Literal["group_by", "rollup", "cube"]] = "group_by"
    """`rollup` adds subtotals for each prefix of the keys, and `cube` for each subset."""
    grouping_sets: tuple[Several[Name], ...] = ()
    """In place of `mode`: the lists of keys to group by. `[]` is the grand total."""
    grouping_id: Name | None = None
    """A column that tells a subtotal from a NULL key: one bit for each key left out."""
    having: Expression | None = None
    """A condition on the output columns, or on aggregates of the input."""
    order_by: SortKeys = ()
    """The order that `first`, `last` and `collect_list` see. By default, an earlier `sort`'s."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if not (self.group_by or self.aggregations):
            raise ValueError("Give `aggregations`, `group_by`, or both")
        if self.mode != "group_by" and (self.grouping_sets or not self.group_by):
            raise ValueError(f"`{self.mode}` needs `group_by`, and excludes `grouping_sets`")
        if self.grouping_id and self.mode == "group_by" and not self.grouping_sets:
            raise ValueError("`grouping_id` needs a rollup, a cube or grouping sets")
        in_sets = {name.lower() for names in self.grouping_sets for name in names}
        if self.grouping_sets and not {name.lower() for name in self.group_by} <= in_sets:
            raise ValueError("Every key of `group_by` must be in one of the `grouping_sets`")
        return self

    def compile(self, table: Table) -> Table:
        if self.order_by:
            table = table.sorted_by(order_keys(self.order_by, table))
        named = [*self.group_by, *(name for names in self.grouping_sets for name in names)]
        keys = list(dict.fromkeys(table.column(name).name for name in named))
        grouping = self._grouping(table, keys)
        extra = []
        if self.grouping_id:
            bits = (f"{2**i} * grouping({table.quote(k)})" for i, k in enumerate(reversed(keys)))
            extra.append((self.grouping_id, f"CAST({' + '.join(bits)} AS BIGINT)"))
        query = grouped(table, keys, self.aggregations, grouping, extra)
        # Spark gives no grand total for an empty input.
        conditions = ["count(*) > 0"] if grouping else []
        output = table.then(_having(query, conditions))
        if self.having is None:
            return output
        made = [
            f"CAST(NULL AS {c.type}) AS {table.quote(c.name)}"
            for c in output.columns
            if not table.find(c.name)
        ]
        try:
            filtered = output.where(output.expression(self.having))
            table.session.columns(filtered.query)
        except BuildError:
            # It aggregates the input, so only a real HAVING can hold it.
            visible = table.then(f"SELECT {', '.join(['*', *made])} FROM {table.source}")
            condition = visible.expression(self.having)
            _require_known_columns(condition, visible)
            return table.then(_having(query, [*conditions, condition]))
        return filtered

    def _grouping(self, table: Table, keys: list[str]) -> str:
        if self.grouping_sets:
            sets = (f"({', '.join(map(table.ref, names))})" for names in self.grouping_sets)
            return f"GROUPING SETS ({', '.join(sets)})"
        if self.mode == "group_by":
            return ""
        return f"{self.mode.upper()} ({', '.join(map(table.quote, keys))})"


def _require_known_columns(condition: str, table: Table) -> None:
    """In a HAVING, DuckDB says of a misspelt column that it must be grouped by."""
    keys = ", ".join(map(table.quote, table.names))
    try:
        table.session.columns(f"SELECT {condition} FROM {table.source} GROUP BY {keys}")
    except BuildError as error:
        if name := unknown_column(error):  # Any other fault shows again in the real query.
            raise BuildError(no_such_column(name, table.names)) from None


def _having(query: str, conditions: list[str]) -> str:
    return f"{query} HAVING {' AND '.join(conditions)}" if conditions else query
