"""Values from YAML as SQL, with the types that Spark gives such literals."""

import datetime
import math
from decimal import Decimal

from seeknal_dagster.dialects.translate import translate_expression
from seeknal_dagster.engines.session import Session
from seeknal_dagster.errors import BuildError
from seeknal_dagster.sqltext import quote_spark_string


def literal(value: object, session: Session) -> str:
    """A YAML value as a literal of the same type on both engines."""
    if isinstance(value, str) and "\0" not in value:
        return session.string(value)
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
