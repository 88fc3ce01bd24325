"""Joins, among them those that DuckDB makes of subqueries."""

from dataclasses import replace
from typing import NamedTuple

from seeknal_dagster.dialects.to_spark.binder import Node
from seeknal_dagster.dialects.to_spark.expressions import COMPARISONS
from seeknal_dagster.dialects.to_spark.functions.forms import Call
from seeknal_dagster.dialects.to_spark.generators import generated
from seeknal_dagster.dialects.to_spark.planner import Planner, picked
from seeknal_dagster.dialects.to_spark.refusal import Untranslatable
from seeknal_dagster.dialects.to_spark.selects import Select, keys_sql
from seeknal_dagster.dialects.to_spark.values import Value, failure

_WORDS = {
    "INNER": "JOIN",
    "LEFT": "LEFT JOIN",
    "SINGLE": "LEFT JOIN",
    "RIGHT": "RIGHT JOIN",
    "FULL": "FULL JOIN",
    "SEMI": "LEFT SEMI JOIN",
    "ANTI": "LEFT ANTI JOIN",
}
_SEVERAL_ROWS = "More than one row returned by a subquery used as an expression"
_SAME = "COMPARE_NOT_DISTINCT_FROM"


class _Condition(NamedTuple):
    sql: str
    comparison: str = ""
    sides: tuple[Value, ...] = ()


def join(node: Node, planner: Planner) -> Select:
    left, right = map(planner, node["children"])
    return _joined(node, left, right, planner)


def correlated(node: Node, planner: Planner) -> Select:
    """The subquery is run once for each distinct outer value, and joined back."""
    if _numbers_rows(node["children"][0]):
        return _row_by_row(node, planner)
    left = planner.steps.table(planner.child(node))
    values = planner.over(left).all(node["duplicate_eliminated_columns"])
    keys_sql(values)
    distinct = planner.steps.finish(replace(left, columns=values, distinct=True), "outer_values")
    planner.outer_values.append(distinct)
    right = planner(node["children"][1])
    planner.outer_values.pop()
    return _joined(node, left, right, planner)


def is_scalar_subquery(projection: Node) -> bool:
    """DuckDB takes the `first` of its rows, and raises an error when it counted several."""
    match projection["expressions"]:
        case [{"case_checks": [{"then_expr": {"children": [{"value": {"value": str(message)}}]}}]}]:
            return message.startswith(_SEVERAL_ROWS)
    return False


def scalar_subquery(projection: Node, planner: Planner) -> Select:
    rows = planner.steps.plain(planner.child(projection["children"][0]))
    value = rows.columns[0]
    sql = f"IF(count(*) > 1, {failure(_SEVERAL_ROWS)}, first({value.sql}))"
    return replace(rows, columns=(Value(sql, value.duckdb, value.name),), group_by="")


def _numbers_rows(node: Node) -> bool:
    """DuckDB numbers the outer rows when a subquery refers to a list."""
    aliases = [one["alias"] for one in node["expressions"]] if "window_index" in node else []
    return aliases == ["limit_rownum"]


def _row_by_row(node: Node, planner: Planner) -> Select:
    """`FROM t, unnest(t.items)`, which needs no join."""
    numbered, function = node["children"]
    while function["type"] == "LOGICAL_PROJECTION" and _passes_on(function):
        [function] = function["children"]
    inputs = function["children"] if function["type"] == "LOGICAL_GET" else []
    is_direct = inputs and inputs[0]["children"][0]["type"] == "LOGICAL_DELIM_GET"
    only_items = node.get("right_projection_map") == [0] and not node["conditions"][1:]
    if not (is_direct and only_items and node["join_type"] in ("INNER", "LEFT")):
        raise Untranslatable("A subquery that refers to an outer list")
    left = planner.steps.finish(planner.child(numbered))
    number = Value("0", "BIGINT")
    outer = planner.over(left, Select((number,))).all(node["duplicate_eliminated_columns"])
    arguments = planner.over(Select(outer)).all(inputs[0]["expressions"])
    rows = generated(function, left, arguments, planner, outer=node["join_type"] == "LEFT")
    kept = picked((*left.columns, number), node.get("left_projection_map"))
    return replace(rows, columns=(*kept, rows.columns[-1]))


def _passes_on(projection: Node) -> bool:
    return all(one.get("index") == at for at, one in enumerate(projection["expressions"]))


