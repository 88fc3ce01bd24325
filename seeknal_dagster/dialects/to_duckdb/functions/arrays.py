"""Arrays. Positions count from 1, except in `get` and `a[i]`."""

from seeknal_dagster.dialects.to_duckdb.functions.definition import Category
from seeknal_dagster.dialects.to_duckdb.semantics import intervals
from seeknal_dagster.dialects.to_duckdb.semantics.casts import cast
from seeknal_dagster.dialects.to_duckdb.semantics.clock import wall_clock
from seeknal_dagster.dialects.to_duckdb.semantics.coercion import (
    TypeMismatch,
    coerce,
    common_type,
    reject_mixed_text,
)
from seeknal_dagster.dialects.to_duckdb.semantics.logic import sort_key
from seeknal_dagster.dialects.to_duckdb.semantics.to_text import joined
from seeknal_dagster.dialects.to_duckdb.semantics.values import (
    Refusal,
    Value,
    each,
    fail,
    let,
    listed,
    once,
    typed,
    unless_null,
)
from seeknal_dagster.engines.datatypes import BIGINT, BOOLEAN, DATE, INT, STRING, array_of

category = Category("Array")

_NUMBERS = "array(3, 1, 3)"


def _with_element(array: Value, element: Value) -> tuple[Value, Value]:
    reject_mixed_text(array.type.element, element.type)
    type_ = common_type([array.type.element, element.type])
    return cast(array, array_of(type_)), cast(element, type_)


def _has_null(array: object) -> str:
    return f"list_position({array}, NULL) IS NOT NULL"


def _holds(array: object, element: str) -> str:
    """Unlike `list_contains`, this finds NULL."""
    return f"list_position({array}, {element}) IS NOT NULL"


def _distinct(array: Value, keeping: str = "true") -> Value:
    first = f"list_position({array}, _e) = _i"
    return typed(f"list_filter({array}, lambda _e, _i: {first} AND {keeping})", array.type)


def lookup(collection: Value, key: Value, *, base: int, lenient: bool = False) -> Value:
    """An array's element, counted from `base`, or a map's value."""
    type_ = collection.type
    if type_.name == "map":
        key_type = common_type([type_.children[0], key.type])
        if key_type != type_.children[0] and not (
            key_type.is_integer and type_.children[0].is_integer
        ):
            raise Refusal(f"Looking up {key.type} in {type_}")
        return typed(f"map_extract_value({collection}, {cast(key, key_type)})", type_.element)
    if type_.name != "array":
        raise TypeMismatch(f"Expected array or map, but got {type_}.")
    index = coerce(key, INT)
    size = f"len({collection})"
    outside = f"{index} >= {size} OR {index} < 0" if base == 0 else f"abs({index}::BIGINT) > {size}"
    missing = "NULL" if lenient else fail("The index is outside the array", index)
    at_zero = (
        f"WHEN {index} = 0 THEN {fail('Positions count from 1')} "
        if base and not index.constant
        else ""
    )
    found = f"list_extract({collection}, {index}::BIGINT + {1 - base})"
    return typed(
        f"CASE WHEN {collection} IS NULL THEN NULL {at_zero}"
        f"WHEN {outside} THEN {missing} ELSE {found} END",
        type_.element,
    )


@category.define("array(*values: same?)", "An array of the values.", ("1", [2, 3], "[1, 2, 3]"))
def _array(*values: Value) -> Value:
    return typed(f"[{listed(values)}]", array_of(common_type(value.type for value in values)))


@category.define(
    "size(input: any)",
    "The number of elements of an array or map.",
    (_NUMBERS, "3"),
    aliases="cardinality array_size",
)
def _size(value: Value) -> Value:
    if value.type.name not in ("array", "map"):
        raise TypeMismatch(f"Expected array or map, but got {value.type}.")
    return typed(f"{'len' if value.type.name == 'array' else 'cardinality'}({value})", INT)


@category.define(
    "array_contains(input: array, value: any)",
    "Whether it holds the value. NULL if not, when it holds a NULL.",
    (_NUMBERS, 1, "true"),
    null_is_answer=True,
)
def array_contains(array: Value, value: Value) -> Value:
    array, value = _with_element(array, value)
    found = f"list_contains({array}, {value}) OR ({_has_null(array)} AND NULL)"
    return typed(unless_null(found, value), BOOLEAN)


@category.define(
    "array_position(input: array, value: any)",
    "Where the value first occurs, or 0.",
    (_NUMBERS, 1, "2"),
)
def _array_position(array: Value, value: Value) -> Value:
    array, value = _with_element(array, value)
    return typed(unless_null(f"coalesce(list_position({array}, {value}), 0)", array, value), BIGINT)


