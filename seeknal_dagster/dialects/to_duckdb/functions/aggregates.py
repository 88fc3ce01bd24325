"""Aggregates, for GROUP BY or over a window. Examples are over a column `n` of 1, 2 and 6."""

from collections.abc import Callable
from dataclasses import replace

from seeknal_dagster.dialects.to_duckdb.functions.definition import Aggregation, Category
from seeknal_dagster.dialects.to_duckdb.semantics import intervals, totals
from seeknal_dagster.dialects.to_duckdb.semantics.arithmetic import calculate
from seeknal_dagster.dialects.to_duckdb.semantics.casts import cast
from seeknal_dagster.dialects.to_duckdb.semantics.coercion import as_number
from seeknal_dagster.dialects.to_duckdb.semantics.logic import sort_key
from seeknal_dagster.dialects.to_duckdb.semantics.values import (
    Refusal,
    Value,
    fail,
    listed,
    typed,
    unless_null,
)
from seeknal_dagster.engines.datatypes import BIGINT, DOUBLE, STRING, array_of

category = Category("Aggregates", role="aggregate", sql_only=True)


@category.define("count(*values: any?)", "The rows in which no value is NULL.", ("count(n)", "3"))
def _count(over: Aggregation, *values: Value) -> Value:
    counted = [unless_null(f"row({listed(values)})", *values)] if len(values) > 1 else values
    return typed(over("count", *counted or ["*"]), BIGINT)


def _is_duration(value: Value) -> bool:
    type_ = value.type
    return type_.name == "interval" and bool(type_.labels) and not intervals.counts_months(type_)


def _sum(over: Aggregation, value: Value, lenient: bool = False) -> Value:
    if _is_duration(value):
        return intervals.of_microseconds(over("sum", f"epoch_us({value})"), value.type)
    return totals.total(over, as_number(value), lenient)


category.add("sum(input: any)", "The sum of numbers, or of spans of time.", ("sum(n)", "9"), _sum)
category.add(
    "try_sum(input: number)",
    "The sum, or NULL if it overflows.",
    ("try_sum(n)", "9"),
    lambda over, value: _sum(over, value, lenient=True),
)


@category.define(
    "avg(input: any)",
    "The mean of numbers, or of spans of time.",
    ("avg(n)", "3.0"),
    aliases="mean",
)
def _avg(over: Aggregation, value: Value) -> Value:
    if _is_duration(value):
        return calculate("/", _sum(over, value), typed(over("count", value), BIGINT))
    return totals.mean(over, as_number(value))


def _add_extreme(name: str, word: str, result: str, other: str) -> None:
    def by_key(over: Aggregation, value: Value, key: Value) -> Value:
        return typed(over(f"arg_{name}_null", value, sort_key(key)), value.type)

    def extreme(over: Aggregation, value: Value) -> Value:
        return (
            by_key(over, value, value)
            if value.type.children
            else typed(over(name, value), value.type)
        )

    category.add(f"{name}(input: any)", f"The {word} value.", (f"{name}(n)", result), extreme)
    category.add(
        f"{name}_by(input: any, key: any)",
        f"The value in the row with the {word} key.",
        (f"{name}_by(n, -n)", other),
        by_key,
    )


_add_extreme("min", "smallest", "1", "6")
_add_extreme("max", "largest", "6", "1")


def pick(end: str) -> Callable[[Aggregation, Value, Value], Value]:
    def form(over: Aggregation, value: Value, ignore_nulls: Value) -> Value:
        skips = over.ignore_nulls or ignore_nulls.require_constant("`ignore_nulls`")
        if over.window is not None and over.filter is None:
            return typed(
                over(f"{end}_value", f"{value} IGNORE NULLS" if skips else value), value.type
            )
        return typed(over(end, value, skipping_nulls=skips), value.type)

    return form


for _end, _result in (("first", "1"), ("last", "6")):
    category.add(
        f"{_end}(input: any, ignore_nulls: boolean = False)",
        f"The {_end} value. Without a window's order, which row that is can vary.",
        (f"{_end}(n)", _result),
        pick(_end),
        aliases=f"{_end}_value",
    )


@category.define(
    "collect_list(input: any)",
    "An array of the values that are not NULL.",
    ("sort_array(collect_list(n))", "[1, 2, 6]"),
    aliases="array_agg",
)
def _collect_list(over: Aggregation, value: Value) -> Value:
    return typed(f"coalesce({over('list', value, skipping_nulls=True)}, [])", array_of(value.type))


category.add(
    "collect_set(input: any)",
    "An array of the distinct values, in any order.",
    ("sort_array(collect_set(n % 2))", "[0, 1]"),
    lambda over, value: _collect_list(replace(over, distinct=True), value),
)
category.add(
    "listagg(input: string, delimiter: string = '') -> string",
    "Joins the texts that are not NULL.",
    ("listagg(n, '-') WITHIN GROUP (ORDER BY n DESC)", "6-2-1"),
    "string_agg",
    aliases="string_agg",
)


