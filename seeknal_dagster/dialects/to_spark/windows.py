"""Window functions and their frames."""

from dataclasses import replace

from seeknal_dagster.dialects.to_spark.binder import Node
from seeknal_dagster.dialects.to_spark.expressions import Expressions
from seeknal_dagster.dialects.to_spark.functions.aggregates import SortKey, aggregate
from seeknal_dagster.dialects.to_spark.functions.forms import Call
from seeknal_dagster.dialects.to_spark.functions.times import DAY, parts_of
from seeknal_dagster.dialects.to_spark.refusal import Untranslatable
from seeknal_dagster.dialects.to_spark.selects import keys_sql
from seeknal_dagster.dialects.to_spark.values import Value, spelling

_RANKS = {"row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile"}
_PICKS = {"first_value", "last_value", "nth_value"}
_DEFAULT_FRAME = "RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW"


def window(node: Node, expressions: Expressions) -> Value:
    name = node["type"].removeprefix("WINDOW_").lower().replace("rank_dense", "dense_rank")
    order = expressions.sort_keys(node["orders"])
    partitions = expressions.all(node["partitions"])
    clauses = [f"PARTITION BY {keys_sql(partitions)}"] if partitions else []
    if order:
        keys = ", ".join(f"{key.value.bare} {key.direction}" for key in order)
        clauses.append(f"ORDER BY {keys}")
    if name in _PICKS or name == "aggregate":
        clauses += _frame(node, order, expressions)
    over = f" OVER ({' '.join(clauses)})"
    if name == "aggregate":
        call = expressions.aggregate_call(node)
        return aggregate(replace(call, over=over, order=call.order or order))
    if not order:
        raise Untranslatable(f"`{name}` without ORDER BY, which depends on the order of rows,")
    if node.get("arg_orders"):
        raise Untranslatable(f"`{name}` with an ORDER BY among its arguments")
    function = Call(name, expressions.all(node["children"]), spelling(node["return_type"]))
    sql = _function(function) + " IGNORE NULLS" * bool(node.get("ignore_nulls")) + over
    is_count = name in _RANKS and function.duckdb == "BIGINT"
    return Value(f"CAST({sql} AS bigint)" if is_count else sql, function.duckdb, name)


def _function(call: Call) -> str:
    if call.name in _RANKS:
        return f"{call.name}({call.constant(0, '')})"
    if call.name in ("first_value", "last_value"):
        return call.fill(f"{call.name}(#0)")
    if call.name == "nth_value" and call.constant(1) > 0:
        return call.fill(f"nth_value(#0, {call.constant(1)})")
    if call.name in ("lag", "lead"):
        default = ", #2" if call.arguments[2:] else ""
        return call.fill(f"{call.name}(#0, {call.constant(1, 1)}{default})")
    raise call.refusal()


def _frame(node: Node, order: tuple[SortKey, ...], expressions: Expressions) -> list[str]:
    ends = node["start"], node["end"]
    if node["exclude_clause"] != "NO_OTHER" or any(end.endswith("GROUPS") for end in ends):
        raise Untranslatable("A window frame with GROUPS or EXCLUDE")
    unit = "ROWS" if any(end.endswith("ROWS") for end in ends) else "RANGE"
    if not order:
        if unit == "ROWS":
            raise Untranslatable("A frame of ROWS without ORDER BY")
        return []
    start, end = (_bound(node, side, expressions) for side in ("start", "end"))
    frame = f"{unit} BETWEEN {start} AND {end}"
    return [] if frame == _DEFAULT_FRAME else [frame]


def _bound(node: Node, side: str, expressions: Expressions) -> str:
    first, second, *unit = node[side].split("_")
    if first != "EXPR":
        return f"{first} {second}"
    bound = node[f"{side}_expr"]
    # A bound of RANGE is planned as the sort key plus or minus the distance.
    while unit == ["RANGE"] and bound["type"] == "OPERATOR_CAST":
        bound = bound["children"][0]
    distance = expressions(bound["children"][1] if unit == ["RANGE"] else bound)
    if distance.kind == "interval":
        months, days, micros = parts = parts_of(distance)
        if all(map(str.isdigit, parts)) and months == "0" and expressions.binder.is_utc:
            return f"INTERVAL {int(days) * DAY + int(micros)} MICROSECONDS {second}"
    elif distance.constant is not None and distance.constant >= 0:
        return f"{distance.constant} {second}"
    raise Untranslatable("A window frame whose size is in months, or is not a literal,")
