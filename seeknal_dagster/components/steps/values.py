"""Types and constants as Spark treats them, for either engine."""

import math
from collections.abc import Iterable, Sequence
from datetime import date, datetime

from seeknal_dagster.components.column_types import data_type, holds_any_text
from seeknal_dagster.components.steps.options import Scalar
from seeknal_dagster.components.steps.scope import StepError
from seeknal_dagster.components.steps.table import Table
from seeknal_dagster.dialects.casting import cast
from seeknal_dagster.engines import datatypes
from seeknal_dagster.engines.datatypes import DataType
from seeknal_dagster.errors import BuildError

_PYTHON_TYPES = {
    bool: datatypes.BOOLEAN,
    int: datatypes.BIGINT,
    float: datatypes.DOUBLE,
    date: datatypes.DATE,
    datetime: datatypes.TIMESTAMP,
}


def kind_of(spelling: str, table: Table) -> DataType:
    return data_type(spelling, table.session.dialect)


def spelled(kind: DataType, table: Table) -> str:
    return kind.spark if table.on_spark else kind.duckdb


def _is_exotic(kind: DataType) -> bool:
    """Whether the engines' types differ so much that each must use its own casts."""
    return kind.name in ("interval", "time") or kind.name.isupper()


def converted(sql: str, spelling: str, kind: DataType, table: Table) -> str:
    if kind_of(spelling, table) == kind and (kind != datatypes.STRING or holds_any_text(spelling)):
        return sql
    if _is_exotic(kind) or _is_exotic(kind_of(spelling, table)):
        return f"CAST({sql} AS {spelled(kind, table)})"
    return cast(sql, spelling, kind, table.session)


def as_text(sql: str, spelling: str, table: Table) -> str:
    return converted(sql, spelling, datatypes.STRING, table)


def text_of(value: Scalar) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def constant(value: Scalar, spelling: str, table: Table) -> str:
    """A value from YAML, cast to one of the engine's types."""
    kind = kind_of(spelling, table)
    if value is None:
        return f"CAST(NULL AS {spelling})"
    if isinstance(value, int | float) and math.isfinite(value):
        if kind == datatypes.BOOLEAN:
            value = bool(value)
        elif kind.is_integer or (kind.is_numeric and isinstance(value, bool)):
            value = int(value)
    text = table.session.string(text_of(value))
    if holds_any_text(spelling):
        return text
    if kind == datatypes.VOID:
        return constant(value, spelled(type_for([value]), table), table)
    if isinstance(value, str) and kind != datatypes.STRING:
        text = converted(text, spelled(datatypes.STRING, table), kind, table)
        _refuse_unfit(text, value, kind, table)
    return f"CAST({text} AS {spelling})"


def _refuse_unfit(sql: str, value: str, kind: DataType, table: Table) -> None:
    """Fail today, and not on the day when a row first needs the value."""
    try:
        table.session.rows(f"SELECT {sql}")
    except BuildError as error:
        raise StepError(f"'{value}' is not a value of type {kind}.") from error


def type_for(values: Iterable[Scalar]) -> DataType:
    """The type that holds all of some values from YAML."""
    kinds = {_PYTHON_TYPES.get(type(v), datatypes.STRING) for v in values if v is not None}
    if kinds == {datatypes.BIGINT, datatypes.DOUBLE}:
        return datatypes.DOUBLE
    return kinds.pop() if len(kinds) == 1 else datatypes.STRING


def unified(operands: Sequence[tuple[str, str]], subject: str, table: Table) -> list[str]:
    """Expressions, each with its type, cast to the type in which Spark would combine them."""
    if len({spelling for _, spelling in operands}) == 1:
        return [sql for sql, _ in operands]
    from seeknal_dagster.dialects.to_duckdb.semantics.coercion import common_type

    try:
        common = common_type(kind_of(spelling, table) for _, spelling in operands)
    except BuildError as error:
        raise StepError(f"{subject}: {error}") from error
    return [converted(sql, spelling, common, table) for sql, spelling in operands]
