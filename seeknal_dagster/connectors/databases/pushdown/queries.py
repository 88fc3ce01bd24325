"""The query that one step compiles to, as the database's."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from seeknal_dagster.connectors.databases.flavours import Flavour, UnavailableError
from seeknal_dagster.connectors.databases.pushdown.expressions import AGGREGATES, Expressions
from seeknal_dagster.connectors.databases.pushdown.operands import Value
from seeknal_dagster.connectors.databases.pushdown.syntax import (
    Expression,
    Tree,
    expression,
    parse,
    unparse,
)
from seeknal_dagster.connectors.databases.pushdown.verdicts import Verdict
from seeknal_dagster.engines.session import Session
from seeknal_dagster.errors import BuildError
from seeknal_dagster.results import Column

_STAR = {"class": "STAR", "type": "STAR"}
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
            translated = self._select(parse(self.session, query)).query
        except RecursionError:
            raise UnavailableError("it is nested too deeply") from None
        return Relation(translated, self.session.columns(query))

    def narrowed(self, query: str) -> Relation | None:
        """For a filter that cannot be translated whole: the input, less some rows that it drops."""
        conditions = []
        with suppress(UnavailableError, RecursionError):
            translate = self._expressions(self.input)
            for part in _conjuncts(parse(self.session, query)):
                with suppress(UnavailableError):
                    conditions.append(translate.condition(part))
        kept = f"SELECT * FROM ({self.input.query}) AS t WHERE {' AND '.join(conditions)}"
        return Relation(kept, self.input.columns) if conditions else None

    def _expressions(self, source: Relation) -> Expressions:
        columns = {c.name: Value(f"t.c{at}", c.type) for at, c in enumerate(source.columns)}
        translate = Expressions(self.session, self.flavour, columns, self.functions)
        translate.respellings = self.respellings
        return translate

    def _select(self, select: Tree) -> Relation:
        if not _is_simple(select):
            raise UnavailableError(_BEYOND)
        table = select["from_table"]
        is_input = table.get("table_name") == self.input_name
        if is_input and _keeps_all(select):
            return self.input
        if not (is_input or table["type"] == "SUBQUERY"):
            raise UnavailableError(_BEYOND)
        try:
            source = self.input if is_input else self._select(table["subquery"]["node"])
            return self._clauses(select, source, self._expressions(source))
        except UnavailableError:
            self._survey(select)
            raise

    def _survey(self, select: Tree) -> None:
        """Judge the functions that the translation did not reach."""
        parts = [*map(expression, select["select_list"]), *_conjuncts(select)]
        with suppress(BuildError):
            columns = self.session.columns(unparse(self.session, [_STAR], select["from_table"]))
            self._expressions(Relation("", columns)).survey(parts)

    def _clauses(self, select: Tree, source: Relation, translate: Expressions) -> Relation:
        modifiers = {modifier["type"]: modifier for modifier in select["modifiers"]}
        distinct = modifiers.get("DISTINCT_MODIFIER")
        if distinct and distinct["distinct_on_targets"]:
            raise UnavailableError("the database may keep another row of each key")
        group = list(map(expression, select["group_expressions"]))
        if not all(key.column for key in group):
            raise UnavailableError(_BEYOND)
        items: list[tuple[str, Value]] = []
        for item in map(expression, select["select_list"]):
            if item.name == "star" and item.is_plain:
                items += [(name, translate.columns[name.lower()]) for name, _ in source.columns]
                continue
            value = translate(item)
            if group and item.column:
                value = Value(translate.key(value), value.type)
            items.append((item.alias, value))
        values = [translate.key(value) if distinct else value.sql for _, value in items]
        listed = ", ".join(f"{value} AS c{at}" for at, value in enumerate(values))
        sql = f"SELECT {'DISTINCT ' * bool(distinct)}{listed}\nFROM ({source.query}) AS t"
        if where := select["where_clause"]:
            sql += f"\nWHERE {translate.condition(expression(where))}"
        if group:
            sql += f"\nGROUP BY {', '.join(translate.key(translate(key)) for key in group)}"
        if select["having"]:
            if _has_bare_column(having := expression(select["having"])):
                raise UnavailableError("`having` mixes aggregates with output columns")
            sql += f"\nHAVING {translate.condition(having)}"
        if order := modifiers.get("ORDER_MODIFIER"):
            sql += f"\nORDER BY {', '.join(_sort_key(key, translate) for key in order['orders'])}"
        if limit := modifiers.get("LIMIT_MODIFIER"):
            sql += f"\nLIMIT {_row_count(limit)}"
        return Relation(sql, tuple(Column(name, value.type) for name, value in items))


def _is_simple(select: Tree) -> bool:
    """Whether it has only the clauses that are translated."""
    if select["type"] != "SELECT_NODE":
        return False
    table = select["from_table"]
    others = [select["cte_map"]["map"], select["qualify"], select["sample"], table["sample"]]
    others += [table.get("column_name_alias"), select["group_sets"][1:]]
    return not any(others) and select["aggregate_handling"] == "STANDARD_HANDLING"


def _keeps_all(select: Tree) -> bool:
    first, *others = map(expression, select["select_list"])
    clauses = (select[key] for key in ("modifiers", "where_clause", "group_sets", "having"))
    return first.name == "star" and first.is_plain and not others and not any(clauses)


def _conjuncts(select: Tree) -> tuple[Expression, ...]:
    if not select.get("where_clause"):
        return ()
    condition = expression(select["where_clause"])
    return condition.operands if condition.name == "and" else (condition,)


def _has_bare_column(node: Expression) -> bool:
    if node.name in AGGREGATES:
        return False
    return node.column is not None or any(map(_has_bare_column, node.operands))


def _sort_key(key: Tree, translate: Expressions) -> str:
    direction = "DESC" if key["type"] == "DESCENDING" else "ASC"
    nulls = ("FIRST", "DESC") if key["null_order"] == "NULLS FIRST" else ("LAST", "ASC")
    value = translate.sortable(translate(expression(key["expression"])))
    return translate.flavour.form("order", value, direction, *nulls)


def _row_count(limit: Tree) -> int:
    count = limit["limit"] and expression(limit["limit"]).literal("INTEGER")
    if not count or limit["offset"] or limit["limit_type"] != "ROW_COUNT":
        raise UnavailableError(_BEYOND)
    return int(count)