def _add_statistic(name: str, meaning: str, result: str, arity: int = 1, aliases: str = "") -> None:
    parameters, arguments = (
        ("input: double", "n") if arity == 1 else ("y: double, x: double", "n, n")
    )
    example = (f"round({name}({arguments}), 3)", result)
    category.add(f"{name}({parameters}) -> double", meaning, example, name, aliases=aliases)


_add_statistic("stddev_samp", "The sample standard deviation.", "2.646", aliases="stddev std")
_add_statistic("stddev_pop", "The population standard deviation.", "2.16")
_add_statistic("var_samp", "The sample variance.", "7.0", aliases="variance")
_add_statistic("var_pop", "The population variance.", "4.667")

_add_statistic("covar_samp", "The sample covariance.", "7.0", arity=2)
_add_statistic("covar_pop", "The population covariance.", "4.667", arity=2)


def _add_fit(name: str, part: str, result: str) -> None:
    category.add(
        f"{name}(y: double, x: double)",
        f"The {part} of the least-squares line.",
        (f"round({name}(2 * n + 1, n), 3)", result),
        lambda over, y, x: typed(
            f"if({over('regr_sxx', y, x)} = 0, NULL, {over(name, y, x)})", DOUBLE
        ),
    )


_add_fit("regr_slope", "slope", "2.0")
_add_fit("regr_intercept", "intercept", "1.0")


def _add_moment(
    name: str, meaning: str, result: str, form: Callable[[Aggregation, str], str]
) -> None:
    def moment(over: Aggregation, value: Value) -> Value:
        spread = over("var_pop", value)
        # DuckDB raises on NaN and infinity.
        of_finite = form(over, f"CASE WHEN isfinite({value}) THEN {value} END")
        undefined = f"WHEN NOT isfinite({spread}) THEN 'nan'::DOUBLE WHEN {spread} = 0 THEN NULL"
        return typed(f"CASE {undefined} ELSE {of_finite} END", DOUBLE)

    category.add(f"{name}(input: double)", meaning, (f"round({name}(n), 3)", result), moment)


def _skewness(over: Aggregation, value: str) -> str:
    n = over("count", value)
    return f"if({n} = 2, 0, {over('skewness', value)} * ({n} - 2) / sqrt({n} * ({n} - 1)))"


_add_moment("skewness", "The population skewness.", "0.595", _skewness)
_add_moment(
    "kurtosis",
    "The population excess kurtosis.",
    "-1.5",
    lambda over, value: over("kurtosis_pop", value),
)


@category.define(
    "corr(y: double, x: double)", "Pearson's correlation.", ("round(corr(n, -n), 3)", "-1.0")
)
def _corr(over: Aggregation, y: Value, x: Value) -> Value:
    is_flat = f"{over('regr_sxx', y, x)} * {over('regr_syy', y, x)} = 0"
    return typed(
        f"CASE WHEN {over('regr_count', y, x)} < 2 THEN NULL "
        f"WHEN {is_flat} THEN {fail('Division by zero')} ELSE {over('corr', y, x)} END",
        DOUBLE,
    )


def _shares(share: Value) -> Value:
    return cast(share, array_of(DOUBLE) if share.type.children else DOUBLE)


@category.define(
    "percentile(input: double, percentage: any)",
    "The exact percentile, or an array of them, between 0 and 1.",
    ("percentile(n, 0.75)", "4.0"),
)
def _percentile(over: Aggregation, value: Value, share: Value) -> Value:
    return typed(over("quantile_cont", value, _shares(share)), _shares(share).type)


category.add("median(input: double) -> double", "The median.", ("median(n)", "2.0"), "median")


@category.define(
    "percentile_approx(input: any, percentage: any, accuracy: int?)",
    "The smallest value at or above a percentile. DuckDB's answer is exact, so on thousands "
    "of rows Spark's may differ within its stated accuracy.",
    ("percentile_approx(n, 0.5)", "2"),
    aliases="approx_percentile",
)
def _percentile_approx(
    over: Aggregation, value: Value, share: Value, accuracy: Value | None
) -> Value:
    if accuracy is not None and (accuracy.constant or 0) < 100:
        raise Refusal("percentile_approx with an accuracy below 100")
    value = cast(value, DOUBLE) if value.type == STRING else value
    type_ = array_of(value.type) if share.type.children else value.type
    return typed(over("quantile_disc", value, _shares(share)), type_)


category.add(
    "mode(input: any) -> input",
    "The most frequent value. Of several, any one.",
    ("mode(n % 2)", "0"),
    "mode",
)
category.add("bit_and(input: integer) -> input", "Bitwise AND.", ("bit_and(n)", "0"), "bit_and")
category.add("bit_or(input: integer) -> input", "Bitwise OR.", ("bit_or(n)", "7"), "bit_or")
category.add("bit_xor(input: integer) -> input", "Bitwise XOR.", ("bit_xor(n)", "5"), "bit_xor")
category.add(
    "grouping(input: any) -> tinyint",
    "1 where a rollup or cube has left the column out.",
    ("grouping(g)", "0"),
    "grouping",
)
category.add(
    "grouping_id(*columns: any) -> bigint",
    "The `grouping` of each column, as bits.",
    ("grouping_id(g)", "0"),
    "grouping",
)
