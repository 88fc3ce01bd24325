"""The FROM clause: tables, subqueries, joins and lateral views."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from sqlglot import exp

from seeknal_dagster.dialects.to_duckdb.function_calls import apply, generate
from seeknal_dagster.dialects.to_duckdb.functions.generators import or_one_null
from seeknal_dagster.dialects.to_duckdb.parser import expect, refusal
from seeknal_dagster.dialects.to_duckdb.pivots import SOURCE, as_select
from seeknal_dagster.dialects.to_duckdb.scopes import Field, Query, Scope, stored_fields
from seeknal_dagster.dialects.to_duckdb.semantics.coercion import coerce
from seeknal_dagster.dialects.to_duckdb.semantics.logic import compare
from seeknal_dagster.dialects.to_duckdb.semantics.values import Value, atom, listed
from seeknal_dagster.engines.datatypes import BIGINT, BOOLEAN
from seeknal_dagster.errors import BuildError
from seeknal_dagster.sqltext import quote_identifier

if TYPE_CHECKING:
    from seeknal_dagster.dialects.to_duckdb.queries import Queries


class Relation(NamedTuple):
    sql: str
    fields: Sequence[Field]


def subquery_names(names: Sequence[str]) -> list[str]:
    """Quoted names for a subquery's columns, of which Spark lets several be the same."""
    folded = [name.lower() for name in names]
    return [
        quote_identifier(name if name and folded.count(name.lower()) == 1 else f"{name}#{position}")
        for position, name in enumerate(names)
    ]


def unnested(columns: dict[str, Value], names: Sequence[str]) -> list[tuple[str, Value]]:
    values = [Value(f"unnest({array})", array.type.element) for array in columns.values()]
    return list(zip(_renamed([*columns], names), values, strict=True))


def _renamed(own: Sequence[str], given: Sequence[str]) -> Sequence[str]:
    if given and len(given) != len(own):
        raise BuildError(f"{len(given)} names ({listed(given)}) are given to {len(own)} columns.")
    return given or own


