"""DuckDB's casts: it rounds where Spark cuts off, and writes numbers its own way."""

from dataclasses import replace

from seeknal_dagster.dialects.to_spark import from_text
from seeknal_dagster.dialects.to_spark.refusal import Untranslatable
from seeknal_dagster.dialects.to_spark.values import Value, fill, kind_of, let, spark_type
from seeknal_dagster.engines.datatypes import DataType, as_decimal

EXACT = ("int", "unsigned", "huge", "decimal")
REAL = ("float", "double")
TIMES = ("date", "timestamp", "instant")
_PLAIN = "#CAST(#0 AS #T)"
# Java's own text for a real number is not always the shortest that reads back as it.
_SHORTEST = (
    "filter(transform(sequence(0, 16), _digits_ -> format_string('%.' || _digits_ || 'e', "
    "#0)), _text_ -> CAST(_text_ AS double) = #0)[0]"
)
_REAL_TEXT = (
    "CASE WHEN (#0 <> 0 AND (abs(#0) < 1E-3 OR abs(#0) >= 1E7)) IS NOT TRUE "
    "THEN CAST(#0 AS string) "
    "WHEN isnan(#0) OR abs(#0) = double('inf') THEN replace(lower(#0), 'inity') ELSE "
    + let(
        "_shortest_",
        _SHORTEST,
        "IF(CAST(substring_index(_shortest_, 'e', -1) AS int) BETWEEN -4 AND 15, regexp_replace("
        "CAST(CAST(_shortest_ AS decimal(38,21)) AS string), '(?<=[0-9])0+$', ''), _shortest_)",
    )
    + " END"
)
_CASTS = {
    (source, target): template
    for sources, targets, template in [
        (("bool", *EXACT), ("decimal", *REAL), _PLAIN),
        (("bool", "int", "unsigned", "huge"), ("int", "huge", "text"), _PLAIN),
        ((*EXACT, *REAL), ("bool",), "(#0 <> 0)"),
        (("decimal",), ("int", "huge"), "#CAST(round(#0) AS #T)"),
        (REAL, ("int",), "#CAST(IF(rint(#0) = 9223372036854775808D, 1E19, rint(#0)) AS #T)"),
        (("float",), ("double",), _PLAIN),
        (TIMES, TIMES, _PLAIN),
        (("date", "timestamp"), ("text",), _PLAIN),
        (("instant",), ("text",), "(CAST(#0 AS string) || '+00')"),
        (("double",), ("text",), _REAL_TEXT),
        (
            ("double",),
            ("float",),
            "IF(abs(CAST(#0 AS float)) = float('inf') AND abs(#0) < double('inf'), "
            "#CAST('out of range' AS float), CAST(#0 AS float))",
        ),
    ]
    for source in sources
    for target in targets
}


def cast(value: Value, duckdb: str, *, lenient: bool = False) -> Value:
    if value.duckdb == duckdb:
        return value
    target = spark_type(duckdb)
    template = _template(value, duckdb, lenient).replace("#CAST", "TRY_CAST" if lenient else "CAST")
    sql = fill(template.replace("#T", "#1"), value, target.spark)
    result = Value(sql, duckdb, value.name)
    if value.kind in EXACT and target.is_decimal and _holds(target, as_decimal(value.type)):
        return replace(result, narrow=value.narrow or value)
    return result


def _holds(wide: DataType, narrow: DataType) -> bool:
    digits = wide.precision - wide.scale >= narrow.precision - narrow.scale
    return digits and wide.scale >= narrow.scale


def _template(value: Value, duckdb: str, lenient: bool) -> str:
    source, kind, target = value.kind, kind_of(duckdb), spark_type(duckdb)
    if source == "null" or (value.duckdb == '"NULL"[]' and kind == "list"):
        return "CAST(#0 AS #T)"
    if template := _CASTS.get((source, kind)):
        return template
    if source == "text" and (template := from_text.template(kind, target, lenient)):
        return template
    if source in REAL and kind == "decimal":
        return _real_to_decimal(target)
    if (source, kind) == ("decimal", "text"):
        has_units = value.type.precision > value.type.scale
        return _PLAIN if has_units else "replace(CAST(#0 AS string), '0.', '.')"
    if source == kind == "list":
        item = cast(Value("_item_", value.duckdb[:-2]), duckdb[:-2], lenient=lenient)
        return f"transform(#0, _item_ -> {item.sql})"
    raise Untranslatable(f"A cast from {value.duckdb} to {duckdb}")


def _real_to_decimal(target: DataType) -> str:
    """Through integers, since Spark would round the number's text instead of its value."""
    units = "#CAST(_units_ AS bigint)"
    if target.precision > 18:
        high, low = 2**64, 2**32
        units = (
            f"(#CAST(_units_ / {high}D AS bigint) * {high}BD + #CAST(_units_ % {high}D / {low}D "
            f"AS bigint) * {low}BD + #CAST(_units_ % {low}D AS bigint))"
        )
    scaled = f"#CAST({units} || 'E-{target.scale}' AS #T)"
    return let("_units_", f"round(#0 * 1E{target.scale})", scaled)
