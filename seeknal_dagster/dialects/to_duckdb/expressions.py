"""Operators and other syntax of an expression. A node that is not listed here is refused."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from sqlglot import exp

from seeknal_dagster.dialects.to_duckdb import function_calls
from seeknal_dagster.dialects.to_duckdb.function_calls import apply
from seeknal_dagster.dialects.to_duckdb.functions.arrays import lookup
from seeknal_dagster.dialects.to_duckdb.functions.numeric import bitwise
from seeknal_dagster.dialects.to_duckdb.literals import read_literal
from seeknal_dagster.dialects.to_duckdb.parser import expect, refusal, written
from seeknal_dagster.dialects.to_duckdb.scopes import Query, Scope, member
from seeknal_dagster.dialects.to_duckdb.semantics import logic
from seeknal_dagster.dialects.to_duckdb.semantics.arithmetic import calculate, negate
from seeknal_dagster.dialects.to_duckdb.semantics.casts import cast
from seeknal_dagster.dialects.to_duckdb.semantics.coercion import coerce, common_type
from seeknal_dagster.dialects.to_duckdb.semantics.values import (
    NULL,
    Value,
    atom,
    condition,
    listed,
    once,
    text,
)
from seeknal_dagster.engines.datatypes import BOOLEAN, parse_type
from seeknal_dagster.errors import BuildError

_ARITHMETIC: dict[object, str] = {
    exp.Add: "+",
    exp.Sub: "-",
    exp.Mul: "*",
    exp.Div: "/",
    exp.Mod: "%",
    exp.IntDiv: "div",
}
_COMPARISONS = {
    exp.EQ: "=",
    exp.NEQ: "<>",
    exp.LT: "<",
    exp.LTE: "<=",
    exp.GT: ">",
    exp.GTE: ">=",
    exp.NullSafeEQ: "IS NOT DISTINCT FROM",
    exp.NullSafeNEQ: "IS DISTINCT FROM",
}
_BITWISE = {exp.BitwiseAnd: "{} & {}", exp.BitwiseOr: "{} | {}", exp.BitwiseXor: "xor({}, {})"}
# Syntax that means a function of the table, with the parts that are its arguments.
_CALLS: dict[type[exp.Expr], tuple[str, ...]] = {
    exp.DPipe: ("concat", "this", "expression"),
    exp.RegexpLike: ("rlike", "this", "expression"),
    exp.BitwiseNot: ("bitwise_not", "this"),
    exp.Substring: ("substring", "this", "start", "length"),
    exp.StrPosition: ("locate", "substr", "this", "position"),
    exp.Overlay: ("overlay", "this", "expression", "from_", "for_"),
    exp.CurrentDate: ("current_date",),
    exp.CurrentTimestamp: ("current_timestamp",),
    exp.Localtimestamp: ("localtimestamp",),
}
_TRIMS = {"LEADING": "ltrim", "TRAILING": "rtrim"}


@dataclass(frozen=True)
class Expressions:
    """Call it to translate an expression."""

    scope: Scope
    subquery: Callable[[exp.Expr, Scope], Query]
    windows: Mapping[str, exp.Window] = field(default_factory=dict)
    lambda_depth: int = 0

    def within(self, scope: Scope) -> Expressions:
        return replace(self, scope=scope)

    def __call__(self, node: exp.Expr) -> Value:
        if literal := read_literal(node):
            return literal
        kind = type(node)
        if kind in _ARITHMETIC:
            return self._arithmetic(node)
        if kind in _COMPARISONS:
            return logic.compare(_COMPARISONS[kind], self(node.this), self(node.expression))
        if kind in _BITWISE:
            return bitwise(_BITWISE[kind], self(node.this), self(node.expression))
        if kind in _CALLS:
            name, *parts = _CALLS[kind]
            return apply(name, *(self(node.args[part]) for part in parts if node.args.get(part)))
        return self._predicate(node) or self._value(node)

    def _arithmetic(self, node: exp.Expr) -> Value:
        """In a loop, because `a + b + ...` nests as deep as it is long."""
        steps = []
        while type(node) in _ARITHMETIC:
            steps.append(node)
            node = node.this
        total = self(node)
        for step in reversed(steps):
            total = calculate(_ARITHMETIC[type(step)], total, self(step.expression))
        return total

    def _value(self, node: exp.Expr) -> Value:
        match node:
            case exp.Paren() | exp.Pos():
                return self(node.this)
            case exp.Column() if not node.is_star:
                return self.scope.resolve([part.name for part in node.parts])
            case exp.Identifier():
                return self.scope.resolve([node.name])
            case exp.Dot(expression=exp.Identifier()):
                return member(self(node.this), node.expression.name)
            case exp.Bracket(expressions=[index]):
                return self._subscript(self(node.this), self(index))
            case exp.Neg():
                return negate(self(node.this))
            case exp.Cast():
                expect(node, "this", "to", "safe")
                target = parse_type(written(node.to))
                return cast(self(node.this), target, lenient=isinstance(node, exp.TryCast))
            case exp.Case():
                return self._case(node)
            case exp.Trim():
                name = _TRIMS.get(node.text("position").upper(), "trim")
                return apply(name, *map(self, filter(None, [node.this, node.expression])))
            case exp.Extract():
                return apply("date_part", text(node.this.name), self(node.expression))
            case exp.Tuple():
                return function_calls.struct(self, node.expressions)
            case exp.Subquery():
                query = self.subquery(node, self.scope)
                if len(query.types) != 1:
                    raise BuildError("A subquery that is used as a value must have one column.")
                return Value(f"({query.sql})", query.types[0])
        return function_calls.translate_call(self, node)

    def _predicate(self, node: exp.Expr) -> Value | None:
        match node:
            case exp.And() | exp.Or():
                terms = list(node.flatten(unnest=False))
                return logic.connect(
                    node.key.upper(), list(map(self, terms)), list(map(_is_join_key, terms))
                )
            case exp.Not():
                return condition(f"NOT {coerce(self(node.this), BOOLEAN)}")
            case exp.Is(expression=exp.Null() | exp.Boolean()):
                value = self(node.this)
                value = (
                    coerce(value, BOOLEAN) if isinstance(node.expression, exp.Boolean) else value
                )
                return condition(
                    f"{value} IS {'NOT ' if node.args.get('negate') else ''}{self(node.expression)}"
                )
            case exp.Between():
                expect(node, "this", "low", "high")
                return once(_between, *(self(node.args[part]) for part in ("this", "low", "high")))
            case exp.In():
                expect(node, "this", "expressions", "query")
                if node.args.get("query"):
                    return self._in_query(node.this, self.subquery(node.args["query"], self.scope))
                return logic.is_in(self(node.this), list(map(self, node.expressions)))
            case exp.Exists():
                return condition(f"EXISTS ({self.subquery(node.this, self.scope).sql})")
            case exp.Like() | exp.ILike():
                return self._like(node)
            case exp.Escape(this=exp.Like() | exp.ILike()):
                return self._like(node.this, self(node.expression))
        return None

    def _subscript(self, collection: Value, key: Value) -> Value:
        if isinstance(key.constant, str) and collection.type.name != "map":
            return member(collection, key.constant)
        return once(lambda *operands: lookup(operands[0], operands[1], base=0), collection, key)

    def _case(self, node: exp.Case) -> Value:
        branches = node.args["ifs"]
        tests = [self(branch.this) for branch in branches]
        if node.this:
            subject = self(node.this)
            tests = [logic.compare("=", subject, test) for test in tests]
        otherwise = self(node.args["default"]) if node.args.get("default") else NULL
        return logic.choose(tests, [*(self(branch.args["true"]) for branch in branches), otherwise])

    def _like(self, node: exp.Expr, *escape: Value) -> Value:
        patterns, connector = [node.expression], "AND"
        match node.expression:
            case exp.Any(this=group) | exp.All(this=group):
                patterns = group.expressions or [group]
                connector = "OR" if isinstance(node.expression, exp.Any) else "AND"
            case exp.Anonymous(name=name) if name.lower() in ("any", "some"):
                patterns, connector = node.expression.expressions, "OR"
        subject, negation = self(node.this), "NOT " if node.args.get("negate") else ""
        tests = (f"{negation}{apply(node.key, subject, self(p), *escape)}" for p in patterns)
        return condition(f" {connector} ".join(tests))

    def _in_query(self, subject: exp.Expr, query: Query) -> Value:
        values = list(
            map(self, subject.expressions if isinstance(subject, exp.Tuple) else [subject])
        )
        if len(values) != len(query.types):
            raise refusal(subject.parent or subject)
        columns = [atom(f"_in{position}", type_) for position, type_ in enumerate(query.types)]
        types = [common_type([a.type, b.type]) for a, b in zip(values, columns, strict=True)]
        source = f"({query.sql}) AS _in({listed(columns)})"
        candidates = f"SELECT {listed(map(cast, columns, types, strict=True))} FROM {source}"
        return condition(f"({listed(map(cast, values, types, strict=True))}) IN ({candidates})")


def _between(value: Value, low: Value, high: Value) -> Value:
    return condition(f"{logic.compare('>=', value, low)} AND {logic.compare('<=', value, high)}")


def _is_join_key(node: exp.Expr) -> bool:
    """An equality between two tables stays bare, so that DuckDB can join by hashing."""
    select = node.find_ancestor(exp.Select)
    joins = node.find_ancestor(exp.Join, exp.Where) and select and select.args.get("joins")
    return (
        bool(joins)
        and isinstance(node, exp.EQ)
        and all(side.find(exp.Column) for side in (node.left, node.right))
    )
