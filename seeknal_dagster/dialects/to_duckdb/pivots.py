"""PIVOT and UNPIVOT, rewritten as the plain Spark SQL that they stand for."""

from collections.abc import Sequence

from sqlglot import exp

from seeknal_dagster.dialects.to_duckdb.function_calls import find_function
from seeknal_dagster.dialects.to_duckdb.parser import expect, refusal, written

SOURCE = "pivot source"


def as_select(node: exp.Expr, names: Sequence[str]) -> exp.Select:
    """A query over the table `SOURCE`, which has these columns."""
    expect(
        node,
        "expressions",
        "fields",
        "columns",
        "unpivot",
        "include_nulls",
        "alias",
        "pivot_column_naming",
    )
    (spread,) = node.args["fields"]
    if any(isinstance(part.unalias(), exp.Tuple) for part in (spread.this, *spread.expressions)):
        raise refusal(node)
    consumed = spread.expressions if node.args.get("unpivot") else [spread.this, *node.expressions]
    used = {column.name.lower() for part in consumed for column in part.find_all(exp.Column)}
    kept = [exp.column(name) for name in names if name.lower() not in used]
    select = exp.Select(expressions=kept).from_(exp.table_(SOURCE))
    return (_unpivot if node.args.get("unpivot") else _pivot)(select, node, spread)


def _pivot(select: exp.Select, node: exp.Expr, spread: exp.Expr) -> exp.Select:
    if select.expressions:
        select = select.group_by(*select.expressions)
    for choice in spread.expressions:
        matches = exp.NullSafeEQ(this=spread.this.copy(), expression=choice.unalias().copy())
        label = choice.alias or choice.name or written(choice).lower()
        for measure in node.expressions:
            # A group with no row for this choice has NULL, even for a count.
            is_present = (
                _filtered(exp.Anonymous(this="count", expressions=[exp.Star()]), matches) > 0
            )
            value = exp.Paren(this=measure.unalias().copy())
            for call in list(value.find_all(exp.Anonymous)):
                if find_function(call.name).role == "aggregate":
                    call.replace(_filtered(call.copy(), matches))
            name = f"{label}_{measure.alias or written(measure)}" if node.expressions[1:] else label
            select = select.select(exp.case().when(is_present, value).as_(name))
    return select


def _filtered(call: exp.Expr, test: exp.Expr) -> exp.Expr:
    return exp.Filter(this=call, expression=exp.Where(this=test.copy()))


def _unpivot(select: exp.Select, node: exp.Expr, spread: exp.Expr) -> exp.Select:
    label, value = spread.this.name, node.expressions[0].name
    cells = [
        cell
        for column in spread.expressions
        for cell in (exp.Literal.string(column.alias_or_name), column.unalias().copy())
    ]
    stack = exp.Anonymous(this="stack", expressions=[exp.Literal.number(len(cells) // 2), *cells])
    alias = exp.TableAlias(
        this=exp.to_identifier("stacked"), columns=list(map(exp.to_identifier, (label, value)))
    )
    select = select.select(exp.column(label, "stacked"), exp.column(value, "stacked"))
    select.set("laterals", [exp.Lateral(this=stack, view=True, alias=alias)])
    if node.args.get("include_nulls"):
        return select
    return select.where(exp.column(value, "stacked").is_(exp.null()).not_())