@dataclass(frozen=True)
class Relations:
    queries: Queries
    outer: Scope

    def of_select(self, node: exp.Expr) -> Relation:
        if not node.args.get("from_"):
            relation = Relation("(SELECT 1)", ())
        else:
            relation = self._source(node.args["from_"].this, ())
        # A lateral view may come before or after a join, and the tree does not say which.
        pending = list(node.args.get("laterals") or [])
        for join in node.args.get("joins") or []:
            while pending and _position(pending[0]) < _position(join):
                relation = self._lateral_view(relation, pending.pop(0))
            relation = self._join(relation, join)
        for view in pending:
            relation = self._lateral_view(relation, view)
        return relation

    def derived(self, query: Query, node: exp.Expr | None = None) -> Relation:
        """A query in the place of a table, under the alias of `node`."""
        alias, columns = self.queries.new_alias(), subquery_names(query.names)
        values = [
            atom(f"{alias}.{c}", type_) for c, type_ in zip(columns, query.types, strict=True)
        ]
        fields = list(map(Field, query.names, values, strict=True))
        relation = Relation(f"({query.sql}) AS {alias}({listed(columns)})", fields)
        return _aliased(relation, node) if node else relation

    def _source(self, node: exp.Expr, beside: Sequence[Field]) -> Relation:
        """`beside` holds the columns to its left, which a lateral source may read."""
        relation = self._unjoined(node, Scope(beside, self.outer))
        for pivot in node.args.get("pivots") or []:
            selected = listed(f"{field.value}" for field in relation.fields)
            names = [field.name for field in relation.fields]
            source = Query(
                f"SELECT {selected} FROM {relation.sql}",
                names,
                [f.value.type for f in relation.fields],
            )
            queries = replace(self.queries, named={**self.queries.named, SOURCE: source})
            relation = self.derived(queries(as_select(pivot, names), self.outer), pivot)
        for join in node.args.get("joins") or []:
            relation = self._join(relation, join)
        return relation

    def _unjoined(self, node: exp.Expr, lateral: Scope) -> Relation:
        match node:
            case exp.Table(this=exp.Identifier()):
                expect(node, "this", "db", "catalog", "alias", "joins", "pivots")
                return self._table(node)
            case exp.Table(this=exp.Anonymous()) if node.this.name.lower() == "range":
                bounds = (
                    coerce(self.queries.expressions(self.outer)(b), BIGINT)
                    for b in node.this.expressions
                )
                return self.derived(Query(f"FROM range({listed(bounds)})", ["id"], [BIGINT]), node)
            case exp.Table(this=exp.Anonymous()) | exp.Lateral(this=exp.Anonymous()):
                return self._generated(node, lateral)
            case exp.Lateral(this=exp.Subquery()):
                sql, fields = self.derived(
                    self.queries(node.this.this, lateral), node if node.alias else node.this
                )
                return Relation(f"LATERAL {sql}", fields)
            case exp.Subquery(this=exp.Table()):
                expect(node, "this", "alias")
                sql, fields = self._source(node.this, ())
                return _aliased(
                    Relation(f"({sql})" if node.this.args.get("joins") else sql, fields), node
                )
            case exp.Subquery():
                expect(node, "this", "alias", "joins", "pivots")
                return self.derived(self.queries(node.this, self.outer), node)
            case exp.Values():
                return self.derived(self.queries.values(node, self.outer), node)
        raise refusal(node)

    def _table(self, node: exp.Table) -> Relation:
        path = tuple(part.name for part in node.parts)
        if len(path) == 1 and (named := self.queries.named.get(path[0].lower())):
            sql, fields = self.derived(named)
        else:
            name, alias = ".".join(map(quote_identifier, path)), self.queries.new_alias()
            columns = self.queries.session.columns(f"SELECT * FROM {name}")
            sql, fields = f"{name} AS {alias}", stored_fields(columns, alias)
        return _aliased(Relation(sql, [replace(field, qualifier=path) for field in fields]), node)

    def _generated(self, node: exp.Expr, scope: Scope) -> Relation:
        columns = generate(self.queries.expressions(scope), node.this)
        values = [
            v for _, v in unnested(or_one_null(columns) if node.args.get("outer") else columns, ())
        ]
        query = Query(f"SELECT {listed(values)}", [*columns], [value.type for value in values])
        sql, fields = self.derived(query, node)
        return Relation(f"LATERAL {sql}" if scope.fields else sql, fields)

    def _lateral_view(self, left: Relation, node: exp.Expr) -> Relation:
        right = self._generated(node, Scope(left.fields, self.outer))
        return Relation(f"{left.sql} CROSS JOIN {right.sql}", [*left.fields, *right.fields])

    def _join(self, left: Relation, node: exp.Join) -> Relation:
        expect(node, "this", "on", "using", "side", "kind", "method")
        if node.method not in ("", "NATURAL"):
            raise refusal(node)
        right = self._source(node.this, left.fields)
        keeps_left_only = node.kind in ("SEMI", "ANTI")
        fields = [*left.fields, *right.fields]
        keys = [key.name for key in node.args.get("using") or []]
        if node.method:
            shared = {name.lower() for name, _ in Scope(right.fields).star(())}
            keys = [name for name, _ in Scope(left.fields).star(()) if name.lower() in shared]
        if keys:
            test, fields = _using(keys, left, right, node.side)
        else:
            translate = self.queries.expressions(Scope(fields, self.outer))
            test = coerce(translate(node.args.get("on") or exp.true()), BOOLEAN).sql
        if keeps_left_only:
            fields = [*fields[: len(keys)], *fields[len(keys) :][: len(left.fields)]]
        kind = node.kind if keeps_left_only else node.side or "INNER"
        return Relation(f"{left.sql}\n{kind} JOIN {right.sql} ON {test}", fields)


def _using(
    keys: Sequence[str], left: Relation, right: Relation, side: str
) -> tuple[str, list[Field]]:
    """The condition, and the columns with the keys first."""
    tests, merged = [], []
    for key in keys:
        ours, theirs = (Scope(relation.fields).resolve([key]) for relation in (left, right))
        tests.append(compare("=", ours, theirs).sql)
        kept = (
            apply("coalesce", ours, theirs)
            if side == "FULL"
            else theirs
            if side == "RIGHT"
            else ours
        )
        merged.append(
            Field(next(f.name for f in left.fields if f.name.lower() == key.lower()), kept)
        )
    folded = [key.lower() for key in keys]
    rest = [
        replace(field, needs_qualifier=True) if field.name.lower() in folded else field
        for field in (*left.fields, *right.fields)
    ]
    return " AND ".join(tests), merged + rest


def _aliased(relation: Relation, node: exp.Expr) -> Relation:
    if not node.args.get("alias"):
        return relation
    fields = [field for field in relation.fields if not field.needs_qualifier]
    names = _renamed([field.name for field in fields], node.alias_column_names)
    return Relation(
        relation.sql,
        [
            Field(name, field.source, (node.alias,))
            for name, field in zip(names, fields, strict=True)
        ],
    )


def _position(node: exp.Expr) -> int:
    return min((part.meta["start"] for part in node.walk() if "start" in part.meta), default=0)
