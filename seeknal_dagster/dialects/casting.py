"""Casts for steps, with Spark's meaning on either engine."""

from seeknal_dagster.engines.datatypes import STRING, DataType, parse_type
from seeknal_dagster.engines.session import Session
from seeknal_dagster.errors import BuildError
from seeknal_dagster.sqltext import quote_spark_string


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
        pattern = quote_spark_string(format or "")
        if reads:
            reader = "try_to_timestamp" if lenient else "to_timestamp"
            expression = f"{reader}(CAST({expression} AS STRING), {pattern})"
        elif writes:
            expression = f"date_format({expression}, {pattern})"
        return f"{'TRY_CAST' if lenient else 'CAST'}({expression} AS {target.spark})"
    from seeknal_dagster.dialects.to_duckdb.semantics.casts import cast_stored

    return cast_stored(expression, from_type, target, format if reads or writes else None, lenient)
