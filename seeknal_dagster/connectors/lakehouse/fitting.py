"""Fitting rows to a table's columns by name, and refusing a value that would change."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from seeknal_dagster.errors import BuildError
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import quote_identifier

if TYPE_CHECKING:
    from seeknal_dagster.engines.duckdb import DuckDBSession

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


def fit(
    session: "DuckDBSession",
    query: str,
    stored: Sequence[Column],
    own_types: Mapping[str, str],
    *,
    may_add: bool,
) -> str:
    """A query with the table's columns, then the new ones. `own_types` are the format's own."""
    given = {column.name.lower(): column for column in session.columns(query)}
    wanted = {column.name.lower(): column for column in stored}
    for key, (name, type) in given.items():
        if key not in wanted:
            if stored and not may_add:
                raise BuildError(
                    f"The table has no column '{name}'. Drop it, or set `schema_evolution: true`."
                )
            wanted[key] = Column(name, _storable(session.connection.dtype(type), name, own_types))
    items, changes = [], {}
    for key, (name, type) in wanted.items():
        value = quote_identifier(given[key].name) if key in given else "NULL"
        items.append(f"CAST({value} AS {type}) AS {quote_identifier(name)}")
        if key in given and (own := given[key].type) != type:
            problem = f"'{name}' is {own}, and has a value that {type} cannot hold exactly"
            changes[problem] = (
                f"TRY_CAST(TRY_CAST({value} AS {type}) AS {own}) IS DISTINCT FROM {value}"
            )
        if key in given and given[key].type in ("DATE", "TIMESTAMP", "TIMESTAMP WITH TIME ZONE"):
            changes[f"'{name}' holds infinity, which the table cannot"] = f"isinf({value})"
    if changes:
        tests = ", ".join(f"bool_or({test})" for test in changes.values())
        [found] = session.rows(f"SELECT {tests} FROM ({query}) AS given")
        if problems := [problem for problem, fails in zip(changes, found, strict=True) if fails]:
            raise BuildError(f"{'; '.join(problems)}. Cast it in the node, or change the table.")
    return f"SELECT {', '.join(items)} FROM ({query}) AS given"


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
