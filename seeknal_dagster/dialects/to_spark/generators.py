"""Rows made from lists: unnest, range and generate_series."""

from collections.abc import Sequence
from dataclasses import replace

from seeknal_dagster.dialects.to_spark.binder import Node, function_name
from seeknal_dagster.dialects.to_spark.casts import cast
from seeknal_dagster.dialects.to_spark.functions.forms import Call
from seeknal_dagster.dialects.to_spark.literals import null, read_constant
from seeknal_dagster.dialects.to_spark.names import Names
from seeknal_dagster.dialects.to_spark.planner import Planner
from seeknal_dagster.dialects.to_spark.refusal import Untranslatable
from seeknal_dagster.dialects.to_spark.selects import Select, column
from seeknal_dagster.dialects.to_spark.values import Value, spelling


def unnest(node: Node, planner: Planner) -> Select:
    select = planner.steps.finish(planner.child(node))
    lists = planner.over(select).all([one["child"] for one in node["expressions"]])
    return _exploded(select, lists)


def _exploded(select: Select, lists: Sequence[Value], *, outer: bool = False) -> Select:
    """`select` is a finished step. Several lists run side by side, to the end of the longest."""
    if any(value.kind != "list" for value in lists):
        raise Untranslatable("`unnest` of something other than a list")
    names = Names(*(value.name for value in select.columns))
    items = tuple(column(names.new("item"), value.duckdb[:-2]) for value in lists)
    generator = f"explode({lists[0].bare})"
    if lists[1:]:
        zipped = ", ".join(f"coalesce({value.bare}, array())" for value in lists)
        generator = f"inline(arrays_zip({zipped}))"
    aliases = ", ".join(item.sql for item in items)
    source = f"{select.source}\nLATERAL VIEW {'OUTER ' * outer}{generator} items AS {aliases}"
    return Select(select.columns + items, source, is_exploded=True)


def table_function(node: Node, planner: Planner) -> Select:
    name = function_name(node)
    if name not in ("unnest", "range", "generate_series"):
        raise Untranslatable(f"The table function `{name}`")
    if node["children"]:
        inputs = planner.child(node)
        count = len(node["input_table_types"])
        # An interval cannot be a column, and a literal one need not be.
        stored = (null("INTEGER") if value.interval else value for value in inputs.columns)
        select = planner.steps.finish(replace(inputs, columns=tuple(stored)))
        pairs = zip(inputs.columns[:count], select.columns, strict=False)
        arguments = tuple(value if value.interval else kept for value, kept in pairs)
    else:
        arguments = tuple(map(read_constant, node["parameters"]))
        if all(argument.kind == "int" and argument.constant is not None for argument in arguments):
            return _counted(name, [argument.constant for argument in arguments], planner)
        select = planner.steps.finish(Select(()))
    rows = generated(node, select, arguments, planner)
    passed_on = (select.columns[at] for at in node.get("projected_input") or ())
    return replace(rows, columns=(rows.columns[-1], *passed_on))


def generated(
    node: Node, select: Select, inputs: tuple[Value, ...], planner: Planner, *, outer: bool = False
) -> Select:
    """The rows of `select`, with each value that a table function gives for them."""
    if node.get("source_ordinality") == "WITH_ORDINALITY":
        raise Untranslatable("WITH ORDINALITY")
    name, arguments = function_name(node), inputs[: len(node["input_table_types"])]
    if name != "unnest":
        item = spelling(node["returned_types"][0])
        bounds = (value if value.interval else cast(value, item) for value in arguments)
        series = Call(name, tuple(bounds), f"{item}[]")
        arguments = (planner.over(select).call(series),)
    return _exploded(select, arguments, outer=outer)


def _counted(name: str, numbers: list[int], planner: Planner) -> Select:
    """Spark's own range is spread over the cluster, where a list would have to fit in one row."""
    start, stop, step = [*([0] if len(numbers) == 1 else []), *numbers, 1][:3]
    if name == "generate_series":
        stop += 1 if step > 0 else -1
    query = f"SELECT id FROM range({start}, {stop}, {step})"
    return planner.steps.add(query, ["id"], [Value("", "BIGINT")], "numbers")