category.add(
    "element_at(input: any, index: any)",
    "The element at a position, from -1 at the end, or a map's value.",
    (_NUMBERS, 2, "1"),
    lambda collection, key: lookup(collection, key, base=1),
    safe_when="typeof({input}) LIKE 'map%' "
    "OR abs(try_cast({index} AS BIGINT)) BETWEEN 1 AND size({input})",
    null_is_answer=True,
)
category.add(
    "try_element_at(input: any, index: any)",
    "As `element_at`, with NULL outside the array.",
    (_NUMBERS, 9, None),
    lambda collection, key: lookup(collection, key, base=1, lenient=True),
    null_is_answer=True,
)
category.add(
    "get(input: array, index: int)",
    "The element at an index counted from 0, or NULL.",
    (_NUMBERS, 1, "1"),
    lambda array, index: lookup(array, index, base=0, lenient=True),
    null_is_answer=True,
)


def sort_elements(array: Value, order: str, nulls: str) -> Value:
    if not array.type.element.children:
        return typed(f"list_sort({array}, '{order}', 'NULLS {nulls}')", array.type)
    positions = f"list_grade_up({each(array, sort_key)}, '{order}', 'NULLS {nulls}')"
    return typed(f"list_select({array}, {positions})", array.type)


@category.define(
    "sort_array(input: array, ascending: boolean = True)",
    "Sorts, with NULL as the smallest.",
    (_NUMBERS, "[1, 3, 3]"),
)
def _sort_array(array: Value, ascending: Value) -> Value:
    if ascending.require_constant("A sort direction"):
        return sort_elements(array, "ASC", "FIRST")
    return sort_elements(array, "DESC", "LAST")


category.add(
    "array_sort(input: array)",
    "Sorts upward, with NULL last.",
    (_NUMBERS, "[1, 3, 3]"),
    lambda array: sort_elements(array, "ASC", "LAST"),
)


def _add_extreme(name: str, word: str, order: str, result: str) -> None:
    def extreme(array: Value) -> Value:
        element = array.type.element
        sql = (
            f"{sort_elements(array, order, 'LAST')}[1]"
            if element.children
            else f"list_{name}({array})"
        )
        return typed(sql, element)

    category.add(
        f"array_{name}(input: array)",
        f"The {word} element.",
        (_NUMBERS, result),
        extreme,
        null_is_answer=True,
    )


_add_extreme("max", "largest", "DESC", "3")
_add_extreme("min", "smallest", "ASC", "1")


@category.define(
    "array_join(input: array, delimiter: string, null_replacement: string?)",
    "Joins the elements. NULLs are skipped, or replaced.",
    ("array('a', NULL, 'b')", "-", "a-b"),
)
def _array_join(array: Value, delimiter: Value, replacement: Value | None) -> Value:
    texts = cast(array, array_of(STRING))
    if replacement is None:
        return typed(joined(texts, delimiter), STRING)
    filled = each(texts, lambda element: typed(f"coalesce({element}, {replacement})", STRING))
    return typed(unless_null(joined(filled, delimiter), replacement), STRING)


category.add(
    "array_distinct(input: array)",
    "Keeps the first of equal elements.",
    (_NUMBERS, "[3, 1]"),
    _distinct,
)
category.add(
    "array_compact(input: array) -> input",
    "Removes NULLs.",
    ("array(1, NULL)", "[1]"),
    "list_filter({input}, lambda _e: _e IS NOT NULL)",
)


@category.define(
    "array_remove(input: array, value: any)", "Removes every such element.", (_NUMBERS, 3, "[1]")
)
def _array_remove(array: Value, value: Value) -> Value:
    array, value = _with_element(array, value)
    kept = f"list_filter({array}, lambda _e: _e IS DISTINCT FROM {value})"
    return typed(unless_null(kept, value), array.type)


def _add_extension(name: str, end: str, template: str, result: str) -> None:
    def extend(array: Value, value: Value) -> Value:
        array, value = _with_element(array, value)
        return typed(template.format(array=array, value=value), array.type)

    category.add(
        f"{name}(input: array, value: any)",
        f"Adds an element at the {end}.",
        ("array(1)", 2, result),
        extend,
    )


_add_extension("array_append", "end", "{array} || [{value}]", "[1, 2]")
_add_extension("array_prepend", "start", "[{value}] || {array}", "[2, 1]")


@category.define(
    "array_insert(input: array, position: int, value: any)",
    "Inserts an element, from -1 at the end. NULLs fill any gap.",
    ("array(1, 3)", 2, 2, "[1, 2, 3]"),
    safe_when="{position} <> 0",
)
def _array_insert(array: Value, position: Value, value: Value) -> Value:
    array, value = _with_element(array, value)

    def after(kept: str) -> str:
        before = f"list_resize({array}, greatest({kept}, 0))"
        gap = f"list_resize([]::{array.type.duckdb}, greatest(-{kept}, 0))"
        return f"{before} || [{value}] || {gap} || {array}[greatest({kept}, 0) + 1:]"

    kept = (
        f"CASE sign({position}) WHEN 1 THEN {position} - 1 "
        f"WHEN -1 THEN len({array}) + {position} + 1 "
        f"ELSE {fail('Positions count from 1')} END"
    )
    return typed(unless_null(let(kept, after), array, position), array.type)


