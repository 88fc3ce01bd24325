"""Spark's data types, read from and written in either engine's spelling."""

import re
from collections import deque
from dataclasses import dataclass

from seeknal_dagster.engines.session import Dialect
from seeknal_dagster.errors import BuildError, did_you_mean
from seeknal_dagster.sqltext import quote_identifier

MAX_PRECISION = 38
INTEGER_BITS = {"tinyint": 8, "smallint": 16, "int": 32, "bigint": 64}
_INTEGER_DIGITS = {"tinyint": 3, "smallint": 5, "int": 10, "bigint": 20}


@dataclass(frozen=True)
class DataType:
    name: str
    precision: int = 0
    scale: int = 0
    children: tuple[DataType, ...] = ()
    """An array's element, a map's key and value, or a struct's fields."""
    labels: tuple[str, ...] = ()
    """A struct's field names, or an interval's first and last unit."""

    @property
    def is_integer(self) -> bool:
        return self.name in INTEGER_BITS

    @property
    def is_floating(self) -> bool:
        return self.name in ("float", "double")

    @property
    def is_decimal(self) -> bool:
        return self.name == "decimal"

    @property
    def is_numeric(self) -> bool:
        return self.is_integer or self.is_floating or self.is_decimal

    @property
    def is_timestamp(self) -> bool:
        return self.name in ("timestamp", "timestamp_ntz")

    @property
    def is_temporal(self) -> bool:
        return self.is_timestamp or self.name == "date"

    @property
    def element(self) -> DataType:
        return self.children[-1]

    @property
    def spark(self) -> str:
        inner = [child.spark for child in self.children]
        if self.name == "struct":
            labels = (
                label if re.fullmatch(r"[A-Za-z_]\w*", label, re.ASCII) else backticked(label)
                for label in self.labels
            )
            inner = [f"{label}:{text}" for label, text in zip(labels, inner, strict=True)]
        if inner:
            return f"{self.name}<{','.join(inner)}>"
        if self.labels:
            return f"interval {' to '.join(dict.fromkeys(self.labels))}"
        return f"decimal({self.precision},{self.scale})" if self.is_decimal else self.name

    @property
    def duckdb(self) -> str:
        inner = [child.duckdb for child in self.children]
        match self.name:
            case "array":
                return f"{inner[0]}[]"
            case "map":
                return f"MAP({', '.join(inner)})"
            case "struct":
                fields = zip(map(quote_identifier, self.labels), inner, strict=True)
                return f"STRUCT({', '.join(map(' '.join, fields))})"
            case "decimal":
                return self.spark.upper()
        return _DUCKDB_NAMES.get(self.name, self.name.upper())

    def __str__(self) -> str:
        return self.spark


