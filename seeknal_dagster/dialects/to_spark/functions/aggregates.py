"""Aggregates, over a group or over a window.

In these templates #D stands where DISTINCT may go, and #W behind each of Spark's own aggregates,
where its FILTER or OVER goes.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from seeknal_dagster.dialects.to_spark.functions.forms import Call, Forms, is_ordered
from seeknal_dagster.dialects.to_spark.functions.times import MICROS
from seeknal_dagster.dialects.to_spark.refusal import Untranslatable
from seeknal_dagster.dialects.to_spark.values import Value, let
from seeknal_dagster.engines.datatypes import as_decimal


class SortKey(NamedTuple):
    value: Value
    descending: bool
    nulls_first: bool

    @property
    def direction(self) -> str:
        nulls = "FIRST" if self.nulls_first else "LAST"
        return f"{'DESC ' * self.descending}NULLS {nulls}"


@dataclass(frozen=True)
class Aggregate(Call):
    distinct: bool = False
    where: Value | None = None
    order: tuple[SortKey, ...] = ()
    over: str = ""

    def write(self, template: str, *more: Value | str) -> str:
        call, suffix = self, self.over
        if self.where and not self.over:
            suffix = f" FILTER (WHERE {self.where.bare})"
        elif self.where:
            # Spark has no FILTER on a window, but these templates pass over NULL.
            kept = (
                replace(value, text=f"IF({self.where.bare}, {value.sql}, NULL)")
                if position == 0
                else value
                for position, value in enumerate(self.arguments)
            )
            call = replace(self, arguments=tuple(kept))
        if self.distinct and (self.over or "#D" not in template):
            raise self.refusal("with DISTINCT")
        template = template.replace("#D", "DISTINCT " * self.distinct)
        # Filled last, so that an OVER is never taken out as a repeated operand.
        return call.fill(template.replace("#W", "\0"), *more).replace("\0", suffix)


def _count(call: Aggregate) -> str:
    if not call.arguments:
        return replace(call, arguments=(Value("1", "INTEGER"),)).write("count(#0)#W")
    if call.distinct and call.over:
        return replace(call, distinct=False).write("CAST(size(collect_set(#0)#W) AS #T)")
    return call.write("count(#D#0)#W")


def _total(call: Aggregate) -> str:
    """Spark sums a BIGINT as one, which overflows."""
    is_long = call.arguments[0].duckdb == "BIGINT"
    return "sum(#DCAST(#0 AS decimal(20,0)))#W" if is_long else "sum(#D#0)#W"


def _mean(call: Aggregate) -> str:
    """Divided as DuckDB divides, to the last bit, so that a later round() agrees."""
    scale = as_decimal(call.arguments[0].type).scale
    if not 0 < scale <= 6:
        return call.write(f"try_divide(CAST({_total(call)} AS double), count(#D#0)#W)")
    units = f"CAST({_total(call)} * {10**scale} AS double)"
    return call.write(f"try_divide({units}, count(#D#0)#W * 1E{scale})")


def _quantile(call: Aggregate) -> str:
    fraction, type_ = call.constant(1, 0.5), call.arguments[0].type
    if not 0 <= fraction <= 1:
        raise call.refusal("from the top")
    if call.name == "approx_quantile":
        return call.write(f"CAST(percentile_approx(#0, {fraction}D)#W AS #T)")
    if call.name in ("quantile", "quantile_disc") or not type_.is_numeric:
        position = f"greatest(CAST(ceil(count(#0)#W * {fraction}BD) AS int), 1)"
        return call.write(f"try_element_at(sort_array(collect_list(#0)#W), {position})")
    if not type_.is_decimal:
        return call.write(f"CAST({_interpolated('#0', fraction)} AS #T)")
    if type_.precision > 18:
        raise call.refusal()
    # DuckDB interpolates between the unscaled numbers, and drops what is left over.
    units = f"CAST({_interpolated(f'#0 * {10**type_.scale}', fraction)} AS bigint)"
    return call.write(f"CAST({units} * 1E-{type_.scale}BD AS #T)")


def _interpolated(number: str, fraction: float) -> str:
    """As DuckDB weighs the two neighbours. Spark's `percentile` differs in the last bit."""
    position = f"(size(_sorted_) - 1) * {fraction}D"
    low, high = (f"get(_sorted_, CAST({way}({position}) AS int))" for way in ("floor", "ceil"))
    weighed = f"IF(_part_ = 0, {low}, {low} * (1 - _part_) + {high} * _part_)"
    numbers = f"sort_array(collect_list(CAST({number} AS double))#W)"
    return let("_sorted_", numbers, let("_part_", f"{position} % 1", weighed))


def _middle_time(call: Aggregate) -> str:
    return call.write(f"CAST(timestamp_micros(CAST(round(median({MICROS})#W) AS bigint)) AS #T)")


