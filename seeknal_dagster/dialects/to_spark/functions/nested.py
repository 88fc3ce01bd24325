"""Lists, structs and maps."""

from seeknal_dagster.dialects.to_spark.functions.forms import Call, Form, is_ordered
from seeknal_dagster.dialects.to_spark.functions.text import sliced
from seeknal_dagster.dialects.to_spark.functions.times import DAY, parts_of
from seeknal_dagster.dialects.to_spark.values import Value, failure, string

_PRESENT = "array_compact(#0)"


def _of_scalars(template: str) -> Form:
    """For a function that compares a list's items."""

    def form(call: Call) -> str:
        if not is_ordered(Value("", call.arguments[0].duckdb[:-2])):
            raise call.refusal()
        return call.fill(template)

    return form


def _field(call: Call) -> str:
    return f"{call.arguments[0].sql}[{string(call.constant(1))}]"


def _pack(call: Call) -> str:
    pairs = zip(call.type.labels, call.arguments, strict=True)
    return f"named_struct({', '.join(f'{string(name)}, {value.bare}' for name, value in pairs)})"


def _item(call: Call) -> str:
    if 0 < abs(position := call.arguments[1].constant or 0) < 2**31:
        return call.fill(f"try_element_at(#0, {position})")
    return call.fill("IF(abs(#1) BETWEEN 1 AND size(#0), element_at(#0, CAST(#1 AS int)), NULL)")


def _length(call: Call) -> str:
    if call.constant(1) != 1:
        raise call.refusal("of an inner dimension")
    return call.fill("CAST(size(#0) AS #T)")


def _concatenate(call: Call) -> str:
    lists = (f"coalesce(#{at}, array())" for at in range(len(call.arguments)))
    return call.fill(f"concat({', '.join(lists)})")


def _sort(call: Call) -> str:
    if not is_ordered(Value("", call.duckdb[:-2])) or call.constant(1, "ASC").upper() != "ASC":
        raise call.refusal("in this order")
    return call.fill("array_sort(#0)")


def _aggregate(call: Call) -> str:
    name, item = call.constant(1).lower(), Value("", call.arguments[0].duckdb[:-2])
    if name in ("min", "max") and is_ordered(item):
        return call.fill(f"array_{name}(#0)")
    if name == "count":
        return call.fill(f"CAST(size({_PRESENT}) AS #T)")
    if name == "string_agg" and item.kind == "text":
        result = f"array_join(#0, {'#2' if call.arguments[2:] else string(',')})"
    elif name == "sum" and item.kind in ("int", "double"):
        result = f"aggregate({_PRESENT}, CAST(0 AS #T), (_total_, _item_) -> _total_ + _item_)"
    else:
        raise call.refusal(f"with '{name}'")
    return call.fill(f"IF(size({_PRESENT}) > 0, {result}, NULL)")


def _integers(call: Call) -> str:
    given = [f"#{at}" for at in range(len(call.arguments))]
    start, stop, step = [*(["0L"] if len(given) == 1 else []), *given, "1L"][:3]
    if call.name == "range":
        stop = f"({stop} - CAST(signum({step}) AS bigint))"
    is_empty = f"{step} * 0 = 0 AND ({step} = 0 OR signum({stop} - {start}) = -signum({step}))"
    return call.fill(f"IF({is_empty}, array(), sequence({start}, {stop}, {step}))")


def _times(call: Call) -> str:
    months, days, micros = parts = parts_of(call.arguments[2])
    if not all(map(str.isdigit, parts)) or (months != "0") == (days != "0" or micros != "0"):
        raise call.refusal("with this step")
    step = f"INTERVAL {int(days) * DAY + int(micros)} MICROSECONDS"
    series = f"sequence(#0, #1, {step if months == '0' else f'INTERVAL {months} MONTHS'})"
    if months != "0":
        # DuckDB steps from the last value, so once a short month has cut the day it stays cut.
        late = failure("Spark cannot step by months from a day after the 28th. Use engine: duckdb")
        series = f"IF(day(#0) > 28, {late}, {series})"
    if call.name == "range":
        series = f"array_remove({series}, #1)"
    return call.fill(f"IF(#0 > #1, array(), {series})")


FORMS: dict[str, Form] = {
    "list_value list_pack()": "CAST(array() AS #T)",
    "list_value list_pack unpivot_list(any*)": "array(#*)",
    "array_extract list_extract list_element(list, int)": _item,
    "array_slice list_slice(list, int, int)": sliced("size", "slice(#0, {}, {})"),
    "len length array_length(list)": "CAST(size(#0) AS #T)",
    "array_length(list, int)": _length,
    "contains list_contains list_has array_contains array_has(list, any)": _of_scalars(
        f"array_contains({_PRESENT}, #1)"
    ),
    "list_has_any array_has_any &&(list, list)": _of_scalars(
        f"arrays_overlap({_PRESENT}, array_compact(#1))"
    ),
    "list_position list_indexof array_position(list, any)": _of_scalars(
        "CAST(nullif(array_position(transform(#0, _item_ -> _item_ <=> #1), TRUE), 0) AS #T)"
    ),
    "list_aggr list_aggregate array_aggr array_aggregate(list, text, text?)": _aggregate,
    "list_sort array_sort(list, text?)": _sort,
    "||(list, list)": "concat(#0, #1)",
    "list_concat list_cat array_concat array_cat(list*)": _concatenate,
    "flatten(list)": f"flatten({_PRESENT})",
    "range generate_series(int, int?, int?)": _integers,
    "range generate_series(timestamp|instant, timestamp|instant, interval)": _times,
    "struct_extract array_extract(struct, text)": _field,
    "struct_pack row(any*)": _pack,
    "map_extract_value(map, ordered)": "try_element_at(#0, #1)",
    "map_keys(map)": "map_keys(#0)",
    "map_values(map)": "map_values(#0)",
    "map_contains(map, ordered)": "map_contains_key(#0, #1)",
}