def backticked(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def decimal(precision: int, scale: int) -> DataType:
    return DataType("decimal", min(precision, MAX_PRECISION), min(scale, MAX_PRECISION))


def as_decimal(type_: DataType) -> DataType:
    """The decimal that Spark makes of an exact number."""
    return type_ if type_.is_decimal else decimal(_INTEGER_DIGITS[type_.name], 0)


def array_of(element: DataType) -> DataType:
    return DataType("array", children=(element,))


def map_of(key: DataType, value: DataType) -> DataType:
    return DataType("map", children=(key, value))


def struct_of(fields: dict[str, DataType]) -> DataType:
    return DataType("struct", children=tuple(fields.values()), labels=tuple(fields))


VOID = DataType("void")
BOOLEAN = DataType("boolean")
TINYINT = DataType("tinyint")
SMALLINT = DataType("smallint")
INT = DataType("int")
BIGINT = DataType("bigint")
FLOAT = DataType("float")
DOUBLE = DataType("double")
STRING = DataType("string")
BINARY = DataType("binary")
DATE = DataType("date")
TIMESTAMP = DataType("timestamp")
TIMESTAMP_NTZ = DataType("timestamp_ntz")
INTERVAL = DataType("interval")

_DUCKDB_NAMES = {
    "void": "INTEGER",
    "int": "INTEGER",
    "string": "VARCHAR",
    "binary": "BLOB",
    "timestamp": "TIMESTAMP WITH TIME ZONE",
    "timestamp_ntz": "TIMESTAMP",
}
# A type that only DuckDB has reads as the Spark type that holds all of its values.
_SPELLINGS = {
    VOID: "void,null",
    BOOLEAN: "boolean,bool",
    TINYINT: "tinyint,byte,int1",
    SMALLINT: "smallint,short,int2,utinyint",
    INT: "int,integer,int4,usmallint",
    BIGINT: "bigint,long,int8,uinteger",
    decimal(20, 0): "ubigint",
    decimal(38, 0): "hugeint,uhugeint",
    decimal(10, 0): "decimal,numeric,dec",
    FLOAT: "float,real,float4",
    DOUBLE: "double,double precision,float8",
    STRING: "string,varchar,text,char,uuid,json,enum",
    BINARY: "binary,blob,bytea,varbinary",
    DATE: "date",
    TIMESTAMP: "timestamp,timestamp_ltz,timestamptz,timestamp with time zone",
    TIMESTAMP_NTZ: "timestamp_ntz,datetime,timestamp without time zone,"
    "timestamp_s,timestamp_ms,timestamp_ns",
    INTERVAL: "interval",
    DataType("time"): "time",
}
_BY_SPELLING = {word: type_ for type_, words in _SPELLINGS.items() for word in words.split(",")}
_TOKEN = re.compile(r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|`(?:[^`]|``)*`|\w+|\S""")


def parse_type(text: str, dialect: Dialect = "spark") -> DataType:
    """Read either spelling. `dialect` settles a bare `timestamp`, which has no zone in DuckDB.

    >>> parse_type("STRUCT(a INTEGER[], b TIMESTAMP)", "duckdb").spark
    'struct<a:array<int>,b:timestamp_ntz>'
    """
    tokens = deque(_TOKEN.findall(text))
    try:
        parsed = _read_type(tokens, dialect)
        if tokens:
            raise ValueError(tokens)
    except LookupError, ValueError:
        hint = did_you_mean(text.lower(), _BY_SPELLING)
        raise BuildError(f"'{text}' is not a type that both engines have.{hint}") from None
    return parsed


def _read_type(tokens: deque[str], dialect: Dialect) -> DataType:
    words = [_unquote(tokens.popleft()).lower()]
    while tokens and tokens[0].isalpha():
        words.append(tokens.popleft().lower())
    name = " ".join(words)
    if name in ("array", "map", "struct"):
        parsed = _read_nested(name, tokens, dialect)
    elif words[0] == "interval" and words[1:]:
        parsed = DataType("interval", labels=(words[1], words[-1]))
    else:
        parsed = TIMESTAMP_NTZ if (name, dialect) == ("timestamp", "duckdb") else _BY_SPELLING[name]
        sizes = [token for token in _read_until(tokens, "(", ")") if token != ","]
        if parsed.is_decimal and sizes:
            parsed = DataType("decimal", int(sizes[0]), int([*sizes, "0"][1]))
            if not parsed.scale <= parsed.precision <= MAX_PRECISION:
                raise ValueError(parsed)
    while tokens and tokens[0] == "[":
        _read_until(tokens, "[", "]")
        parsed = array_of(parsed)
    return parsed


def _read_nested(name: str, tokens: deque[str], dialect: Dialect) -> DataType:
    closing = {"<": ">", "(": ")"}[tokens.popleft()]
    labels, children = [], []
    separator = ","
    while separator == ",":
        if name == "struct":
            labels.append(_unquote(tokens.popleft()))
            if tokens[0] == ":":
                tokens.popleft()
        children.append(_read_type(tokens, dialect))
        separator = tokens.popleft()
    if separator != closing or len(children) != {"array": 1, "map": 2}.get(name, len(labels)):
        raise ValueError(name)
    return DataType(name, children=tuple(children), labels=tuple(labels))


def _read_until(tokens: deque[str], opening: str, closing: str) -> list[str]:
    if not tokens or tokens[0] != opening:
        return []
    return list(iter(tokens.popleft, closing))[1:]


def _unquote(token: str) -> str:
    mark = token[0]
    return token[1:-1].replace(mark * 2, mark) if mark in '"`' else token
