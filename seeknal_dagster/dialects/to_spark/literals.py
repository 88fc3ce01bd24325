"""Constants of the plan as Spark literals of the same type."""

import datetime
import math
from decimal import Decimal
from typing import Any

from seeknal_dagster.dialects.to_spark.binder import Binder, Node
from seeknal_dagster.dialects.to_spark.refusal import Untranslatable
from seeknal_dagster.dialects.to_spark.values import (
    Interval,
    Value,
    kind_of,
    spark_type,
    spelling,
    string,
)
from seeknal_dagster.sqltext import quote_string

_EPOCH = datetime.datetime(1970, 1, 1)
_SUFFIXES = {"tinyint": "Y", "smallint": "S", "int": "", "bigint": "L", "double": "D"}
FOLDED_KINDS = {
    *("int", "huge", "decimal", "float", "double", "bool", "text"),
    *("date", "timestamp", "instant", "interval"),
}


def null(duckdb: str) -> Value:
    if duckdb == "INTERVAL":
        return Value("", duckdb, interval=Interval(days="CAST(NULL AS int)"))
    is_typed = kind_of(duckdb) != "null"
    return Value(f"CAST(NULL AS {spark_type(duckdb).spark})" if is_typed else "NULL", duckdb)


def read_constant(node: Node, duckdb: str = "") -> Value:
    duckdb = duckdb or spelling(node["type"])
    if node["is_null"]:
        return null(duckdb)
    held = node["value"]
    if kind_of(duckdb) == "list" and held["children"]:
        items = (read_constant(item, duckdb[:-2]).sql for item in held["children"])
        return Value(f"array({', '.join(items)})", duckdb)
    if kind_of(duckdb) == "list":
        return Value(f"CAST(array() AS {spark_type(duckdb).spark})", duckdb)
    if isinstance(held, dict) and "upper" in held:
        held = (held["upper"] << 64) + held["lower"]
    if kind_of(duckdb) == "decimal":
        held = Decimal(f"{held}E-{spark_type(duckdb).scale}")
    return literal(held, duckdb)


def literal(held: Any, duckdb: str) -> Value:
    """`held` counts days for a date, and microseconds for a timestamp, since 1970."""
    if duckdb == "INTERVAL":
        parts = Interval(*(_signed(str(held[part])) for part in Interval._fields))
        return Value("", duckdb, interval=parts)
    return Value(_written(held, duckdb), duckdb, constant=held)


def _written(held: Any, duckdb: str) -> str:
    type_ = spark_type(duckdb)
    match kind_of(duckdb):
        case "text":
            return string(held)
        case "bool":
            return str(held).upper()
        case "int" | "double" if math.isfinite(held):
            suffix = _SUFFIXES[type_.name]
            return _signed(f"{float(held) if type_.is_floating else held}{suffix}")
        case "float" | "double":
            return f"CAST('{held}' AS {type_.spark})"
        case "decimal" | "huge" | "unsigned":
            return f"CAST({Decimal(held):f} AS {type_.spark})"
        case "date":
            return f"DATE '{_moment(days=held).date()}'"
        case "timestamp":
            return f"TIMESTAMP_NTZ '{_moment(microseconds=held)}'"
        case "instant":
            return f"TIMESTAMP '{_moment(microseconds=held)}Z'"
    raise Untranslatable(f"A literal of type {duckdb}")


def _signed(number: str) -> str:
    return f"({number})" if number.startswith("-") else number


def _moment(**elapsed: int) -> datetime.datetime:
    try:
        return _EPOCH + datetime.timedelta(**elapsed)
    except OverflowError:
        raise Untranslatable("A date outside the years 1 to 9999") from None


def folded_cast(value: Value, duckdb: str, binder: Binder) -> Value | None:
    """A literal of another type, as DuckDB itself reads it. None if the cast fails."""
    source = f"CAST({quote_string(str(value.constant))} AS {value.duckdb})"
    result = f"TRY_CAST({source} AS {duckdb})"
    if binder.evaluate(f"{result} IS NULL"):
        return None
    kind = kind_of(duckdb)
    if kind in ("date", "timestamp", "instant") and binder.evaluate(f"isinf({result})"):
        raise Untranslatable("An infinite date")
    if kind == "interval":
        months, days, micros = binder.evaluate(
            f"[year(i) * 12 + month(i), day(i), hour(i) * 3600000000 + minute(i) * 60000000"
            f" + microsecond(i)] FROM (SELECT {result} AS i)"
        )
        return literal({"months": months, "days": days, "micros": micros}, duckdb)
    readings = {"date": "{} - DATE '1970-01-01'", "timestamp": "epoch_us({})"}
    reading = readings.get("timestamp" if kind == "instant" else kind, "{}")
    return literal(binder.evaluate(reading.format(result)), duckdb)
