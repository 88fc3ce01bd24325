"""The operators and functions that a database can compute. Whatever is not here stays behind."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import batched

from seeknal_dagster.connectors.databases.flavours import Flavour, UnavailableError, family_of
from seeknal_dagster.connectors.databases.pushdown.operands import Operands, Value, scale_of
from seeknal_dagster.connectors.databases.pushdown.syntax import Expression
from seeknal_dagster.connectors.databases.pushdown.verdicts import Verdict, note
from seeknal_dagster.engines.session import Session
from seeknal_dagster.sqltext import quote_string

AGGREGATES = ("count", "sum", "min", "max")

_KNOWN_TO_DIFFER = {
    **dict.fromkeys(
        ("lower", "upper", "ilike", "not ilike"), "letter case depends on the server's locale"
    ),
    "avg": "the database keeps another number of digits",
    "round": "halves and doubles are rounded in another way",
    "trim": "the engine also trims spaces outside ASCII",
    "regexp_matches": "regular expressions have another syntax there",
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

    def __call__(self, node: Expression) -> Value:
        if self.is_constant(node):
            return self.constant(node, self.type_of(node))
        if node.column is not None:
            if not node.is_plain or node.column.lower() not in self.columns:
                raise UnavailableError(f"{self.listed(node)} is not a plain column")
            return self.columns[node.column.lower()]
        outer, self.respellings = self.respellings, []
        try:
            sql = self._translate(node)
            value = Value(sql, self.type_of(node))
            note(self._verdicts, node.name, Verdict.of(node.name, self.respellings))
            return value
        except UnavailableError as error:
            if error is not self._blamed:
                note(self._verdicts, node.name, Verdict("unavailable", str(error)))
                self.survey(node.operands)
                self._blamed = UnavailableError(f"{node.name}: {error}")
            raise self._blamed from None
        finally:
            self.respellings = outer

    def survey(self, nodes: Iterable[Expression]) -> None:
        """Note the verdicts on functions that stay behind with the rest of their step."""
        for node in nodes:
            if node.name != "star":
                with suppress(UnavailableError):
                    self(node)

    def _translate(self, node: Expression) -> str:
        if node.name not in _RULES or not node.is_plain:
            unknown = f"{self.flavour.name} has no form of it that is known to give the same result"
            raise UnavailableError(_KNOWN_TO_DIFFER.get(node.name, unknown))
        return _RULES[node.name](self, node)

    def condition(self, node: Expression) -> str:
        return self.of_family(node, "boolean").sql

    def _connective(self, node: Expression) -> str:
        return "(" + f" {node.name.upper()} ".join(map(self.condition, node.operands)) + ")"

    def _comparison(self, node: Expression) -> str:
        subject, *others = node.operands
        shape = {
            "in": "({} IN (" + ", ".join(["{}"] * len(others)) + "))",
            "between": "({} BETWEEN {} AND {})",
        }.get(node.name, f"({{}} {node.name} {{}})")
        values = self.alike(node.operands)
        exact = shape.format(*map(self.comparable, values))
        is_lookup = node.name in ("=", "in") and all(map(self.is_constant, others))
        if is_lookup and subject.column and values[0].family == "text":
            with suppress(UnavailableError):  # An index serves only the column's own collation.
                usual = shape.format(*(value.sql for value in values))
                return self.flavour.form("indexed match", usual, exact)
        return exact

    def _null_safe(self, node: Expression) -> str:
        same = self.form("same", *map(self.comparable, self.alike(node.operands)))
        return f"(NOT {same})" if node.name == "is distinct from" else same

    def _like(self, node: Expression) -> str:
        subject, given = node.operands
        if (text := given.literal("STRING")) is None:
            raise UnavailableError("its pattern is not a literal")
        escaped = quote_string(text.replace("!", "!!"))
        pattern = self.flavour.constant(self.session, escaped, "VARCHAR")
        like = self.form("like", self.of_family(subject, "text").sql, pattern)
        return like if node.name == "like" else f"(NOT {like})"

    def _arithmetic(self, node: Expression) -> str:
        """In the database's exact numbers, since its integers may overflow sooner."""
        operands = [self.of_family(part, "integer", "decimal") for part in node.operands]
        scales, result = [scale_of(value.type) for value in operands], self.type_of(node)
        scale = sum(scales) if node.name == "*" else max(scales)
        is_exact = family_of(result) in ("integer", "decimal") and scale_of(result) == scale
        if not is_exact or scale > _LARGEST_SCALE:
            raise UnavailableError("its result may be rounded")
        first = self.form("exact number", operands[0].sql, scales[0])
        if len(operands) == 1:
            return f"{node.name}({first})"
        return f"({first} {node.name} {operands[1].sql})"

    def _division(self, node: Expression) -> str:
        dividend = self.of_family(node.operands[0], "integer")
        divisor = node.operands[1].literal("INTEGER") or ""
        if not (divisor.isdecimal() and 0 < int(divisor) < 2**53):
            raise UnavailableError("only a positive whole divisor is sure to be treated alike")
        if node.name == "/":
            return f"({self.converted(node.operands[0], 'DOUBLE').sql} / {divisor})"
        return self.form(node.name, dividend.sql, divisor)

    def _text_function(self, node: Expression) -> str:
        return self.form(node.name, *(self.of_family(part, "text").sql for part in node.operands))

    def _is_nan(self, node: Expression) -> str:
        return self.form("isnan", self.of_family(node.operands[0], "double", "FLOAT").sql)

    def _cast(self, node: Expression) -> str:
        return self.converted(node.operands[0], self.type_of(node)).sql

    def _choices(self, nodes: Sequence[Expression]) -> list[str]:
        values = self.alike(nodes)
        self.flavour.comparable(*values[0])  # Any other type might be converted on the way.
        return [value.sql for value in values]

    def _coalesce(self, node: Expression) -> str:
        return f"coalesce({', '.join(self._choices(node.operands))}, NULL)"

    def _case(self, node: Expression) -> str:
        *branches, default = node.operands
        tests, results = zip(*batched(branches, 2, strict=True), strict=True)
        *chosen, otherwise = self._choices([*results, default])
        pairs = zip(map(self.condition, tests), chosen, strict=True)
        return f"CASE {' '.join(f'WHEN {a} THEN {b}' for a, b in pairs)} ELSE {otherwise} END"

    def _aggregate(self, node: Expression) -> str:
        only = "{}"
        if node.filter:
            condition = self.condition(node.filter).replace("{", "{{").replace("}", "}}")
            only = f"CASE WHEN {condition} THEN {{}} END"
        match node.name, node.operands, node.is_distinct:
            case "count", (), False:
                return f"count({only.format(1) if node.filter else '*'})"
            case "count", (operand,), False:
                return f"count({only.format(self(operand).sql)})"
            case "count", (operand,), True:
                return f"count(DISTINCT {only.format(self.key(self(operand)))})"
            case "sum", (operand,), False:
                summed = self.of_family(operand, "integer", "decimal")
                return self.form("sum", only.format(summed.sql))
            case "min" | "max", (operand,), False:
                ordered = ("integer", "decimal", "text", "date", "timestamp", "instant")
                return f"{node.name}({only.format(self.key(self.of_family(operand, *ordered)))})"
        raise UnavailableError("no equal form is known")


_RULES: dict[str, Callable[[Expressions, Expression], str]] = {
    **dict.fromkeys(("and", "or"), Expressions._connective),
    **dict.fromkeys(("=", "<>", "<", "<=", ">", ">=", "in", "between"), Expressions._comparison),
    **dict.fromkeys(("is distinct from", "is not distinct from"), Expressions._null_safe),
    **dict.fromkeys(("like", "not like"), Expressions._like),
    **dict.fromkeys(("+", "-", "*", "abs"), Expressions._arithmetic),
    **dict.fromkeys(("/", "//", "%"), Expressions._division),
    **dict.fromkeys(("||", "length"), Expressions._text_function),
    **dict.fromkeys(AGGREGATES, Expressions._aggregate),
    **dict.fromkeys(
        ("is null", "is not null"),
        lambda self, node: f"({self(node.operands[0]).sql} {node.name.upper()})",
    ),
    "not": lambda self, node: f"(NOT {self.condition(node.operands[0])})",
    "isnan": Expressions._is_nan,
    "cast": Expressions._cast,
    "coalesce": Expressions._coalesce,
    "case": Expressions._case,
}
