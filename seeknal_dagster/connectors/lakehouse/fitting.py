"""Fitting rows to a table's columns by name, and refusing a value that would change."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from seeknal_dagster.engines.session import Session
from seeknal_dagster.errors import BuildError
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import quote_identifier, quote_string

_REMEDY = "Cast it in the node, or change the table."
_NATIVE = {
    *("boolean", "tinyint", "smallint", "integer", "bigint", "float", "double", "decimal"),
    *("blob", "date", "timestamp", "timestamp with time zone"),
}
_STORED_AS = {
    "utinyint": "INTEGER",
    "usmallint": "INTEGER",
    "uinteger": "BIGINT",
    "ubigint": "DECIMAL(20,0)",
    **dict.fromkeys(("hugeint", "uhugeint"), "DECIMAL(38,0)"),
    **dict.fromkeys(("timestamp_s", "timestamp_ms", "timestamp_ns"), "TIMESTAMP"),
    **dict.fromkeys(("varchar", "uuid", "enum"), "VARCHAR"),
}


@dataclass(frozen=True)
class Batch:
    session: Session
    """It takes DuckDB's SQL, whichever engine is behind it."""
    query: str
    columns: tuple[Column, ...]
    is_finite: bool = False
    """Whether it is known to hold no infinite date."""

    @classmethod
    def of(cls, session: Session, query: str) -> Self:
        return cls(session, query, session.columns(query))


def fit(
    batch: Batch, stored: Sequence[Column], own_types: Mapping[str, str], *, may_add: bool
) -> Batch:
    """With the table's columns, then the new ones. `own_types` are the format's own."""
    from duckdb import sqltype

    given = {column.name.lower(): column for column in batch.columns}
    wanted = {column.name.lower(): column for column in stored}
    for key, (name, type) in given.items():
        if key not in wanted:
            if stored and not may_add:
                raise BuildError(
                    f"The table has no column '{name}'. Drop it, or set `schema_evolution: true`."
                )
            wanted[key] = Column(name, str(sqltype(_storable(sqltype(type), name, own_types))))
    items, tests = [], {}
    for key, column in wanted.items():
        value = quote_identifier(given[key].name) if key in given else "NULL"
        items.append(f"CAST({value} AS {column.type}) AS {quote_identifier(column.name)}")
        if key not in given:
            continue
        if (own := given[key].type) != column.type:
            tests[_inexact(own, column)] = _changes(value, own, column.type)
        if not batch.is_finite and (test := _is_infinite(value, sqltype(own))):
            tests[f"'{column.name}' holds infinity, which the table cannot"] = test
    source = f"({batch.query}) AS given"
    if tests:
        found = ", ".join(f"bool_or({test})" for test in tests.values())
        [failed] = batch.session.rows(f"SELECT {found} FROM {source}")
        if problems := [problem for problem, fails in zip(tests, failed, strict=True) if fails]:
            raise BuildError(f"{'; '.join(problems)}. {_REMEDY}")
    rows = f"SELECT {', '.join(items)} FROM {source}"
    return replace(batch, query=rows, columns=tuple(wanted.values()))


def exact_cast(value: str, own: str, column: Column) -> str:
    """For one value, where no check can come first. It raises an error rather than round."""
    refusal = f"error({quote_string(f'{_inexact(own, column)}. {_REMEDY}')})"
    cast = f"CAST({value} AS {column.type})"
    return f"CASE WHEN {_changes(value, own, column.type)} THEN {refusal} ELSE {cast} END"


def _inexact(own: str, column: Column) -> str:
    return f"'{column.name}' is {own}, and has a value that {column.type} cannot hold exactly"


def _changes(value: str, own: str, type: str) -> str:
    return f"TRY_CAST(TRY_CAST({value} AS {type}) AS {own}) IS DISTINCT FROM {value}"


def _is_infinite(value: str, type: Any) -> str | None:
    """None for a type with no date or timestamp in it."""
    if type.id.startswith(("date", "timestamp")):
        return f"isinf({value})"
    if type.id in ("list", "array"):
        test = _is_infinite("item", type.children[0][1])
        return test and f"list_bool_or(list_transform({value}, lambda item: {test}))"
    if type.id not in ("struct", "map"):
        return None
    row = "entry" if type.id == "map" else value
    tests = (_is_infinite(f"{row}[{quote_string(name)}]", part) for name, part in type.children)
    test = " OR ".join(filter(None, tests))
    if test and type.id == "map":
        return f"list_bool_or(list_transform(map_entries({value}), lambda entry: {test}))"
    return test or None


def _storable(type: Any, name: str, own_types: Mapping[str, str]) -> str:
    if stand_in := own_types.get(type.id) or _STORED_AS.get(type.id):
        return stand_in
    if type.id in _NATIVE:
        return str(type)
    if type.id in ("list", "array"):
        return f"{_storable(type.children[0][1], name, own_types)}[]"
    if type.id in ("map", "struct"):
        parts = {key: _storable(child, name, own_types) for key, child in type.children}
        if type.id == "map":
            return f"MAP({', '.join(parts.values())})"
        return f"STRUCT({', '.join(f'{quote_identifier(k)} {t}' for k, t in parts.items())})"
    raise BuildError(f"The table's format has no type for '{name}', which holds {type}. Cast it.")
