"""The same typed rows in both engines, and results in a form that compares across them."""

import datetime
import math
from functools import partial
from typing import NamedTuple

from seeknal_dagster.dialects.casting import column_type
from seeknal_dagster.dialects.literals import spark_literal
from seeknal_dagster.engines.datatypes import parse_type


class Result(NamedTuple):
    names: list
    types: list
    rows: list


def load(session, view, schema, rows):
    """Make `view` hold `rows`. `schema` maps names to Spark types; text is cast to its type."""
    types = [parse_type(text) for text in schema.values()]
    cells = [
        ", ".join(_typed(*cell, session.dialect) for cell in zip(row, types, strict=True))
        for row in rows or [[None] * len(types)]
    ]
    names = ", ".join(map(session.identifier, schema))
    kind = "VIEW" if session.dialect == "spark" else "TABLE"
    session.execute(
        f"CREATE OR REPLACE TEMPORARY {kind} {view} AS "
        f"SELECT * FROM (VALUES ({'), ('.join(cells)})) AS loaded({names}) WHERE {bool(rows)}"
    )


def _typed(value, type_, dialect):
    return f"CAST({_written(value, type_, dialect)} AS {getattr(type_, dialect)})"


def _written(value, type_, dialect):
    inner = partial(_typed, dialect=dialect)
    on_spark = dialect == "spark"
    if value is None:
        return "NULL"
    if type_.name == "array":
        items = ", ".join(inner(item, type_.element) for item in value)
        return f"array({items})" if on_spark else f"[{items}]"
    if type_.name == "map":
        pairs = [tuple(map(inner, pair, type_.children, strict=True)) for pair in value.items()]
        if on_spark:
            return f"map({', '.join(map(', '.join, pairs))})"
        return f"MAP {{{', '.join(map(': '.join, pairs))}}}"
    if type_.name == "struct":
        values = value.values() if isinstance(value, dict) else value
        return f"{'struct' if on_spark else 'row'}({', '.join(map(inner, values, type_.children, strict=True))})"
    if isinstance(value, bytes):
        return f"unhex('{value.hex()}')"
    return spark_literal(str(value)) if on_spark else "'" + str(value).replace("'", "''") + "'"


def fetch(session, query, *, ordered=False):
    """Run a query. Results of the two engines are equal when names, types and values are."""
    columns = session.columns(query)
    types = [column_type(column.type, session) for column in columns]
    rows = [tuple(map(comparable, row, types, strict=True)) for row in session.rows(query)]
    return Result(
        [column.name for column in columns],
        [comparable_type(type_) for type_ in types],
        rows if ordered else sorted(rows, key=repr),
    )


def comparable_type(type_):
    # DuckDB has one interval type.
    return "interval" if type_.name == "interval" else type_.duckdb


def comparable(value, type_):
    if value is None:
        return None
    match type_.name:
        case "float" | "double":
            # The last bit of a transcendental function depends on the maths library.
            return "NaN" if math.isnan(value) else float(f"{value:.14g}") + 0.0
        case "timestamp":
            return value.astimezone(datetime.UTC).replace(tzinfo=None)
        case "binary":
            return bytes(value)
        case "array":
            return [comparable(item, type_.element) for item in value]
        case "map":
            pairs = (
                tuple(map(comparable, pair, type_.children, strict=True)) for pair in value.items()
            )
            return dict(sorted(pairs, key=repr))
        case "struct":
            values = value.values() if isinstance(value, dict) else value
            return tuple(map(comparable, values, type_.children, strict=True))
    return value
