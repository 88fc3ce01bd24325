"""Writing Parquet from DuckDB without losing a value to a type that the format lacks."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from seeknal_dagster.engines.session import Session
from seeknal_dagster.errors import BuildError
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import quote_identifier, quote_string

if TYPE_CHECKING:
    from duckdb.sqltypes import DuckDBPyType

# Parquet has no equal of these. They are stored as another type and cast back when read.
_STORED_AS_TEXT = ("uhugeint", "interval", "enum", "bit", "bignum", "time with time zone")
_NOT_NATIVE = re.compile(
    r"HUGEINT|INTERVAL|ENUM\(|\bBIT\b|BIGNUM|TIME WITH TIME ZONE|TIMESTAMP_M?S\b"
    r'|UNION\(|TUPLE\(|\[\d+\]|"NULL"'
)
_NULL_TYPE = re.compile(r'"NULL"(?! )')


def write_parquet(session: Session, query: str, path: Path) -> tuple[tuple[Column, ...], int]:
    """Returns the columns, with the types to read them back as, and the number of rows."""
    source = f"(\n{query}\n)"
    columns = session.columns(f"SELECT * FROM {source}")
    try:
        rows = _copy(session, source, columns, path, hugeint="DECIMAL(38,0)")
    except BuildError as error:
        if "DECIMAL(38,0)" not in str(error) or not any("HUGEINT" in c.type for c in columns):
            raise
        rows = _copy(session, source, columns, path, hugeint="VARCHAR")  # It has 39 digits.
    return tuple(Column(name, _NULL_TYPE.sub("INTEGER", type)) for name, type in columns), rows


def restore_column(name: str, type: str) -> str:
    """What to select from the files to get a column back with its own type."""
    if "UNION(" not in type:
        return cast_column(name, type)
    # A union is stored as a struct, which casts only to a union with the very same members.
    stored = _stored_type(_parse_type(type), "VARCHAR")
    return f"CAST(CAST({quote_identifier(name)} AS {stored}) AS {type}) AS {quote_identifier(name)}"


def is_stored_as_it_is(type: str) -> bool:
    return _NOT_NATIVE.search(type) is None


def storable_query(source: str, columns: Sequence[Column], hugeint: str = "DECIMAL(38,0)") -> str:
    selected = ", ".join(
        cast_column(
            name, _stored_type(_parse_type(type), "VARCHAR" if "UNION(" in type else hugeint)
        )
        if not is_stored_as_it_is(type)
        else quote_identifier(name)
        for name, type in columns
    )
    return f"SELECT {selected} FROM {source}"


def _copy(
    session: Session, source: str, columns: Sequence[Column], path: Path, *, hugeint: str
) -> int:
    query = storable_query(source, columns, hugeint)
    options = "FORMAT parquet, USE_TMP_FILE false"
    copy = f"COPY ({query}) TO {quote_string(str(path))} ({options})"
    return int(session.rows(copy)[0][0])


def cast_column(name: str, type: str) -> str:
    return f"CAST({quote_identifier(name)} AS {type}) AS {quote_identifier(name)}"


def _parse_type(text: str) -> DuckDBPyType:
    from duckdb import sqltype

    return sqltype(text)


def _stored_type(type: DuckDBPyType, hugeint: str) -> str:
    if type.id == "hugeint":
        return hugeint
    if type.id == "null":  # A column of bare NULLs has no type that later SQL could use.
        return "INTEGER"
    if type.id in _STORED_AS_TEXT:
        return "VARCHAR"
    if type.id not in ("list", "array", "map", "struct", "tuple", "union"):
        return str(type)
    members = [
        (name, _stored_type(member, hugeint))  # type: ignore[arg-type]
        for name, member in type.children
        if not isinstance(member, int)
    ]
    if type.id in ("list", "array"):
        return f"{members[0][1]}[]"
    if type.id in ("map", "tuple"):
        return f"{type.id}({', '.join(stored for _, stored in members)})"
    named = (f"{quote_identifier(name)} {stored}" for name, stored in members if name)
    return f"{type.id}({', '.join(named)})"
