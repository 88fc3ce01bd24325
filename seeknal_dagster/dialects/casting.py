"""Types, casts and literals for steps, with Spark's meaning on either engine."""

import datetime
import math
import re
from dataclasses import replace
from decimal import Decimal
from functools import partial

from seeknal_dagster.dialects.to_duckdb.semantics import casts
from seeknal_dagster.dialects.to_duckdb.semantics.clock import wall_clock
from seeknal_dagster.dialects.to_duckdb.semantics.date_patterns import format_time, parse_time
from seeknal_dagster.dialects.to_duckdb.semantics.values import once, stored, text
from seeknal_dagster.dialects.translate import translate_expression
from seeknal_dagster.engines.datatypes import STRING, DataType, parse_type
from seeknal_dagster.engines.session import Session
from seeknal_dagster.errors import BuildError
from seeknal_dagster.sqltext import quote_spark_string


def type_name(name: str, session: Session) -> str:
    """A type as users write it, as the engine spells it. `timestamp` is Spark's."""
    parsed = parse_type(name)
    return parsed.duckdb if session.dialect == "duckdb" else parsed.spark


def column_type(spelling: str, session: Session) -> DataType:
    """The type of one of the session's columns. Corresponding types of two engines are equal."""
    return parse_type(spelling, session.dialect)


def cast(
    expression: str,
    from_type: str,
    to_type: str | DataType,
    session: Session,
    *,
    format: str | None = None,
    lenient: bool = False,
) -> str:
    """Spark's ANSI cast of an expression that is already in the engine's SQL.

    `from_type` is as the session spells it. `to_type` is as users write it; pass a column's type
    through `column_type`. `format` is a Spark date pattern, for reading or writing text.
    """
    target = parse_type(to_type) if isinstance(to_type, str) else to_type
    source = column_type(from_type, session)
    reads = format is not None and target.is_temporal and not source.is_temporal
    writes = format is not None and target == STRING and source.is_temporal
    if format is not None and not (reads or writes or target.is_temporal):
        raise BuildError(
            f"`format` is for a cast between text and a time, not {source} to {target}."
        )
    if session.dialect == "spark":
        pattern = spark_literal(format)
        if reads:
            reader = "try_to_timestamp" if lenient else "to_timestamp"
            expression = f"{reader}(CAST({expression} AS STRING), {pattern})"
        elif writes:
            expression = f"date_format({expression}, {pattern})"
        return f"{'TRY_CAST' if lenient else 'CAST'}({expression} AS {target.spark})"
    value = stored(f"({expression})", from_type)
    value = replace(value, is_atom=bool(re.fullmatch(r'"[^"]*"', expression)))
    if reads:
        value = once(
            partial(parse_time, pattern=str(format), lenient=lenient), casts.cast(value, STRING)
        )
    elif writes:
        value = once(partial(format_time, pattern=str(format)), wall_clock(value))
    return casts.cast(value, target, lenient=lenient).sql


def literal(value: object, session: Session) -> str:
    """A YAML value as a literal of the same type on both engines."""
    if isinstance(value, str):
        return spark_literal(value) if session.dialect == "spark" else text(value).sql

    if value is None or (isinstance(value, int) and 0 <= value < 2**31):
        return spark_literal(value)
    return translate_expression(spark_literal(value), dialect="spark", session=session, columns=())


def spark_literal(value: object) -> str:
    """A YAML value as it would be typed in Spark SQL, so `1.5` is an exact decimal."""
    match value:
        case None:
            return "NULL"
        case float() if not math.isfinite(value):
            return f"CAST('{value}' AS DOUBLE)"
        case bool() | int() | float() | Decimal():
            return f"({value})" if value < 0 else str(value)
        case str():
            return quote_spark_string(value)
        case bytes():
            return f"X'{value.hex()}'"
        case datetime.datetime():
            return f"TIMESTAMP '{value.isoformat(' ')}'"
        case datetime.date():
            return f"DATE '{value}'"
        case list() | tuple():
            return f"array({', '.join(map(spark_literal, value))})"
        case dict():
            return (
                f"map({', '.join(spark_literal(part) for pair in value.items() for part in pair)})"
            )
    raise BuildError(f"{value!r} cannot be written as a SQL literal.")
