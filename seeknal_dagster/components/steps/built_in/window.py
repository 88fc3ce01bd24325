"""The step that computes each row's value from the rows around it."""

from dataclasses import replace
from typing import Annotated, Literal, Self, get_args

from pydantic import BeforeValidator, Field, PositiveInt, model_validator

from seeknal_dagster.components.steps import Step, StepError, Table, register_step
from seeknal_dagster.components.steps.built_in.totals import sum_or_average
from seeknal_dagster.components.steps.operands import Operand, SortKeys, order_keys
from seeknal_dagster.components.steps.options import Choice, InOrder, Name, Options, Several, Value
from seeknal_dagster.components.steps.table import order_sql
from seeknal_dagster.components.steps.values import constant

Ranking = Literal["row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile"]
Function = Literal[Ranking, "lag", "lead", "sum", "avg", "min", "max", "count", "first", "last"]
_RANKING = get_args(Ranking)
_UNFRAMED = (*_RANKING, "lag", "lead")
_WORDS = {"unbounded": None, "current": 0}

Bound = Annotated[
    int | None,
    BeforeValidator(
        lambda bound: _WORDS.get(bound, bound) if isinstance(bound, str) else bound,
        int | Literal["unbounded", "current"] | None,
    ),
]


class Frame(Options):
    """Each end is an offset (negative before the row, positive after), `current` or `unbounded`."""

    rows: tuple[Bound, Bound] | None = None
    """`[start, end]`, counted in rows."""
    range: tuple[Bound, Bound] | None = None
    """`[start, end]`, as differences in the one sort key: a number, or days of a date."""

    @model_validator(mode="after")
    def _is_one_span(self) -> Self:
        if (self.rows is None) == (self.range is None):
            raise ValueError("Give `rows` or `range`, as in `rows: [-2, current]`")
        start, end = self.rows or self.range or (None, None)
        if start is not None and end is not None and start > end:
            raise ValueError("The frame ends before it starts")
        return self

    def sql(self) -> str:
        start, end = self.rows or self.range or (None, None)
        unit = "ROWS" if self.rows else "RANGE"
        return f"{unit} BETWEEN {_bound(start, 'PRECEDING')} AND {_bound(end, 'FOLLOWING')}"


def _bound(offset: int | None, side: str) -> str:
    if offset is None:
        return f"UNBOUNDED {side}"
    return (
        f"{abs(offset)} {'PRECEDING' if offset < 0 else 'FOLLOWING'}" if offset else "CURRENT ROW"
    )


class WindowFunction(Operand):
    """A function's name, or these options."""

    shorthand = "function"

    function: Choice[Function]
    """The function, with Spark's result type."""
    offset: int = 1
    """How far `lag` and `lead` look."""
    default: Value = None
    """What they give where there is no such row."""
    buckets: PositiveInt | None = None
    """How many groups `ntile` makes."""
    ignore_nulls: bool = False
    """Whether `first`, `last`, `lag` and `lead` skip NULL."""
    frame: Frame | None = None
    """In place of the step's frame."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.function in _RANKING and self.text:
            raise ValueError(f"`{self.function}` takes no column: it follows `order_by`")
        if self.function not in (*_RANKING, "count") and not self.text:
            raise ValueError(f"Give the `column` for `{self.function}`")
        if (self.function == "ntile") != (self.buckets is not None):
            raise ValueError("`ntile` needs `buckets`, and no other function takes it")
        if self.frame and self.function in _UNFRAMED:
            raise ValueError(f"`{self.function}` takes no frame")
        return self

    def sql(self, table: Table, over: str) -> str:
        name: str = self.function
        if name in _RANKING:
            call = f"{name}({self.buckets or ''}){over}"
            return call if name in ("percent_rank", "cume_dist") else f"CAST({call} AS INT)"
        arguments = self.operand(table) if self.text not in ("", "*") else "*"
        if name in ("sum", "avg"):
            return sum_or_average(name, arguments, table, over)
        if name in ("lag", "lead"):
            default = constant(self.default, table.type_of(arguments), table)
            arguments += f", {self.offset}, {default}"
        elif name in ("first", "last"):
            name += "_value"
        elif self.ignore_nulls:
            return f"{name}({arguments}){over}"
        skip = " IGNORE NULLS" * self.ignore_nulls
        return (
            f"{name}({arguments}){skip}{over}"
            if table.on_spark
            else f"{name}({arguments}{skip}){over}"
        )


@register_step("window")
class Window(Step):
    """Add columns that are computed over each row's partition.

    With `order_by` and no frame, an aggregate runs from the start to the current row and its
    ties. Without `order_by` it covers the whole partition.
    """

    example = """
    - window:
        partition_by: [region_id]
        order_by: [placed_at]
        functions:
          visit: row_number
          previous: {function: lag, column: amount, default: 0}
          recent: {function: avg, column: amount, frame: {rows: [-2, current]}}
    """

    functions: InOrder[WindowFunction] = Field(min_length=1)
    """Each output column with its function."""
    partition_by: Several[Name] = ()
    """The columns whose values divide the rows."""
    order_by: SortKeys = ()
    """The order in a partition. A function that needs one falls back on an earlier `sort`."""
    frame: Frame | None = None
    """The rows that aggregates, `first` and `last` see."""

    def compile(self, table: Table) -> Table:
        calls = {name: f.sql(table, self._over(f, table)) for name, f in self.functions.items()}
        items = (f"{sql} AS {table.quote(name)}" for name, sql in table.assigned(calls))
        return replace(table.select(items, table.unordered), stable=False)

    def _over(self, call: WindowFunction, table: Table) -> str:
        frame = None if call.function in _UNFRAMED else call.frame or self.frame
        order = order_keys(self.order_by, table)
        if not order and call.function in ("first", "last") and table.order:
            frame = frame or Frame(rows=(None, None))
        if not order and (frame or call.function in _UNFRAMED):
            order = table.order
            if not order and not (frame and (frame.rows or frame.range) == (None, None)):
                raise StepError(f"`{call.function}` needs `order_by`, or an earlier `sort`.")
        parts = []
        if self.partition_by:
            parts.append(f"PARTITION BY {', '.join(map(table.ref, self.partition_by))}")
        if order:
            parts.append(f"ORDER BY {order_sql(order)} {frame.sql() if frame else ''}")
        return f" OVER ({' '.join(parts)})"
