"""Which stored types Spark reads and writes with the values that DuckDB sees."""

from dataclasses import replace
from typing import TYPE_CHECKING

from seeknal_dagster.dialects.datatypes import INT, STRING, VOID, DataType, parse_type
from seeknal_dagster.errors import BuildError, NotOnSpark
from seeknal_dagster.results import Column

if TYPE_CHECKING:
    from duckdb.sqltypes import DuckDBPyType
    from pyspark.sql import types

_NESTED = ("list", "array", "map", "struct")
# Spark would read the others as something else, or not at all. An ENUM would sort as text.
_READABLE = frozenset(
    [
        "boolean",
        "tinyint",
        "smallint",
        "integer",
        "bigint",
        "hugeint",
        "utinyint",
        "usmallint",
        "uinteger",
        "ubigint",
        "float",
        "double",
        "decimal",
        "varchar",
        "blob",
        "date",
        "timestamp",
        "timestamp_s",
        "timestamp_ms",
        "timestamp with time zone",
    ]
)


def readable_type(column: Column) -> DataType:
    """The Spark type that holds every value of one of DuckDB's columns."""
    from duckdb import sqltype

    if not _is_readable(sqltype(column.type)):
        raise NotOnSpark(f"Spark cannot read the column '{column.name}' of type {column.type}.")
    return parse_type(column.type, "duckdb")


def _is_readable(type: "DuckDBPyType") -> bool:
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


def spelling(type: "types.DataType") -> str:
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
