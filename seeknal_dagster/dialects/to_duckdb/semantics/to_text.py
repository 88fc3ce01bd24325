"""Writing values as Spark's cast to string does."""

from seeknal_dagster.dialects.to_duckdb.semantics.clock import (
    has_plain_year,
    signed_year,
    wall_clock,
)
from seeknal_dagster.dialects.to_duckdb.semantics.values import (
    Refusal,
    Value,
    each,
    fields,
    let,
    map_entries,
    once,
    text,
    typed,
)
from seeknal_dagster.engines.datatypes import STRING


def to_text(value: Value) -> Value:
    return value if value.type == STRING else once(lambda v: typed(_write(v), STRING), value)


def joined(texts: object, separator: Value) -> str:
    """The texts of a list that are not NULL. An empty list gives an empty text."""
    if separator.constant is None:  # DuckDB's own function takes only a constant.
        whole = joined(f"list_transform({texts}, lambda _t: {separator} || _t)", text(""))
        return f"substring({whole}, length({separator}) + 1)"
    # Inside a CASE, `array_to_string` computes its list twice for every row.
    empty = f"CASE WHEN {texts} IS NOT NULL THEN '' END"
    return f"coalesce(list_aggr({texts}, 'string_agg', {separator}), {empty})"


def _write(value: Value) -> str:
    type_ = value.type
    if type_.is_floating:
        return _write_floating(value)
    if type_.is_temporal:
        return once(_write_time, wall_clock(value) if type_.is_timestamp else value).sql
    if type_.is_decimal and type_.precision == type_.scale:
        return rf"regexp_replace(CAST({value} AS VARCHAR), '^(-?)\.', '\10.')"
    match type_.name:
        case "binary":
            return f"decode({value})"
        case "array":
            return f"'[' || {joined(each(value, _member), text(', '))} || ']'"
        case "map":
            entries = each(map_entries(value), lambda entry: _members(entry, " -> "))
            return f"'{{' || {joined(entries, text(', '))} || '}}'"
        case "struct":
            return f"CASE WHEN {value} IS NOT NULL THEN '{{' || {_members(value, ', ')} || '}}' END"
        case "interval":
            return _write_interval(value)
    return value.sql


def _member(value: Value) -> Value:
    return Value(f"coalesce({to_text(value)}, 'null')", STRING)


def _members(struct: Value, separator: str) -> Value:
    members = (_member(member).sql for member in fields(struct).values())
    return Value("(" + f" || '{separator}' || ".join(members) + ")", STRING)


def java_text(value: Value) -> str:
    """As a cast, but Java's own text of a decimal below a millionth is like `1.20E-7`."""
    scale = value.type.scale
    if scale <= 6:
        return to_text(value).sql

    def scientific(digits: str) -> str:
        number = f"if({value} < 0, '-', '') || {digits}[1] || rtrim('.' || {digits}[2:], '.')"
        return f"{number} || 'E' || (length({digits}) - {scale + 1})"

    digits = f"coalesce(nullif(ltrim(CAST({value} AS VARCHAR), '-0.'), ''), '0')"
    return f"if(abs({value}) < 0.000001, {let(digits, scientific)}, {to_text(value)})"


def _fewest_digits(value: Value) -> str:
    """The shortest text that reads back as the number. Java takes two digits if they are closer."""
    written = f"CAST({value} AS VARCHAR)"
    rounded = [f"format('{{:.{places}e}}', CAST({value} AS DOUBLE))" for places in range(1, 9)]
    if value.type.name == "double":
        return f"if(abs({value}) BETWEEN 5e-324 AND 1e-322, {rounded[0]}, {written})"
    # For some floats, DuckDB writes all the digits of its double.
    is_tiny = f"abs({value}) BETWEEN 1e-46 AND 1e-37"
    tries = " ".join(
        f"WHEN {is_tiny if places < 5 else 'true'} AND TRY_CAST({text} AS FLOAT) = {value} "
        f"THEN CAST(CAST({text} AS DOUBLE) AS VARCHAR)"
        for places, text in enumerate(rounded, 1)
    )
    is_short = f"length({written}) <= 8 OR {written} <> CAST(CAST({value} AS DOUBLE) AS VARCHAR)"
    return f"CASE WHEN ({is_short}) AND NOT {is_tiny} THEN {written} {tries} END"


def _write_floating(value: Value) -> str:
    """Java's notation: plain from 0.001 up to ten million, and otherwise like `1.5E10`."""

    def scientific(written: str) -> str:
        mantissa = f"split_part({written}, 'e', 1)"
        padded = f"replace({mantissa}, '.', '')"
        exponent = (
            f"coalesce(TRY_CAST(split_part({written}, 'e', 2) AS INTEGER), 0) "
            f"+ instr({mantissa} || '.', '.') - 2 - length({padded}) + length(ltrim({padded}, '0'))"
        )
        number = let(
            f"trim({padded}, '0')",
            lambda digits: f"{digits}[1] || '.' || coalesce(nullif({digits}[2:], ''), '0')",
        )
        return f"{number} || 'E' || CAST({exponent} AS VARCHAR)"

    def in_notation(written: str) -> str:
        magnitude = let(f"ltrim({written}, '-')", scientific)
        return (
            f"CASE WHEN abs({value}) >= 1e-3 AND abs({value}) < 1e7 OR {value} = 0 "
            f"THEN {written} WHEN isnan({value}) THEN 'NaN' "
            f"ELSE if({value} < 0, '-', '') || if(isinf({value}), 'Infinity', {magnitude}) END"
        )

    return let(_fewest_digits(value), in_notation)


def _write_time(moment: Value) -> Value:
    written = f"CAST({moment} AS VARCHAR)"
    after_year = rf"regexp_replace({written}, '^\d+| \(BC\)', '', 'g')"
    return Value(
        f"if({has_plain_year(moment)}, {written}, {signed_year(moment)} || {after_year})", STRING
    )


def _write_interval(value: Value) -> str:
    if value.type.labels == ("day", "day"):
        return f"'INTERVAL ''' || epoch_us({value}) // 86400000000 || ''' DAY'"
    if value.type.labels != ("day", "second"):
        raise Refusal(f"A cast from {value.type} to string")
    size = f"abs(epoch_us({value}))"
    return (
        f"'INTERVAL ''' || if(epoch_us({value}) < 0, '-', '') || {size} // 86400000000 || ' ' "
        f"|| CAST(make_timestamp({size}) AS TIME) || ''' DAY TO SECOND'"
    )
