"""Which stored types Spark reads and writes with the values that DuckDB sees."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from seeknal_dagster.engines.datatypes import INT, STRING, VOID, DataType, parse_type
from seeknal_dagster.errors import BuildError, NotOnSpark
from seeknal_dagster.results import Column

if TYPE_CHECKING:
    from duckdb.sqltypes import DuckDBPyType
    from pyspark.sql import DataFrame, types

_ONLY_ON_DUCKDB = re.compile(r"HUGEINT|\bU[A-Z]*INT|JSON|TIMESTAMP_M?S|\[\d+\]")
_DUCKDB_TYPE = "seeknal.duckdb_type"
_NESTED = ("list", "array", "map", "struct")
# Spark would read the others as something else, or not at all. An ENUM would sort as text.
_READABLE = {
    *("tinyint", "smallint", "integer", "bigint", "hugeint", "float", "double", "decimal"),
    *("utinyint", "usmallint", "uinteger", "ubigint", "boolean", "varchar", "blob", "date"),
    *("timestamp", "timestamp_s", "timestamp_ms", "timestamp with time zone"),
}


class _StandIn(str):
    """A Spark type that holds a column of a type which only DuckDB has."""

    duckdb: str


def remembering(frame: DataFrame, columns: Sequence[Column]) -> DataFrame:
    """Note DuckDB's own types, since `//` or a cast treats a HUGEINT unlike a DECIMAL(38,0).

    Spark hands a column's metadata on for as long as the column is only selected or renamed.
    """
    if not any(map(needs_stand_in, columns)):
        return frame
    frame = frame.toDF(*(f"c{at}" for at in range(len(columns))))
    return frame.select(
        *(
            frame[at].alias(c.name, metadata={_DUCKDB_TYPE: c.type} if needs_stand_in(c) else {})
            for at, c in enumerate(columns)
        )
    )


def needs_stand_in(column: Column) -> bool:
    return _ONLY_ON_DUCKDB.search(column.type) is not None


def columns_of(frame: DataFrame) -> tuple[Column, ...]:
    columns = []
    for field in frame.schema.fields:
        type, own = spelling(field.dataType), field.metadata.get(_DUCKDB_TYPE)
        if own and parse_type(own, "duckdb").spark == type:
            type = _StandIn(type)
            type.duckdb = own
        columns.append(Column(field.name, type))
    return tuple(columns)


def on_duckdb(column: Column) -> Column:
    """One of Spark's columns, as DuckDB SQL should see it."""
    type = column.type
    return Column(
        column.name, type.duckdb if isinstance(type, _StandIn) else parse_type(type).duckdb
    )


def stored_as(column: Column) -> str:
    """A narrower type, such as UTINYINT, is not restored: a union may have added other values."""
    return "HUGEINT" if on_duckdb(column).type == "HUGEINT" else storable_type(column).duckdb


def readable_type(column: Column) -> DataType:
    """The Spark type that holds every value of one of DuckDB's columns."""
    from duckdb import sqltype

    if not _is_readable(sqltype(column.type)):
        raise NotOnSpark(f"Spark cannot read the column '{column.name}' of type {column.type}.")
    return parse_type(column.type, "duckdb")


def _is_readable(type: DuckDBPyType) -> bool:
    if type.id not in _NESTED:
        return type.id in _READABLE
    return all(isinstance(m, int) or _is_readable(m) for _, m in type.children)  # type: ignore[arg-type]


def storable_type(column: Column) -> DataType:
    """The type in which Spark writes one of its own columns, so that DuckDB can read it."""

    def storable(type: DataType) -> DataType:
        if type.name in ("interval", "time"):
            raise BuildError(type.name)
        return INT if type == VOID else replace(type, children=tuple(map(storable, type.children)))

    try:
        return storable(parse_type(column.type))
    except BuildError:
        raise NotOnSpark(
            f"Spark cannot store the column '{column.name}' of type {column.type}. "
            "Cast it to a number or to text."
        ) from None


def spelling(type: types.DataType) -> str:
    """Unlike `simpleString`, it quotes a struct's field names and leaves a collation out."""
    from pyspark.sql import types

    def described(type: types.DataType) -> DataType:
        match type:
            case types.ArrayType():
                return DataType("array", children=(described(type.elementType),))
            case types.MapType():
                return DataType(
                    "map", children=(described(type.keyType), described(type.valueType))
                )
            case types.StructType() if type.fields:
                children = tuple(described(field.dataType) for field in type.fields)
                return DataType("struct", children=children, labels=tuple(type.names))
            case types.StringType():
                return STRING
            case types.DecimalType():
                return DataType("decimal", type.precision, type.scale)
        return DataType(type.simpleString())

    return described(type).spark
