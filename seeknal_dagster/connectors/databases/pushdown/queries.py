"""The query that one step compiles to, as the database's."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlglot import exp, parse_one
from sqlglot.errors import SqlglotError

from seeknal_dagster.connectors.databases.flavours import Flavour, UnavailableError
from seeknal_dagster.connectors.databases.pushdown.expressions import Expressions
from seeknal_dagster.connectors.databases.pushdown.operands import Value
from seeknal_dagster.connectors.databases.pushdown.verdicts import Verdict
from seeknal_dagster.engines.session import Session
from seeknal_dagster.errors import BuildError
from seeknal_dagster.results import Column

_CLAUSES = {"expressions", "from_", "where", "group", "having", "distinct", "order", "limit"}
_BEYOND = "it needs more than choosing, computing, grouping, sorting and limiting rows"


class Relation(NamedTuple):
    query: str
    """In the database's SQL. Its columns are `c0`, `c1` and so on, as long names may be cut."""
    columns: tuple[Column, ...]
    """As the engine knows them."""


@dataclass
class StepTranslator:
    session: Session
    flavour: Flavour
    input: Relation
    input_name: str
    """The table that stands for `input` in the step's query."""
    functions: dict[str, Verdict] = field(default_factory=dict)
    respellings: list[str] = field(default_factory=list)

    def whole(self, query: str) -> Relation:
        try:
            translated = self._select(_parsed(query)).query
        except RecursionError:
            raise UnavailableError("it is nested too deeply") from None
        return Relation(translated, self.session.columns(query))

    def narrowed(self, query: str) -> Relation | None:
        """For a filter that cannot be translated whole: the input, less some rows that it drops."""
        conditions = []
        with suppress(UnavailableError, RecursionError):
            where, translate = _parsed(query).args["where"].this, self._expressions(self.input)
            for part in _conjuncts(where):
                with suppress(UnavailableError):
                    conditions.append(translate.condition(part))
        kept = f"SELECT * FROM ({self.input.query}) AS t WHERE {' AND '.join(conditions)}"
        return Relation(kept, self.input.columns) if conditions else None

    def _expressions(self, source: Relation) -> Expressions:
        columns = {c.name: Value(f"t.c{at}", c.type) for at, c in enumerate(source.columns)}
        translate = Expressions(self.session, self.flavour, columns, self.functions)
        translate.respellings = self.respellings
        return translate

    def _select(self, select: exp.Expr) -> Relation:
        clauses = {key: part for key, part in select.args.items() if part}
        if not isinstance(select, exp.Select) or not {"from_"} <= clauses.keys() <= _CLAUSES:
            raise UnavailableError(_BEYOND)
        table = clauses["from_"].this
        is_input = isinstance(table, exp.Table) and table.name == self.input_name
        if is_input and len(clauses) == 2 and select.expressions == [exp.Star()]:
            return self.input
        try:
            source = self.input if is_input else self._select(table.this)
            return self._clauses(select, source, self._expressions(source))
        except UnavailableError:
            self._survey(select)
            raise

    def _survey(self, select: exp.Select) -> None:
        """Judge the functions that the translation did not reach."""
        where = select.args.get("where")
        parts = [item.unalias() for item in select.expressions]
        with suppress(BuildError):
            columns = self.session.columns(select.args["from_"].sql("duckdb"))
            parts += _conjuncts(where.this) if where else []
            self._expressions(Relation("", columns)).survey(parts)

    def _clauses(self, select: exp.Select, source: Relation, translate: Expressions) -> Relation:
        group, distinct = select.args.get("group"), select.args.get("distinct")
        if distinct and distinct.args.get("on"):
            raise UnavailableError("the database may keep another row of each key")
        if group and not all(isinstance(key, exp.Column) for key in group.iter_expressions()):
            raise UnavailableError(_BEYOND)
        items: list[tuple[str, Value]] = []
        for item in select.expressions:
            if item == exp.Star():
                items += [(name, translate.columns[name.lower()]) for name, _ in source.columns]
                continue
            value = translate(item.unalias())
            if group and isinstance(item, exp.Column):
                value = Value(translate.key(value), value.type)
            items.append((item.alias_or_name, value))
        values = [translate.key(value) if distinct else value.sql for _, value in items]
        listed = ", ".join(f"{value} AS c{at}" for at, value in enumerate(values))
        sql = f"SELECT {'DISTINCT ' * bool(distinct)}{listed}\nFROM ({source.query}) AS t"
        if where := select.args.get("where"):
            sql += f"\nWHERE {translate.condition(where.this)}"
        if group:
            keys = (translate.key(translate(key)) for key in group.expressions)
            sql += f"\nGROUP BY {', '.join(keys)}"
        if having := select.args.get("having"):
            if not all(c.find_ancestor(exp.AggFunc) for c in having.find_all(exp.Column)):
                raise UnavailableError("`having` mixes aggregates with output columns")
            sql += f"\nHAVING {translate.condition(having.this)}"
        if order := select.args.get("order"):
            sql += f"\nORDER BY {', '.join(_sort_key(key, translate) for key in order.expressions)}"
        if limit := select.args.get("limit"):
            sql += f"\nLIMIT {int(limit.expression.name)}"
        return Relation(sql, tuple(Column(name, value.type) for name, value in items))


def _parsed(query: str) -> exp.Expr:
    try:
        return parse_one(query, read="duckdb")
    except SqlglotError:
        raise UnavailableError("its SQL is particular to the engine") from None


def _conjuncts(condition: exp.Expr) -> list[exp.Expr]:
    condition = condition.unnest()
    return list(condition.flatten()) if isinstance(condition, exp.And) else [condition]


def _sort_key(key: exp.Ordered, translate: Expressions) -> str:
    direction = "DESC" if key.args.get("desc") else "ASC"
    nulls = ("FIRST", "DESC") if key.args.get("nulls_first") else ("LAST", "ASC")
    return translate.flavour.form(
        "order", translate.sortable(translate(key.this)), direction, *nulls
    )
