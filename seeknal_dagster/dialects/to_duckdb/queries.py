"""Whole queries: SELECT, VALUES, set operations and WITH."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from sqlglot import exp

from seeknal_dagster.dialects.to_duckdb import function_calls
from seeknal_dagster.dialects.to_duckdb.expressions import Expressions
from seeknal_dagster.dialects.to_duckdb.names import column_name
from seeknal_dagster.dialects.to_duckdb.parser import expect, refusal
from seeknal_dagster.dialects.to_duckdb.relations import Relations, subquery_names, unnested
from seeknal_dagster.dialects.to_duckdb.scopes import Field, Query, Scope
from seeknal_dagster.dialects.to_duckdb.semantics.casts import cast
from seeknal_dagster.dialects.to_duckdb.semantics.coercion import coerce, common_type, unify
from seeknal_dagster.dialects.to_duckdb.semantics.logic import sort_key
from seeknal_dagster.dialects.to_duckdb.semantics.values import Value, listed
from seeknal_dagster.engines.datatypes import BOOLEAN, DataType
from seeknal_dagster.engines.session import Session
from seeknal_dagster.errors import BuildError
from seeknal_dagster.sqltext import quote_identifier

Outputs = list[tuple[str, Value]]

# Hints and DISTRIBUTE BY say how to compute, and change no row.
_MODIFIERS = ("with_", "order", "sort", "cluster", "distribute", "limit", "offset", "hint")
_SELECT = (
    "expressions",
    "distinct",
    "from_",
    "joins",
    "laterals",
    "where",
    "group",
    "having",
    "windows",
)


@dataclass(frozen=True)
class Queries:
    """Call it to translate a query. `outer` holds what a correlated subquery may read."""

    session: Session
    named: Mapping[str, Query] = field(default_factory=dict)
    _serials: Iterator[int] = field(default_factory=count)

    def new_alias(self) -> str:
        return f"_t{next(self._serials)}"

    def expressions(self, scope: Scope) -> Expressions:
        return Expressions(scope, self)

    def __call__(self, node: exp.Expr, outer: Scope) -> Query:
        queries, definitions = self, []
        clause = node.args.get("with_")
        for table in clause.expressions if clause else []:
            queries, definition = queries._define(
                table, outer, bool(clause and clause.args.get("recursive"))
            )
            definitions.append(definition)
        query = queries._body(node, outer)
        if definitions:
            query = query._replace(sql=f"WITH RECURSIVE {listed(definitions)}\n{query.sql}")
        return query

    def _define(self, table: exp.Expr, outer: Scope, may_recur: bool) -> tuple[Queries, str]:
        name, body = quote_identifier(f"{table.alias}{self.new_alias()}"), table.this
        recurs = may_recur and any(
            t.name.lower() == table.alias.lower() for t in body.find_all(exp.Table)
        )
        if recurs and not (isinstance(body, exp.Union) and not body.args.get("distinct")):
            raise refusal(table)
        query = self(body.this if recurs else body, outer)
        reference = Query(f"FROM {name}", table.alias_column_names or query.names, query.types)
        queries = replace(self, named={**self.named, table.alias.lower(): reference})
        sql = (
            f"({query.sql}) UNION ALL ({queries(body.expression, outer).sql})"
            if recurs
            else query.sql
        )
        return queries, f"{name}({listed(subquery_names(reference.names))}) AS (\n{sql}\n)"

    def _body(self, node: exp.Expr, outer: Scope) -> Query:
        match node:
            case exp.Select():
                expect(node, *_SELECT, *_MODIFIERS)
                return self._select(node, outer)
            case exp.Subquery():
                expect(node, "this", *_MODIFIERS)
                query = self(node.this, outer)
            case exp.SetOperation():
                expect(node, "this", "expression", "distinct", *_MODIFIERS)
                query = self._set_operation(node, outer)
            case exp.Values():
                query = self.values(node, outer)
            case _:
                raise refusal(node)
        if not any(node.args.get(part) for part in _MODIFIERS):
            return query
        relation = Relations(self, outer).derived(query)
        scope = Scope(relation.fields, outer)
        return _assemble(
            scope.star(()),
            [f"FROM {relation.sql}", *_ending(node, self.expressions(scope), scope.star(()))],
        )

    def values(self, node: exp.Values, outer: Scope) -> Query:
        rows = [
            [self.expressions(outer)(cell.unalias()) for cell in row.expressions]
            for row in node.expressions
        ]
        _require_one_width(rows, "The rows of VALUES")
        columns = [unify(*column) for column in zip(*rows, strict=True)]
        sql = listed(f"({listed(row)})" for row in zip(*columns, strict=True))
        names = [
            cell.alias or f"col{n}" for n, cell in enumerate(node.expressions[0].expressions, 1)
        ]
        sql = f"SELECT * FROM (VALUES {sql}) AS _values({listed(subquery_names(names))})"
        return Query(sql, names, [column[0].type for column in columns])

    def _set_operation(self, node: exp.Expr, outer: Scope) -> Query:
        sides = [self(side, outer) for side in (node.this, node.expression)]
        _require_one_width([side.types for side in sides], f"The two sides of {node.key.upper()}")
        types = list(map(common_type, zip(*(side.types for side in sides), strict=True)))
        operator = node.key.upper() + ("" if node.args.get("distinct") else " ALL")
        sql = f"\n{operator}\n".join(
            f"({self._with_types(side, types, outer).sql})" for side in sides
        )
        return Query(sql, sides[0].names, types)

    def _with_types(self, query: Query, types: Sequence[DataType], outer: Scope) -> Query:
        if list(query.types) == types:
            return query
        sql, fields = Relations(self, outer).derived(query)
        outputs = [(f.name, cast(f.value, type_)) for f, type_ in zip(fields, types, strict=True)]
        return _assemble(outputs, [f"FROM {sql}"])

    def _select(self, node: exp.Select, outer: Scope) -> Query:
        relation = Relations(self, outer).of_select(node)
        windows = {window.name.lower(): window for window in node.args.get("windows") or []}
        translate = Expressions(Scope(relation.fields, outer), self, windows)
        outputs: Outputs = []
        for item in node.expressions:
            outputs += _outputs(_with_aliases_last(translate, outputs), item)
        clauses = [f"FROM {relation.sql}"]
        if where := node.args.get("where"):
            clauses.append(f"WHERE {coerce(translate(where.this), BOOLEAN)}")
        tests = []
        if group := node.args.get("group"):
            keys = _grouping(group, _with_aliases_last(translate, outputs), outputs)
            clauses.append(f"GROUP BY {keys}")
            if group.find(exp.Rollup, exp.Cube, exp.GroupingSets):
                # Spark gives no grand total of no rows.
                tests.append("count(*) > 0")
        if having := node.args.get("having"):
            grouped = {column_name(key).lower() for key in function_calls.grouping_keys(node)}
            aliases = [Field(*output) for output in outputs if output[0].lower() not in grouped]
            scope = Scope(aliases, _with_aliases_last(translate, outputs).scope, holds_aliases=True)
            tests.append(coerce(translate.within(scope)(having.this), BOOLEAN).sql)
        if tests:
            clauses.append(f"HAVING {' AND '.join(tests)}")
        if distinct := node.args.get("distinct"):
            expect(distinct)
        return _assemble(outputs, [*clauses, *_ending(node, translate, outputs)], bool(distinct))


def _require_one_width(rows: Sequence[Sequence[object]], subject: str) -> None:
    if len({len(row) for row in rows}) > 1:
        raise BuildError(f"{subject} have different numbers of columns.")


def _assemble(outputs: Outputs, clauses: Sequence[str], distinct: bool = False) -> Query:
    selected = listed(f"{value} AS {quote_identifier(name or ' ')}" for name, value in outputs)
    sql = "\n".join([f"SELECT {'DISTINCT ' if distinct else ''}{selected}", *clauses])
    return Query(sql, [name for name, _ in outputs], [value.type for _, value in outputs])


def _with_aliases_last(translate: Expressions, outputs: Outputs) -> Expressions:
    """Where no table has the name, it may be an alias. One of a random value is not repeatable."""
    aliases = [
        Field(name, value)
        for name, value in outputs
        if "random()" not in value.sql and "uuid()" not in value.sql
    ]
    return translate.within(Scope(translate.scope.fields, Scope(aliases, translate.scope.outer)))


def _outputs(translate: Expressions, item: exp.Expr) -> Outputs:
    if function_calls.is_star(item):
        return function_calls.expand_star(translate, item)
    node = item.this if isinstance(item, exp.Alias | exp.Aliases) else item
    if function_calls.is_generator(node):
        names = (
            [name.name for name in item.aliases] if isinstance(item, exp.Aliases) else [item.alias]
        )
        return unnested(function_calls.generate(translate, node), list(filter(None, names)))
    return [(column_name(item), translate(node))]


def _key(node: exp.Expr, translate: Expressions, outputs: Outputs) -> Value:
    """In GROUP BY and ORDER BY, a whole number is a position among the outputs."""
    if not (isinstance(node, exp.Literal) and node.is_int):
        return translate(node)
    if not 1 <= int(node.name) <= len(outputs):
        raise BuildError(f"Position {node.name} is not among the {len(outputs)} selected columns.")
    return outputs[int(node.name) - 1][1]


def _placed(value: Value, outputs: Outputs) -> str:
    """A selected value by its position, because DuckDB reads a bare number as one anyway."""
    values = [output for _, output in outputs]
    return str(values.index(value) + 1) if value in values else value.sql


def _grouping(group: exp.Expr, translate: Expressions, outputs: Outputs) -> str:
    def element(node: exp.Expr) -> str:
        keyword: dict[object, str] = {
            exp.Rollup: "ROLLUP ",
            exp.Cube: "CUBE ",
            exp.GroupingSets: "GROUPING SETS ",
            exp.Tuple: "",
        }
        if type(node) in keyword:
            return f"{keyword[type(node)]}({listed(map(element, node.expressions))})"
        return _placed(_key(node, translate, outputs), outputs)

    expect(group, "expressions", "all", "rollup", "cube", "grouping_sets")
    if group.args.get("all"):
        return "ALL"
    keys = listed(map(element, group.expressions))
    for keyword in ("rollup", "cube"):
        if group.args.get(keyword):
            return f"{keyword.upper()} ({keys})"
    # In `GROUP BY a, b GROUPING SETS (...)`, only the sets count.
    return listed(map(element, group.args.get("grouping_sets") or [])) or keys


def _ending(node: exp.Expr, translate: Expressions, outputs: Outputs) -> list[str]:
    """ORDER BY, LIMIT and OFFSET. With one partition, SORT BY and CLUSTER BY order all rows."""
    clauses = []
    if order := node.args.get("order") or node.args.get("sort") or node.args.get("cluster"):
        aliases = Scope([Field(*output) for output in outputs], translate.scope, holds_aliases=True)
        keys = []
        for key in order.expressions:
            key = key if isinstance(key, exp.Ordered) else exp.Ordered(this=key, nulls_first=True)
            is_all = isinstance(key.this, exp.Var) and key.this.name.upper() == "ALL"
            values = (
                [v for _, v in outputs]
                if is_all
                else [_key(key.this, translate.within(aliases), outputs)]
            )
            keys += [
                f"{_placed(sort_key(v), outputs)} {function_calls.direction(key)}" for v in values
            ]
        clauses.append(f"ORDER BY {listed(keys)}")
    for keyword in ("limit", "offset"):
        if clause := node.args.get(keyword):
            expect(clause, "expression")
            if clause.expression.name.upper() != "ALL":
                clauses.append(f"{keyword.upper()} {translate(clause.expression)}")
    return clauses
