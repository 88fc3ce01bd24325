"""The rows between two steps: a query that has not run, and ways to build on it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple
from uuid import uuid4

from seeknal_dagster.components.column_names import find_column, require_column
from seeknal_dagster.components.steps.scope import Findings, StepContext, StepError
from seeknal_dagster.dialects.translate import translate_expression
from seeknal_dagster.engines.session import Dialect, Session
from seeknal_dagster.errors import did_you_mean
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import code_tokens

HIDDEN = "__step_"
"""Starts the name of every working column and temporary object."""

_KEEP_PLAN = "spark.sql.legacy.storeAnalyzedPlanForView"
# These match too much rather than too little: a false match costs only time.
_MAY_VARY = re.compile(
    r"rand|uuid|shuffle|uniform|encrypt|nextval|monotonic|partition_id|reflect|java_method"
    r"|current_|curdate|localtime|_timestamp\s*\(\s*\)|\b(now|today|age|ago|over|select)\b",
    re.IGNORECASE,
)
_READS_OTHER_ROWS = re.compile(r"\bover\b", re.IGNORECASE)


class OrderKey(NamedTuple):
    sql: str
    direction: str = "ASC NULLS FIRST"


def order_sql(keys: Iterable[OrderKey]) -> str:
    return ", ".join(map(" ".join, keys))


def working_name(purpose: str) -> str:
    """A name that needs no quotes, and that no user, step or other session has taken."""
    return f"{HIDDEN}{purpose}_{uuid4().hex[:12]}"


def may_vary(sql: str) -> bool:
    """Whether two evaluations of an expression over the same row could differ."""
    return _MAY_VARY.search(sql) is not None


def _reads_every_column(sql: str, dialect: Dialect) -> bool:
    code = " ".join(
        "x" if t.kind in ("string", "quoted") else t.text for t in code_tokens(sql, dialect)
    )
    return re.search(r"(?<!count )[(,.] \*|\bcolumns \(", code.lower()) is not None


def refuse_repeated(names: Iterable[str]) -> None:
    seen: set[str] = set()
    for name in names:
        if name.lower() in seen:
            raise StepError(f"Two columns would be named '{name}'. Rename or drop one of them.")
        seen.add(name.lower())


@dataclass(frozen=True)
class Table:
    """Neither engine promises to keep a subquery's order, so a sort's keys travel with the rows
    as working columns, and ORDER BY is written only where the rows leave.
    """

    rows: str
    """A query for the rows in any order, with the columns that `order` names."""
    context: StepContext
    findings: Findings
    order: tuple[OrderKey, ...] = ()
    stable: bool = False
    """Whether every run of the query gives the same rows, and cheaply."""

    @property
    def session(self) -> Session:
        return self.context.session

    @property
    def on_spark(self) -> bool:
        return self.session.dialect == "spark"

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        keys = {key.sql for key in self.order}
        return tuple(c for c in self.session.columns(self.rows) if c.name not in keys)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def query(self) -> str:
        """The rows as users know them: in order, and without working columns."""
        if not self.order:
            return self.rows
        listed = ", ".join(map(self.quote, self.names))
        return f"SELECT {listed} FROM {self.unordered} ORDER BY {order_sql(self.order)}"

    @property
    def source(self) -> str:
        """`query`, as it stands after FROM."""
        return f"(\n{self.query}\n)"

    @property
    def unordered(self) -> str:
        """`rows`, as it stands after FROM."""
        return f"(\n{self.rows}\n)"

    def quote(self, name: str) -> str:
        return self.session.identifier(name)

    def find(self, name: str) -> Column | None:
        return find_column(name, self.columns)

    def column(self, name: str, *, owner: str = "") -> Column:
        """The column of that name in any letter case, or an error with close matches."""
        return require_column(name, self.columns, owner)

    def chosen(self, names: Sequence[str]) -> list[Column]:
        """The named columns, or all of them when none is named."""
        return list(dict.fromkeys(map(self.column, names)) or self.columns)

    def ref(self, name: str) -> str:
        """A column, as SQL."""
        return self.quote(self.column(name).name)

    def expression(self, sql: str, dialect: Dialect | None = None) -> str:
        """A user's expression over these columns, as the engine's SQL."""
        sql = translate_expression(
            sql, dialect=dialect or self.context.dialect, session=self.session, columns=self.columns
        )
        return f"({sql}\n)"  # It may end in a comment.

    def type_of(self, sql: str) -> str:
        for column in self.columns:
            if sql == self.quote(column.name):
                return column.type
        return self.session.columns(f"SELECT {sql} FROM {self.source}")[0].type

    def input(self, node_id: str) -> Table:
        """Another of the node's inputs."""
        inputs = self.context.inputs
        if node_id not in inputs:
            raise StepError(f"Add '{node_id}' to the node's inputs.{did_you_mean(node_id, inputs)}")
        return replace(self.then(f"SELECT * FROM {inputs[node_id]}"), stable=True)

    def then(self, query: str) -> Table:
        """Other rows, about which nothing is known."""
        return Table(query, self.context, self.findings)

    def select(self, items: Iterable[str], source: str) -> Table:
        """A SELECT from a source that holds `unordered`, which keeps the order."""
        listed = ", ".join([*items, *(key.sql for key in self.order)])
        return replace(self, rows=f"SELECT {listed} FROM {source}")

    def project(self, columns: Mapping[str, str] | Iterable[tuple[str, str]]) -> Table:
        """Exactly these columns, each given by its name and the engine's SQL."""
        pairs = list(columns.items() if isinstance(columns, Mapping) else columns)
        if not pairs:
            raise StepError("No column would be left.")
        refuse_repeated(name for name, _ in pairs)
        self._note_written(name for name, sql in pairs if sql != self.quote(name))
        plain = set(map(self.quote, self.names))
        table = self._reading(" ".join(sql for _, sql in pairs if sql not in plain))
        return table.select(
            (f"{sql} AS {self.quote(name)}" for name, sql in pairs), table.unordered
        )

    def keep(self, names: Iterable[str]) -> Table:
        return self.project((name, self.quote(name)) for name in names)

    def assign(self, columns: Mapping[str, str]) -> Table:
        """Replace the columns that exist, where they stand, and add the others at the end."""
        return self.project(self.assigned(columns)) if columns else self

    def assigned(self, columns: Mapping[str, str]) -> list[tuple[str, str]]:
        """Each column that `assign` would give, with its SQL."""
        refuse_repeated(columns)
        self._note_written(columns)
        pairs = {name.lower(): (name, self.quote(name)) for name in self.names}
        pairs |= {name.lower(): (name, sql) for name, sql in columns.items()}
        return list(pairs.values())

    def moved(self, working: str, name: str) -> Table:
        """Make a working column the column `name`."""
        return self.project(pair for pair in self.assigned({name: working}) if pair[0] != working)

    def where(self, condition: str) -> Table:
        table = self._reading(condition)
        # Without an alias, Spark reads `WHERE (flag)` as an alias with a list of columns.
        return replace(
            table, rows=f"SELECT * FROM {table.unordered} AS {HIDDEN}rows WHERE {condition}"
        )

    def qualify(self, condition: str) -> Table:
        """`where`, for a condition that holds a window function."""
        kept = working_name("kept")
        return self.assign({kept: condition}).where(kept).keep(self.names)

    def sorted_by(self, keys: Sequence[OrderKey]) -> Table:
        """Rows that tie keep the order of an earlier sort."""
        order = [OrderKey(working_name("order"), key.direction) for key in keys]
        table = self.assign({new.sql: key.sql for new, key in zip(order, keys, strict=True)})
        return replace(table, order=(*order, *table.order))

    def without_order(self) -> Table:
        return replace(self, order=()).keep(self.names) if self.order else self

    def pinned(self) -> Table:
        """The same rows, computed only once if they might differ from one reading to the next."""
        return self if self.stable else self.stored()

    def stored(self, *, level: str = "MEMORY_AND_DISK", lazy: bool = False) -> Table:
        """The rows in a temporary table. The options are Spark's."""
        name, execute = working_name("stored"), self.session.execute
        if self.on_spark:
            # A view that is kept as text draws new random seeds when read, and misses its cache.
            execute(f"SET {_KEEP_PLAN} = true")
            try:
                options = f"OPTIONS ('storageLevel' '{level}')"
                execute(f"CACHE {'LAZY ' * lazy}TABLE {name} {options} AS {self.rows}")
            finally:
                execute(f"RESET {_KEEP_PLAN}")
        else:
            execute(f"CREATE TEMP TABLE {name} AS {self.rows}")
        return replace(self, rows=f"SELECT * FROM {name}", stable=True)

    def _note_written(self, names: Iterable[str]) -> None:
        if self.findings.written:
            self.findings.written[-1].update(name.lower() for name in names)

    def _reading(self, sql: str) -> Table:
        """This table, made fit to evaluate `sql` on."""
        if self.order and _reads_every_column(sql, self.session.dialect):
            return self.then(self.query)  # It would see the sort's keys.
        if self.order and _READS_OTHER_ROWS.search(sql):
            rows = f"SELECT * FROM {self.unordered} ORDER BY {order_sql(self.order)}"
            return replace(self, rows=rows, stable=False)
        return replace(self, stable=False) if may_vary(sql) else self