def _in_order(call: Aggregate, template: str) -> str:
    """`template` takes the values as a sorted array, #L."""
    if not call.order:
        raise Untranslatable(f"`{call.name}` without ORDER BY, which depends on the order of rows,")
    keys = "".join(f"'k{at}', {key.value.bare}, " for at, key in enumerate(call.order))
    row = Value(f"named_struct({keys}'value', {call.arguments[0].bare})", call.duckdb)
    rules = " ".join(_comparison(f"k{at}", key) for at, key in enumerate(call.order))
    rows = f"array_sort(collect_list(#0)#W, (_a_, _b_) -> CASE {rules} ELSE 0 END)"
    values = f"array_distinct({rows}.value)" if call.distinct else f"{rows}.value"
    collecting = replace(call, arguments=(row, *call.arguments[1:]), distinct=False)
    return collecting.write(template.replace("#L", values))


def _comparison(field: str, key: SortKey) -> str:
    first, second = f"_a_.{field}", f"_b_.{field}"
    null = -1 if key.nulls_first else 1
    return (
        f"WHEN NOT {first} <=> {second} THEN CASE WHEN {first} IS NULL THEN {null} "
        f"WHEN {second} IS NULL THEN {-null} WHEN {first} {'>' if key.descending else '<'} "
        f"{second} THEN -1 ELSE 1 END"
    )


def _join(call: Aggregate) -> str:
    separator = "#1" if call.arguments[1:] else "','"
    return _in_order(call, f"IF(count(#0.value)#W = 0, NULL, array_join(#L, {separator}))")


def _any_value(call: Aggregate) -> str:
    if call.order:
        return _in_order(call, "get(array_compact(#L), 0)")
    return call.write("any_value(#0, TRUE)#W")


_Form = str | Callable[[Aggregate], str]
_FORMS: dict[str, _Form] = {
    "count count_star(any?)": _count,
    "count_if countif(bool)": "CAST(sum(CAST(#0 AS int))#W AS #T)",
    "sum(bool)": "CAST(sum(#DCAST(#0 AS int))#W AS #T)",
    "sum(exact)": lambda call: call.write(f"CAST({_total(call)} AS #T)"),
    "sum(double)": "sum(#D#0)#W",
    "avg mean(exact)": _mean,
    "avg mean(double)": "avg(#D#0)#W",
    "min(ordered)": "min(#D#0)#W",
    "max(ordered)": "max(#D#0)#W",
    "bool_and(bool)": "bool_and(#D#0)#W",
    "bool_or(bool)": "bool_or(#D#0)#W",
    **{f"{name}(int)": f"{name}(#D#0)#W" for name in ("bit_and", "bit_or", "bit_xor")},
    "stddev stddev_samp(double)": "stddev_samp(#D#0)#W",
    "stddev_pop(double)": "IF(count(#D#0)#W = 1, 0D, stddev_pop(#D#0)#W)",
    "variance var_samp(double)": "var_samp(#D#0)#W",
    "var_pop(double)": "IF(count(#D#0)#W = 1, 0D, var_pop(#D#0)#W)",
    "covar_pop(double, double)": "covar_pop(#0, #1)#W",
    "covar_samp(double, double)": "covar_samp(#0, #1)#W",
    "corr(double, double)": (
        "IF(regr_count(#0, #1)#W = 0, NULL, coalesce(try_divide(regr_sxy(#0, #1)#W, "
        "sqrt(regr_sxx(#0, #1)#W) * sqrt(regr_syy(#0, #1)#W)), double('nan')))"
    ),
    "median(number|text)": _quantile,
    "median(date|timestamp|instant)": _middle_time,
    "quantile_cont approx_quantile(number, number)": _quantile,
    "quantile quantile_disc(ordered, number)": _quantile,
    "approx_count_distinct(ordered)": "approx_count_distinct(#0)#W",
    "arg_max argmax max_by(any, ordered)": "max_by(#0, IF(#0 IS NULL, NULL, #1))#W",
    "arg_max_null(any, ordered)": "max_by(#0, #1)#W",
    "arg_min argmin min_by(any, ordered)": "min_by(#0, IF(#0 IS NULL, NULL, #1))#W",
    "any_value(any)": _any_value,
    "first arbitrary(any)": lambda call: _in_order(call, "get(#L, 0)"),
    "last(any)": lambda call: _in_order(call, "try_element_at(#L, -1)"),
    "list array_agg(any)": lambda call: _in_order(call, "IF(count(#0)#W = 0, NULL, #L)"),
    "string_agg group_concat listagg(text, text?)": _join,
}
AGGREGATES = Forms(_FORMS)


def aggregate(call: Aggregate) -> Value:
    form = AGGREGATES.find(call)
    sql = call.write(form) if isinstance(form, str) else form(call)
    return Value(sql, call.duckdb, call.name.removesuffix("_star"))


def sort_key(value: Value, descending: bool, nulls_first: bool) -> SortKey:
    if not is_ordered(value):
        raise Untranslatable(f"Sorting by a value of type {value.duckdb}")
    return SortKey(value, descending, nulls_first)
