"""The plan's scalar expressions and aggregates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from seeknal_dagster.dialects.to_spark.binder import Binder, Node, function_name
from seeknal_dagster.dialects.to_spark.casts import EXACT, REAL, TIMES, cast
from seeknal_dagster.dialects.to_spark.functions import (
    formatting,
    nested,
    numbers,
    patterns,
    text,
    time_formats,
    times,
)
from seeknal_dagster.dialects.to_spark.functions.aggregates import Aggregate, SortKey, sort_key
from seeknal_dagster.dialects.to_spark.functions.forms import Call, Forms, is_ordered
from seeknal_dagster.dialects.to_spark.literals import (
    FOLDED_KINDS,
    folded_cast,
    literal,
    null,
    read_constant,
)
from seeknal_dagster.dialects.to_spark.refusal import Untranslatable
from seeknal_dagster.dialects.to_spark.values import Value, failure, kind_of, spelling

FUNCTIONS = Forms(
    *(table.FORMS for table in (numbers, text, formatting, patterns, times, time_formats, nested))
)
COMPARISONS = {
    "COMPARE_EQUAL": "=",
    "COMPARE_NOTEQUAL": "!=",
    "COMPARE_LESSTHAN": "<",
    "COMPARE_LESSTHANOREQUALTO": "<=",
    "COMPARE_GREATERTHAN": ">",
    "COMPARE_GREATERTHANOREQUALTO": ">=",
    "COMPARE_NOT_DISTINCT_FROM": "is_not_distinct_from",
    "COMPARE_DISTINCT_FROM": "is_distinct_from",
}
# For each: the text around the operands, and between them.
_OPERATORS = {
    "CONJUNCTION_AND": ("({})", " AND "),
    "CONJUNCTION_OR": ("({})", " OR "),
    "OPERATOR_NOT": ("(NOT {})", ""),
    "OPERATOR_IS_NULL": ("({} IS NULL)", ""),
    "OPERATOR_IS_NOT_NULL": ("({} IS NOT NULL)", ""),
    "OPERATOR_COALESCE": ("coalesce({})", ", "),
}
_WITH_LAMBDA = {
    **dict.fromkeys(["list_transform", "array_transform", "list_apply", "apply"], "transform"),
    **dict.fromkeys(["list_filter", "array_filter", "filter"], "filter"),
}
_ITEM = "_each_"
_ZONE_FREE = {*COMPARISONS.values(), "__between", "greatest", "least", "struct_pack"}


@dataclass(frozen=True)
class Expressions:
    """Translates expressions over one operator's input columns."""

    binder: Binder
    columns: Sequence[Value]

    def __call__(self, node: Node) -> Value:
        value = self._translate(node)
        return replace(value, name=node["alias"]) if node.get("alias") else value

    def all(self, nodes: Sequence[Node] | None) -> tuple[Value, ...]:
        return tuple(map(self, nodes or ()))

    def sort_keys(self, orders: Sequence[Node] | None) -> tuple[SortKey, ...]:
        return tuple(
            sort_key(
                self(order["expression"]),
                order["type"] == "DESCENDING",
                order["null_order"] == "NULLS FIRST",
            )
            for order in orders or ()
        )

    def aggregate_call(self, node: Node) -> Aggregate:
        where = node.get("filter") or node.get("filters")
        orders = node.get("arg_orders") or (node.get("order_bys") or {}).get("orders")
        return Aggregate(
            function_name(node),
            self.all(node["children"]),
            spelling(node["return_type"]),
            distinct=node.get("aggregate_type") == "DISTINCT" or bool(node.get("distinct")),
            where=self(where) if where else None,
            order=self.sort_keys(orders),
        )

    def call(self, call: Call) -> Value:
        if call.name not in _ZONE_FREE:
            self._require_utc(call.duckdb, *(argument.duckdb for argument in call.arguments))
        if kind_of(call.duckdb) in ("other", "unsigned") and "extract" not in call.name:
            raise call.refusal()
        form = FUNCTIONS.find(call)
        result = call.fill(form) if isinstance(form, str) else form(call)
        return result if isinstance(result, Value) else Value(result, call.duckdb)

    def _translate(self, node: Node) -> Value:
        kind = node["type"]
        if kind == "VALUE_CONSTANT":
            return read_constant(node["value"])
        if kind == "BOUND_REF":
            return self.columns[int(node["index"])]
        if kind == "BOUND_COLUMN_REF":
            return self.columns[int(node["binding"]["column_index"])]
        duckdb = "BOOLEAN" if kind.startswith("CONJUNCTION") else spelling(node["return_type"])
        if kind == "OPERATOR_CAST":
            return self._cast(self(node["children"][0]), duckdb, node["function_data"]["try_cast"])
        if kind == "CASE_EXPR":
            return self._case(node, duckdb)
        if kind in _OPERATORS:
            around, between = _OPERATORS[kind]
            operands = between.join(value.sql for value in self.all(node["children"]))
            return Value(around.format(operands), duckdb)
        if kind in ("COMPARE_IN", "COMPARE_NOT_IN"):
            return self._membership(node)
        if node["expression_class"] != "BOUND_FUNCTION":
            raise Untranslatable(kind.removeprefix("OPERATOR_"))
        name = COMPARISONS.get(kind) or function_name(node)
        if name in _WITH_LAMBDA:
            return self._with_lambda(node, _WITH_LAMBDA[name], duckdb)
        if any(child["type"] == "LAMBDA" for child in node["children"]):
            raise Untranslatable(f"`{name}`")
        arguments = self.all(node["children"])
        if name in ("array_slice", "list_slice"):
            arguments = _with_both_bounds(arguments)
        return self.call(Call(name, arguments, duckdb))

    def _cast(self, value: Value, duckdb: str, lenient: bool) -> Value:
        if value.duckdb == duckdb:
            return value
        if value.text == "NULL":
            return null(duckdb)
        is_foldable = value.kind in ("text", *EXACT, *REAL) and kind_of(duckdb) in FOLDED_KINDS
        if value.constant is None or not is_foldable:
            self._require_utc(value.duckdb, duckdb)
            return cast(value, duckdb, lenient=lenient)
        if folded := folded_cast(value, duckdb, self.binder):
            if value.kind in EXACT and folded.kind in EXACT and folded.constant == value.constant:
                return replace(folded, narrow=value.narrow or value)
            return folded
        if lenient:
            return null(duckdb)
        error = failure(f"Could not convert {value.constant} to {duckdb}")
        return cast(Value(error, '"NULL"'), duckdb)

    def _case(self, node: Node, duckdb: str) -> Value:
        branches = [
            f"WHEN {self(check['when_expr']).bare} THEN {self(check['then_expr']).bare}"
            for check in node["case_checks"]
        ]
        return Value(f"CASE {' '.join(branches)} ELSE {self(node['else_expr']).bare} END", duckdb)

    def _membership(self, node: Node) -> Value:
        subject, *choices = self.all(node["children"])
        if not is_ordered(subject):
            raise Untranslatable(f"IN on a value of type {subject.duckdb}")
        word = "IN" if node["type"] == "COMPARE_IN" else "NOT IN"
        return Value(f"({subject.sql} {word} ({', '.join(c.bare for c in choices)}))", "BOOLEAN")

    def _with_lambda(self, node: Node, function: str, duckdb: str) -> Value:
        if source := _comprehension(node):
            # DuckDB's optimizer tests each item before it computes with it, and so must we.
            items, pair, inside = self._lambda(source)
            test, result = inside.all(pair["children"])
            kept = f"filter({items.sql}, {_ITEM} -> {test.bare})"
            return Value(f"transform({kept}, {_ITEM} -> {result.bare})", duckdb)
        items, body, inside = self._lambda(node)
        return Value(f"{function}({items.sql}, {_ITEM} -> {inside(body).bare})", duckdb)

    def _lambda(self, node: Node) -> tuple[Value, Node, Expressions]:
        """The list, the lambda's body, and what translates that."""
        first, lambda_, *captured = node["children"]
        is_nested = any(column.text == _ITEM for column in self.columns)
        if is_nested or lambda_.get("parameter_count") != 1:
            raise Untranslatable("A lambda with an index, or inside another,")
        items = self(first)
        columns = (Value(_ITEM, items.duckdb[:-2]), *self.all(captured))
        return items, lambda_["lambda_expr"], replace(self, columns=columns)

    def _require_utc(self, *types: str) -> None:
        # Spark's date functions pass through the session's zone, even for a plain timestamp.
        if not self.binder.is_utc and any(kind_of(type_) in TIMES for type_ in types):
            raise Untranslatable("Computing with dates and times in a time zone other than UTC")


def _comprehension(node: Node) -> Node | None:
    """`[r FOR x IN l IF f]` is planned as: pair each f with its r, filter by f, take the r."""
    for name, field in [("list_apply", "result"), ("list_filter", "filter")]:
        if "qname" not in node or function_name(node) != name:
            return None
        node, lambda_, *_ = node["children"]
        body = lambda_["lambda_expr"]
        if "qname" not in body or function_name(body) != "struct_extract":
            return None
        if body["children"][1].get("value", {}).get("value") != field:
            return None
    if "qname" not in node or function_name(node) != "list_apply":
        return None
    is_pair = node["children"][1]["lambda_expr"].get("named_arguments") == ["filter", "result"]
    return node if is_pair else None


def _with_both_bounds(arguments: tuple[Value, ...]) -> tuple[Value, ...]:
    """The plan has an empty list for a bound that was left out, as in `a[2:]`."""
    ends = {1: literal(1, "BIGINT"), 2: literal(-1, "BIGINT")}
    return tuple(
        ends[at] if at in ends and value.kind == "list" else value
        for at, value in enumerate(arguments)
    )