category.add(
    "array_union(input: same, other: same)",
    "The distinct elements of either array.",
    (_NUMBERS, [1, 2], "[3, 1, 2]"),
    lambda left, right: once(_distinct, typed(f"{left} || {right}", left.type)),
)
category.add(
    "array_intersect(input: same, other: same)",
    "The distinct elements of both arrays.",
    (_NUMBERS, [1, 2], "[1]"),
    lambda left, right: typed(unless_null(_distinct(left, _holds(right, "_e")), right), left.type),
)
category.add(
    "array_except(input: same, other: same)",
    "The distinct elements that the other array lacks.",
    (_NUMBERS, [1, 2], "[3]"),
    lambda left, right: typed(
        unless_null(_distinct(left, f"NOT {_holds(right, '_e')}"), right), left.type
    ),
)
category.add(
    "arrays_overlap(input: same, other: same) -> boolean",
    "Whether the arrays share an element. NULL if not, when one holds a NULL.",
    (_NUMBERS, [1, 2], "true"),
    "list_has_any({input}, {other}) OR (len({input}) > 0 AND len({other}) > 0 "
    f"AND {_has_null('{input} || {other}')} AND NULL)",
    null_is_answer=True,
)


@category.define(
    "slice(input: array, start: int, length: int)",
    "Part of the array. A negative start counts from the end.",
    (_NUMBERS, 2, 2, "[1, 3]"),
    safe_when="{start} <> 0 AND {length} >= 0",
)
def _slice(array: Value, start: Value, length: Value) -> Value:
    first = f"if({start} < 0, len({array}) + {start} + 1, {start})"
    sql = (
        f"CASE WHEN {start} = 0 OR {length} < 0 "
        f"THEN {fail('A slice starts at 1, and has no negative length')} "
        f"WHEN {first} < 1 THEN [] ELSE list_slice({array}, {first}, {first} + {length} - 1) END"
    )
    return typed(unless_null(sql, array, start, length), array.type)


@category.define(
    "flatten(input: array)", "Joins an array of arrays.", ("array(array(1), array(2))", "[1, 2]")
)
def _flatten(array: Value) -> Value:
    return typed(f"CASE WHEN NOT {_has_null(array)} THEN flatten({array}) END", array.type.element)


category.add(
    "array_repeat(input: any, count: int)",
    "An array of the value, that many times.",
    ("'a'", 2, "[a, a]"),
    lambda value, count: typed(
        f"list_transform(range({count}), lambda _i: {value})", array_of(value.type)
    ),
)


@category.define(
    "sequence(input: any, stop: any, step: any?)",
    "The whole numbers or dates from the input to `stop`.",
    ("1", 7, 3, "[1, 4, 7]"),
    safe_when="{input} = {stop} OR ({input} < {stop}) = ({input} + {step} > {input})",
)
def _sequence(start: Value, stop: Value, step: Value | None) -> Value:
    type_ = common_type(v.type for v in (start, stop, step) if v and v.type.name != "interval")
    start, stop = cast(start, type_), cast(stop, type_)
    if type_.is_integer:
        stride = f"if({start} <= {stop}, 1, -1)" if step is None else step.sql
        series, sign = f"generate_series({start}, {stop}, {stride})", f"sign({stride})"
    elif type_.is_temporal and (step is None or step.type.labels):
        stride = f"to_days(if({start} <= {stop}, 1, -1))" if step is None else step.sql
        if type_ == DATE and step and step.type.labels[1] not in ("year", "month", "day"):
            raise Refusal(f"A sequence of dates by {step.type}")
        first, last = wall_clock(start), wall_clock(stop)
        series = f"generate_series({first}, {last}, {stride})"
        if step and intervals.counts_months(step.type):
            # Each element is reckoned from the first, so that a short month shortens no other.
            moved = f"list_transform({series}, lambda _e, _i: {first} + {stride} * (_i - 1))"
            inside = f"_e BETWEEN least({first}, {last}) AND greatest({first}, {last})"
            series = f"list_filter({moved}, lambda _e: {inside})"
        sign = f"sign(epoch({stride}))"
    else:
        raise Refusal(f"A sequence of {type_}")
    is_endless = f"{start} <> {stop} AND {sign} <> if({start} < {stop}, 1, -1)"
    endless = fail("The step leads away from the stop")
    sql = f"CASE WHEN {is_endless} THEN {endless} WHEN {sign} = 0 THEN [{start}] ELSE {series} END"
    return typed(unless_null(sql, start, stop), array_of(type_))
