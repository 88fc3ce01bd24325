"""The frame that `seeknal.dag` gives: a query that grows with each call, and runs at the end."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from seeknal_dagster.components.aggregates import aggregate
from seeknal_dagster.components.column_names import find_name, require_name
from seeknal_dagster.errors import BuildError
from seeknal_dagster.pipeline.runtime.running import current
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import quote_identifier as quote

if TYPE_CHECKING:
    import pandas as pd

Names = str | Sequence[str]

_JOINS = {
    "inner": "INNER",
    "left": "LEFT",
    "right": "RIGHT",
    "outer": "FULL",
    "full": "FULL",
    "semi": "SEMI",
    "leftsemi": "SEMI",
    "anti": "ANTI",
    "leftanti": "ANTI",
}


class Rule(NamedTuple):
    """What `use_rule` gives, for `filter`."""

    rule_id: str

    @property
    def condition(self) -> str:
        return str(current().call.definition(f"rule.{self.rule_id}")["rule"]["condition"])


def aggregate_sql(function: Any, value: str) -> str:
    if not (isinstance(function, str) and function.isidentifier()):
        raise BuildError(f"Name the aggregate as text, such as 'sum' or 'mean', not {function!r}.")
    return aggregate(function, value)


def listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


class Frame:
    def __init__(self, make_query: Callable[[], str]) -> None:
        self._make_query = make_query

    @classmethod
    def of(cls, table: Any) -> Frame:
        """From a frame, or any table that a function may return."""
        if isinstance(table, Frame):
            return table
        from seeknal_dagster.pipeline.runtime.frames import to_query

        return cls.over(to_query(table, current().session))

    @classmethod
    def over(cls, query: str) -> Frame:
        frame = cls(lambda: query)
        frame.schema  # noqa: B018 - So that a mistake is reported at the line that made it.
        return frame

    @cached_property
    def query(self) -> str:
        return self._make_query()

    @cached_property
    def schema(self) -> tuple[Column, ...]:
        return current().session.columns(self.query)

    @property
    def columns(self) -> list[str]:
        return [column.name for column in self.schema]

    @property
    def subquery(self) -> str:
        return f"(\n{self.query}\n)"

    def find(self, name: str) -> str | None:
        return find_name(name, self.columns)

    def quoted(self, name: str) -> str:
        return quote(require_name(name, self.columns))

    def load(self) -> Frame:
        return self

    def filter(self, condition: Rule | str) -> Frame:
        """Keep the rows that meet a rule, or a condition in Spark SQL."""
        from seeknal_dagster.dialects.translate import translate_expression

        running = current()
        dialect: Any = "spark"
        if isinstance(condition, Rule):
            dialect = running.call.definition(f"rule.{condition.rule_id}")["dialect"]
            condition = condition.condition
        if not isinstance(condition, str):
            raise BuildError("`filter` takes `use_rule(...)`, or a condition as SQL text.")
        sql = translate_expression(
            condition, dialect=dialect, session=running.session, columns=self.schema
        )
        return Frame.over(f"SELECT * FROM {self.subquery} WHERE ({sql}\n)")

    where = filter

    def select(self, *columns: Names) -> Frame:
        return Frame.over(f"SELECT {', '.join(self._each(columns))} FROM {self.subquery}")

    def groupby(self, *columns: Names) -> Grouped:
        return Grouped(self, self._each(columns))

    groupBy = groupby

    def join(self, other: Any, on: Names, how: str = "inner", rsuffix: str = "_right") -> Frame:
        """The keys appear once. Any other column that both have takes `rsuffix` on the right."""
        right = Frame.of(other)
        kind = _JOINS.get(how.lower().replace("_", "").removesuffix("outer") or "outer")
        if kind is None:
            raise BuildError(f"Unknown join '{how}'. Use inner, left, right, outer, semi or anti.")
        keys = self._each([on])
        right_keys = right._each([on])
        selected = [q if q in keys else f"l.{q}" for q in map(quote, self.columns)]
        for name in () if kind in ("SEMI", "ANTI") else right.columns:
            if quote(name) not in right_keys:
                alias = name + rsuffix if self.find(name) else name
                selected.append(f"r.{quote(name)} AS {quote(alias)}")
        return Frame.over(
            f"SELECT {', '.join(selected)} FROM {self.subquery} AS l "
            f"{kind} JOIN {right.subquery} AS r USING ({', '.join(keys)})"
        )

    def to_pandas(self) -> pd.DataFrame:
        from seeknal_dagster.pipeline.runtime.frames import to_pandas

        return to_pandas(current().session.connection, self.query)

    toPandas = to_pandas

    def _each(self, columns: Iterable[Names]) -> list[str]:
        return [self.quoted(name) for names in columns for name in listed(names)]

    def __len__(self) -> int:
        return current().session.count(self.query)

    def __getitem__(self, columns: Sequence[str]) -> Frame:
        if isinstance(columns, str):
            raise BuildError("This frame has no column objects. Call `to_pandas()` first.")
        return self.select(columns)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(
            f"This frame has no `{name}`. It has load, filter, select, groupby and join. "
            "For anything else, call `to_pandas()` first."
        )


class Grouped(NamedTuple):
    frame: Frame
    keys: list[str]
    """As SQL."""

    def agg(self, functions: Mapping[str, Names] | None = None, **named: tuple[str, str]) -> Frame:
        """A column keeps its name, unless it has a list of functions: `<column>_<function>`."""
        outputs = [
            (column if isinstance(wanted, str) else f"{column}_{function}", column, function)
            for column, wanted in (functions or {}).items()
            for function in (wanted if isinstance(wanted, list | tuple) else [wanted])
        ]
        outputs += [(name, column, function) for name, (column, function) in named.items()]
        selected = [
            f"{aggregate_sql(function, self.frame.quoted(column))} AS {quote(name)}"
            for name, column, function in outputs
        ]
        return grouped(self.frame, self.keys, selected)


def grouped(frame: Frame, keys: Sequence[str], aggregates: Sequence[str]) -> Frame:
    query = f"SELECT {', '.join([*keys, *aggregates])} FROM {frame.subquery}"
    positions = ", ".join(str(position + 1) for position in range(len(keys)))
    return Frame.over(f"{query} GROUP BY {positions} ORDER BY {positions}" if keys else query)
