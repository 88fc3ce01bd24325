"""The plan's operators. Each adds a clause to its input's SELECT, or begins the next one."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from seeknal_dagster.dialects.to_spark import generators, joins
from seeknal_dagster.dialects.to_spark.binder import Binder, Node, function_name
from seeknal_dagster.dialects.to_spark.functions.aggregates import aggregate
from seeknal_dagster.dialects.to_spark.literals import null
from seeknal_dagster.dialects.to_spark.names import quoted
from seeknal_dagster.dialects.to_spark.planner import Planner, picked
from seeknal_dagster.dialects.to_spark.refusal import Untranslatable
from seeknal_dagster.dialects.to_spark.selects import Select, column, column_names, keys_sql
from seeknal_dagster.dialects.to_spark.values import Value, spark_type, spelling
from seeknal_dagster.dialects.to_spark.windows import window
from seeknal_dagster.engines.spark.session import view_name
from seeknal_dagster.results import Column


def _get(node: Node, planner: Planner) -> Select:
    if function_name(node) != "seq_scan":
        return generators.table_function(node, planner)
    _, schema, name = node["function_data"]["qualified_name"]["path"]
    table = quoted(view_name(name if schema == "main" else f"{schema}.{name}"))
    return Select(scanned_columns(node), table, table)


def scanned_columns(node: Node) -> tuple[Value, ...]:
    # A query that needs no column is planned to read the row id, for which any column will do.
    wanted = (entry["index"] for entry in node["column_indexes"])
    positions = (at if at < len(node["names"]) else 0 for at in wanted)
    return tuple(
        column(node["names"][at], spelling(node["returned_types"][at])) for at in positions
    )


def _projection(node: Node, planner: Planner) -> Select:
    if joins.is_scalar_subquery(node):
        return joins.scalar_subquery(node, planner)
    select, nodes = planner.child(node), node["expressions"]
    positions = [one["index"] if one["type"] == "BOUND_REF" else None for one in nodes]
    if positions == list(range(len(select.columns))):
        return replace(select, columns=planner.over(select).all(nodes))
    below = node["children"][0]["type"]
    may_extend = None not in positions or below in (
        "LOGICAL_WINDOW",
        "LOGICAL_DUMMY_SCAN",
        _AGGREGATE,
    )
    if select.is_finished or not (may_extend or select.is_plain):
        select = planner.steps.finish(select)
    columns = planner.over(select).all(nodes)
    # Without an aggregate among its columns, a SELECT would give a row for each row.
    if select.group_by == "" and not any(
        total.text in value.text for total in select.columns for value in columns
    ):
        select = planner.steps.finish(select)
        columns = planner.over(select).all(nodes)
    return replace(select, columns=columns)


def _filter(node: Node, planner: Planner) -> Select:
    select = planner.steps.plain(planner.child(node))
    conditions = (value.sql for value in planner.over(select).all(node["expressions"]))
    columns = picked(select.columns, node.get("projection_map"))
    return replace(select, columns=columns, where=(*select.where, *conditions))


def _aggregate(node: Node, planner: Planner) -> Select:
    select = planner.steps.plain(planner.child(node))
    keys = planner.over(select).all(node["groups"])
    sets = node.get("grouping_sets") or []
    if not all(key.is_column for key in keys) or len({key.text for key in keys}) < len(keys):
        # Spark would take a number for a position, and cannot match every repeated expression.
        select = planner.steps.finish(replace(select, columns=select.columns + keys))
        keys = select.columns[-len(keys) :]
    over = planner.over(select)
    totals = tuple(aggregate(over.aggregate_call(one)) for one in node["expressions"])
    group_by = keys_sql(keys)
    if len(sets) > 1 or node.get("grouping_functions"):
        listed = ", ".join(f"({keys_sql([keys[at] for at in members])})" for members in sets)
        group_by = f"GROUPING SETS ({listed})"
    levels = tuple(_grouping(keys, members) for members in node.get("grouping_functions") or ())
    grouped = replace(select, columns=keys + totals + levels, group_by=group_by)
    if keys and [] in sets:
        return _with_total_of_nothing(grouped, select, node, planner)
    return grouped if keys or totals else Select(())


def _grouping(keys: tuple[Value, ...], members: list[int]) -> Value:
    bits = (f"grouping({keys[at].sql}) * {2**bit}L" for bit, at in enumerate(reversed(members)))
    return Value(f"({' + '.join(bits)})", "BIGINT", "level")


def _with_total_of_nothing(grouped: Select, rows: Select, node: Node, planner: Planner) -> Select:
    """Of no rows at all, DuckDB still gives the grand total, and Spark does not."""
    count = len(node["groups"])
    levels = node.get("grouping_functions") or ()
    columns = (
        *(null(key.duckdb) for key in grouped.columns[:count]),
        *grouped.columns[count : count + len(node["expressions"])],
        *(Value(f"{2 ** len(members) - 1}L", "BIGINT") for members in levels),
    )
    names = column_names(grouped.columns)
    is_empty = f"NOT EXISTS ({replace(rows, columns=()).sql([])})"
    nothing = replace(rows, columns=(*columns, Value("count(*)", "BIGINT")), where=("FALSE",))
    total = planner.steps.finish(replace(nothing, group_by=""), "total_of_nothing")
    extra = replace(total, columns=total.columns[:-1], where=(is_empty,)).sql(names)
    parts = [grouped.sql(names), *[extra] * node["grouping_sets"].count([])]
    return planner.steps.add("\nUNION ALL\n".join(parts), names, grouped.columns, "grouped")


def _window(node: Node, planner: Planner) -> Select:
    select = planner.steps.plain(planner.child(node))
    added = tuple(window(one, planner.over(select)) for one in node["expressions"])
    return replace(select, columns=select.columns + added)


def _distinct(node: Node, planner: Planner) -> Select:
    select = planner.child(node)
    targets = {target.get("index") for target in node["distinct_targets"]}
    if targets == set(range(len(select.columns))):
        select = planner.steps.finish(select) if select.is_finished else select
        keys_sql(select.columns)
        return replace(select, distinct=True)
    select = planner.steps.plain(select)
    over = planner.over(select)
    order = over.sort_keys((node.get("order_by") or {}).get("orders"))
    if not order:
        raise Untranslatable("DISTINCT ON without ORDER BY, or DISTINCT sorted by another column,")
    by = ", ".join(f"{key.value.bare} {key.direction}" for key in order)
    keys = keys_sql(over.all(node["distinct_targets"]))
    place = Value(f"row_number() OVER (PARTITION BY {keys} ORDER BY {by})", "INTEGER", "place")
    select = planner.steps.finish(replace(select, columns=(*select.columns, place)))
    return replace(select, columns=select.columns[:-1], where=(f"{select.columns[-1].sql} = 1",))


def _order(node: Node, planner: Planner) -> Select:
    select = planner.child(node)
    if select.order_by or select.limit:
        select = planner.steps.finish(select)
    keys = planner.over(select).sort_keys(node["orders"])
    positions = [order["expression"].get("index") for order in node["orders"]]
    if None in positions or node.get("projections"):
        raise Untranslatable("This ORDER BY")
    order_by = tuple(zip(positions, (key.direction for key in keys), strict=True))
    return replace(select, order_by=order_by)


def _limit(node: Node, planner: Planner) -> Select:
    select = planner.child(node)
    limit, offset = node["limit_val"], node["offset_val"]
    if {limit["type"], offset["type"]} - {"UNSET", "CONSTANT_VALUE"}:
        raise Untranslatable("A LIMIT that is a percentage or a subquery")
    count, skipped = limit["constant_integer"], offset["constant_integer"]
    clause = str(count) if limit["type"] != "UNSET" and count + skipped < 2**31 else "ALL"
    select = planner.steps.finish(select) if select.limit else select
    return replace(select, limit=f"{clause} OFFSET {skipped}" if skipped else clause)


def _set_operation(node: Node, planner: Planner) -> Select:
    word = node["type"].removeprefix("LOGICAL_") + " ALL" * node["setop_all"]
    parts = [planner(child) for child in node["children"]]
    parts = [planner.steps.finish(part) if part.is_finished else part for part in parts]
    if word != "UNION ALL":
        keys_sql(parts[0].columns)
    names = column_names(parts[0].columns)
    query = f"\n{word}\n".join(part.sql(names) for part in parts)
    return planner.steps.add(query, names, parts[0].columns, "combined")


def _with(node: Node, planner: Planner) -> Select:
    planner.shared[node["table_index"]] = planner.steps.finish(planner.child(node), node["ctename"])
    return planner(node["children"][1])


def _values(node: Node, planner: Planner) -> Select:
    if node["children"][0]["type"] != "LOGICAL_DUMMY_SCAN":
        raise Untranslatable("VALUES with a subquery or an outer column")
    rows = [planner.over(Select(())).all(row) for row in node["expressions"]]
    names = column_names(rows[0])
    if all(value.constant is not None for row in rows for value in row):
        listed = ",\n  ".join(f"({', '.join(value.bare for value in row)})" for row in rows)
        query = f"SELECT * FROM VALUES\n  {listed}\nAS listed({', '.join(map(quoted, names))})"
    else:
        query = "\nUNION ALL\n".join(Select(row).sql(names) for row in rows)
    return planner.steps.add(query, names, rows[0], "listed")


def _empty(node: Node, planner: Planner) -> Select:
    return Select(tuple(null(spelling(type_)) for type_ in node["return_types"]), limit="0")


_AGGREGATE = "LOGICAL_AGGREGATE_AND_GROUP_BY"
_OPERATORS: dict[str, Callable[[Node, Planner], Select]] = {
    "LOGICAL_GET": _get,
    "LOGICAL_DUMMY_SCAN": lambda node, planner: Select((null("INTEGER"),)),
    "LOGICAL_EMPTY_RESULT": _empty,
    "LOGICAL_EXPRESSION_GET": _values,
    "LOGICAL_PROJECTION": _projection,
    "LOGICAL_FILTER": _filter,
    _AGGREGATE: _aggregate,
    "LOGICAL_WINDOW": _window,
    "LOGICAL_UNNEST": generators.unnest,
    "LOGICAL_DISTINCT": _distinct,
    "LOGICAL_ORDER_BY": _order,
    "LOGICAL_LIMIT": _limit,
    "LOGICAL_UNION": _set_operation,
    "LOGICAL_EXCEPT": _set_operation,
    "LOGICAL_INTERSECT": _set_operation,
    "LOGICAL_MATERIALIZED_CTE": _with,
    "LOGICAL_CTE_REF": lambda node, planner: planner.shared[node["cte_index"]],
    "LOGICAL_CROSS_PRODUCT": joins.join,
    "LOGICAL_COMPARISON_JOIN": joins.join,
    "LOGICAL_ANY_JOIN": joins.join,
    "LOGICAL_ASOF_JOIN": joins.join,
    "LOGICAL_DELIM_JOIN": joins.correlated,
    "LOGICAL_DELIM_GET": lambda node, planner: planner.outer_values[-1],
}


def translate_plan(plan: Node, columns: Sequence[Column], binder: Binder, views: list[str]) -> str:
    planner = Planner(binder, _OPERATORS, views)
    select = planner(plan)
    for _, duckdb in columns:
        spark_type(duckdb)  # Refuses a result that Spark has no type for.
    if len(select.columns) != len(columns):
        select = planner.steps.finish(select)
    # Spark cannot store a NULL that has no type.
    typed = (null("INTEGER") if value.kind == "null" else value for value in select.columns)
    query = replace(select, columns=tuple(typed)).sql([name for name, _ in columns])
    return planner.steps.before(query)
