"""The operators and functions that a database can compute. Whatever is not here stays behind."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

from sqlglot import exp

from seeknal_dagster.connectors.databases.flavours import Flavour, UnavailableError, family_of
from seeknal_dagster.connectors.databases.pushdown.operands import (
    Operands,
    Value,
    is_constant,
    scale_of,
)
from seeknal_dagster.connectors.databases.pushdown.verdicts import Verdict, note
from seeknal_dagster.engines.session import Session
from seeknal_dagster.sqltext import quote_string

_SYMBOLS: dict[type[exp.Expr], str] = {
    **{exp.EQ: "=", exp.NEQ: "<>", exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="},
    **{exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/", exp.IntDiv: "//", exp.Mod: "%"},
    **{exp.NullSafeEQ: "is not distinct from", exp.NullSafeNEQ: "is distinct from"},
    **{exp.DPipe: "||", exp.Neg: "-", exp.IsNan: "isnan", exp.RegexpLike: "regexp_matches"},
}
_UNDERSTOOD_PARTS = {
    *("this", "expression", "expressions", "low", "high", "to", "ifs", "default", "true", "false"),
    *("negate", "big_int", "typed", "safe", "binary"),
}
_KNOWN_TO_DIFFER: dict[type[exp.Expr], str] = {
    **dict.fromkeys(
        (exp.Lower, exp.Upper, exp.ILike), "letter case depends on the server's locale"
    ),
    exp.Avg: "the database keeps another number of digits",
    exp.Round: "halves and doubles are rounded in another way",
    exp.Trim: "the engine also trims spaces outside ASCII",
    exp.RegexpLike: "regular expressions have another syntax there",
}
_LARGEST_SCALE = 30  # MySQL rounds beyond it.


class Expressions(Operands):
    def __init__(
        self,
        session: Session,
        flavour: Flavour,
        columns: Mapping[str, Value],
        verdicts: dict[str, Verdict],
    ) -> None:
        super().__init__(session, flavour, columns)
        self._verdicts = verdicts
        self._blamed: UnavailableError | None = None

    def __call__(self, node: exp.Expr) -> Value:
        node = node.unnest() if isinstance(node, exp.Paren) else node
        if isinstance(node, exp.Column):
            if node.table or node.name.lower() not in self.columns:
                raise UnavailableError(f"{node.sql('duckdb')} is not a plain column")
            return self.columns[node.name.lower()]
        if is_constant(node):
            return self.constant(node, self.type_of(node))
        outer, self.respellings = self.respellings, []
        try:
            sql = self._translate(node)
            value = Value(sql, self.type_of(node))
            note(self._verdicts, _name_of(node), Verdict.of(_name_of(node), self.respellings))
            return value
        except UnavailableError as error:
            if error is not self._blamed:
                note(self._verdicts, _name_of(node), Verdict("unavailable", str(error)))
                self.survey(node.iter_expressions())
                self._blamed = UnavailableError(f"{_name_of(node)}: {error}")
            raise self._blamed from None
        finally:
            self.respellings = outer

    def survey(self, nodes: Iterable[exp.Expr]) -> None:
        """Note the verdicts on functions that stay behind with the rest of their step."""
        for node in nodes:
            if isinstance(node, exp.Func | exp.Binary | exp.Paren) and not isinstance(node, exp.If):
                with suppress(UnavailableError):
                    self(node)

    def _translate(self, node: exp.Expr) -> str:
        parts = {key for key, part in node.args.items() if part}
        if type(node) not in _RULES or not parts <= _UNDERSTOOD_PARTS:
            unknown = f"{self.flavour.name} has no form of it that is known to give the same result"
            raise UnavailableError(_KNOWN_TO_DIFFER.get(type(node), unknown))
        # The two parsers disagree about `a = b IS NULL`.
        is_chained = any(isinstance(p, exp.Predicate | exp.Not) for p in node.iter_expressions())
        if isinstance(node, exp.Predicate) and is_chained:
            raise UnavailableError("its operand is a comparison without brackets")
        sql = _RULES[type(node)](self, node)
        return f"(NOT {sql})" if node.args.get("negate") else sql

    def condition(self, node: exp.Expr) -> str:
        return self.of_family(node, "boolean").sql

    def _connective(self, node: exp.Connector) -> str:
        return "(" + f" {node.key.upper()} ".join(map(self.condition, node.flatten())) + ")"

    def _comparison(self, node: exp.Expr) -> str:
        if isinstance(node, exp.In):
            others, shape = node.expressions, "({} IN (" + ", ".join(["{}"] * len(node.expressions))
            shape += "))"
        elif isinstance(node, exp.Between):
            others, shape = [node.args["low"], node.args["high"]], "({} BETWEEN {} AND {})"
        else:
            others, shape = [node.expression], f"({{}} {_SYMBOLS[type(node)]} {{}})"
        values = self.alike([node.this, *others])
        exact = shape.format(*map(self.comparable, values))
        is_lookup = isinstance(node, exp.EQ | exp.In) and all(map(is_constant, others))
        if is_lookup and isinstance(node.this, exp.Column) and values[0].family == "text":
            with suppress(UnavailableError):  # An index serves only the column's own collation.
                usual = shape.format(*(value.sql for value in values))
                return self.flavour.form("indexed match", usual, exact)
        return exact

    def _null_safe(self, node: exp.Binary) -> str:
        same = self.form("same", *map(self.comparable, self.alike([node.this, node.expression])))
        return same if isinstance(node, exp.NullSafeEQ) else f"(NOT {same})"

    def _is(self, node: exp.Is) -> str:
        if isinstance(node.expression, exp.Null):
            return f"({self(node.this).sql} IS NULL)"
        if not isinstance(node.expression, exp.Boolean):
            raise UnavailableError("only NULL, TRUE and FALSE may follow IS")
        return f"({self.condition(node.this)} IS {node.expression.sql()})"

    def _like(self, node: exp.Like) -> str:
        if not node.expression.is_string:
            raise UnavailableError("its pattern is not a literal")
        escaped = quote_string(node.expression.name.replace("!", "!!"))
        pattern = self.flavour.constant(self.session, escaped, "VARCHAR")
        return self.form("like", self.of_family(node.this, "text").sql, pattern)

    def _arithmetic(self, node: exp.Expr) -> str:
        """In the database's exact numbers, since its integers may overflow sooner."""
        operands = [self.of_family(p, "integer", "decimal") for p in node.iter_expressions()]
        scales, result = [scale_of(value.type) for value in operands], self.type_of(node)
        scale = sum(scales) if isinstance(node, exp.Mul) else max(scales)
        is_exact = family_of(result) in ("integer", "decimal") and scale_of(result) == scale
        if not is_exact or scale > _LARGEST_SCALE:
            raise UnavailableError("its result may be rounded")
        first = self.form("exact number", operands[0].sql, scales[0])
        if isinstance(node, exp.Neg | exp.Abs):
            return f"{'abs' if isinstance(node, exp.Abs) else '-'}({first})"
        return f"({first} {_SYMBOLS[type(node)]} {operands[1].sql})"

    def _division(self, node: exp.Binary) -> str:
        dividend, divisor = self.of_family(node.this, "integer"), node.expression
        if not (
            isinstance(divisor, exp.Literal) and divisor.is_int and 0 < int(divisor.name) < 2**53
        ):
            raise UnavailableError("only a positive whole divisor is sure to be treated alike")
        if isinstance(node, exp.Div):
            return f"({self.converted(node.this, 'DOUBLE').sql} / {divisor.name})"
        return self.form(_SYMBOLS[type(node)], dividend.sql, divisor.name)

    def _text_function(self, node: exp.Expr) -> str:
        operands = (self.of_family(part, "text").sql for part in node.iter_expressions())
        return self.form(_name_of(node), *operands)

    def _is_nan(self, node: exp.IsNan) -> str:
        return self.form("isnan", self.of_family(node.this, "double", "FLOAT").sql)

    def _cast(self, node: exp.Cast) -> str:
        return self.converted(node.this, self.type_of(node)).sql

    def _choices(self, nodes: list[exp.Expr]) -> list[str]:
        values = self.alike(nodes)
        self.flavour.comparable(*values[0])  # Any other type might be converted on the way.
        return [value.sql for value in values]

    def _coalesce(self, node: exp.Coalesce) -> str:
        return f"coalesce({', '.join(self._choices([node.this, *node.expressions, exp.Null()]))})"

    def _case(self, node: exp.Case) -> str:
        branches, subject = node.args["ifs"], node.this
        results = [
            *(each.args["true"] for each in branches),
            node.args.get("default") or exp.Null(),
        ]
        *chosen, otherwise = self._choices(results)
        if subject:
            compared = self.alike([subject, *(each.this for each in branches)])
            head, *tests = map(self.comparable, compared)
        else:
            head, tests = "", [self.condition(each.this) for each in branches]
        listed = " ".join(f"WHEN {a} THEN {b}" for a, b in zip(tests, chosen, strict=True))
        return f"CASE {head} {listed} ELSE {otherwise} END"

    def _aggregate(self, node: exp.Expr) -> str:
        call, only = node, "{}"
        if isinstance(node, exp.Filter):
            call = node.this
            condition = self.condition(node.expression.this).replace("{", "{{").replace("}", "}}")
            only = f"CASE WHEN {condition} THEN {{}} END"
        operand = call.this
        if isinstance(call, exp.Count) and isinstance(operand, exp.Star | None):
            return "count(*)" if call is node else f"count({only.format(1)})"
        if type(call) not in (exp.Count, exp.Sum, exp.Min, exp.Max) or call.expressions:
            raise UnavailableError(_KNOWN_TO_DIFFER.get(type(call), "no equal form is known"))
        if isinstance(call, exp.Count) and isinstance(operand, exp.Distinct):
            [counted, *more] = map(self, operand.expressions)
            if not more:
                return f"count(DISTINCT {only.format(self.key(counted))})"
        if isinstance(call, exp.Count):
            return f"count({only.format(self(operand).sql)})"
        if isinstance(call, exp.Sum):
            return self.form("sum", only.format(self.of_family(operand, "integer", "decimal").sql))
        ordered = ("integer", "decimal", "text", "date", "timestamp", "instant")
        return f"{call.key}({only.format(self.key(self.of_family(operand, *ordered)))})"