def _joined(node: Node, left: Select, right: Select, planner: Planner) -> Select:
    kind, is_asof = node.get("join_type", "INNER"), node["type"] == "LOGICAL_ASOF_JOIN"
    if kind not in (*_WORDS, "MARK") or (is_asof and kind not in ("INNER", "LEFT")):
        raise Untranslatable(f"A join of type {'ASOF ' * is_asof}{kind}")
    is_open = left.is_plain and not (left.table or left.where or left.is_exploded) and left.source
    left = left if is_open else planner.steps.aliased(left)
    width = len(right.columns)
    if is_asof or kind == "SINGLE":
        right = _with_neighbours(node, planner.steps.plain(right), planner)
    right = planner.steps.aliased(right)
    extra, right = right.columns[width:], replace(right, columns=right.columns[:width])
    conditions = _conditions(node, left, right, planner)
    kept = picked(left.columns, node.get("left_projection_map"))
    if kind == "MARK":
        return planner.steps.finish(replace(left, columns=(*kept, _mark(right, conditions))))

    tests = [condition.sql for condition in conditions]
    if is_asof:
        _, comparison, (time, _) = _inequality(conditions)
        tests.append(f"({time.sql} {COMPARISONS[comparison]} {extra[0].sql}) IS NOT TRUE")
    added = (
        () if kind in ("SEMI", "ANTI") else picked(right.columns, node.get("right_projection_map"))
    )
    if kind == "SINGLE":
        checked = f"IF({extra[0].sql} > 1, {failure(_SEVERAL_ROWS)}, "
        added = tuple(Value(f"{checked}{one.sql})", one.duckdb, one.name) for one in added)
    word = _WORDS[kind] if tests or kind != "INNER" else "CROSS JOIN"
    on = f" ON {' AND '.join(tests) or 'TRUE'}" * (word != "CROSS JOIN")
    return Select(kept + added, f"{left.source}\n{word} {right.source}{on}")


def _conditions(node: Node, left: Select, right: Select, planner: Planner) -> list[_Condition]:
    both = planner.over(left, right)
    conditions = [_Condition(both(node["condition"]).sql)] if node.get("condition") else []
    for one in node.get("conditions") or ():
        if one["comparison"] == "INVALID":
            conditions.append(_Condition(both(one["left"]).sql))
            continue
        sides = planner.over(left)(one["left"]), planner.over(right)(one["right"])
        test = both.call(Call(COMPARISONS[one["comparison"]], sides, "BOOLEAN"))
        conditions.append(_Condition(test.sql, one["comparison"], sides))
    return conditions


def _inequality(conditions: list[_Condition]) -> _Condition:
    return next(condition for condition in conditions if "THAN" in condition.comparison)


def _with_neighbours(node: Node, right: Select, planner: Planner) -> Select:
    """One more column: the next row's time for ASOF, or how many rows share a subquery's key."""
    keys, sql, duckdb = [], "count(*) OVER ({})", "BIGINT"
    for one in node["conditions"]:
        if one["comparison"] == "INVALID":
            raise Untranslatable("An ASOF join with a condition that is not a comparison")
        value = planner.over(right)(one["right"])
        if one["comparison"] in (_SAME, "COMPARE_EQUAL"):
            keys.append(value)
        elif node["type"] == "LOGICAL_ASOF_JOIN" and "THAN" in one["comparison"]:
            direction = "" if "GREATER" in one["comparison"] else " DESC"
            time = value.sql.replace("{", "{{").replace("}", "}}")
            sql = f"lead({time}) OVER ({{}} ORDER BY {time}{direction} NULLS LAST)"
            duckdb = value.duckdb
        else:
            raise Untranslatable("This join's condition")
    partition = f"PARTITION BY {keys_sql(keys)}" if keys else ""
    return replace(right, columns=(*right.columns, Value(sql.format(partition), duckdb, "others")))


def _mark(right: Select, conditions: list[_Condition]) -> Value:
    """EXISTS, IN or ANY. Spark's own IN gives FALSE for NULL outside a WHERE."""
    outer = [condition.sql for condition in conditions if condition.comparison == _SAME]
    compared = [condition for condition in conditions if condition.comparison != _SAME]

    def exists(*tests: str) -> str:
        where = " AND ".join([*outer, *tests]) or "TRUE"
        return f"EXISTS (SELECT 1 FROM {right.source} WHERE {where})"

    if not compared:
        return Value(exists(), "BOOLEAN", "found")
    if compared[1:] or not compared[0].sides or "DISTINCT" in compared[0].comparison:
        raise Untranslatable("IN or ANY over several columns")
    test, _, (sought, listed) = compared[0]
    unknown = f"{exists(f'{listed.sql} IS NULL')} OR {sought.sql} IS NULL AND {exists()}"
    sql = f"CASE WHEN {exists(test)} THEN TRUE WHEN {unknown} THEN NULL ELSE FALSE END"
    return Value(sql, "BOOLEAN", "found")