def _name_of(node: exp.Expr) -> str:
    node = node.this if isinstance(node, exp.Filter | exp.Window) else node
    if isinstance(node, exp.Anonymous):
        return node.name.lower()
    own = node.sql_name() if isinstance(node, exp.Func) else node.key
    return _SYMBOLS.get(type(node), own.lower())


_RULES: dict[type[exp.Expr], Callable[[Expressions, Any], str]] = {
    **dict.fromkeys((exp.And, exp.Or), Expressions._connective),
    **dict.fromkeys((exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE), Expressions._comparison),
    **dict.fromkeys((exp.In, exp.Between), Expressions._comparison),
    **dict.fromkeys((exp.NullSafeEQ, exp.NullSafeNEQ), Expressions._null_safe),
    **dict.fromkeys((exp.Add, exp.Sub, exp.Mul, exp.Neg, exp.Abs), Expressions._arithmetic),
    **dict.fromkeys((exp.Div, exp.IntDiv, exp.Mod), Expressions._division),
    **dict.fromkeys((exp.DPipe, exp.Length), Expressions._text_function),
    **dict.fromkeys((exp.Count, exp.Sum, exp.Min, exp.Max, exp.Filter), Expressions._aggregate),
    exp.Not: lambda self, node: f"(NOT {self.condition(node.this)})",
    exp.Is: Expressions._is,
    exp.Like: Expressions._like,
    exp.IsNan: Expressions._is_nan,
    exp.Cast: Expressions._cast,
    exp.Coalesce: Expressions._coalesce,
    exp.Case: Expressions._case,
}
