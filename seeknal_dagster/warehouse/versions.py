"""Finding out which of a rebuilt table's columns hold the same data as before."""

import os
from collections.abc import Sequence
from dataclasses import replace

from seeknal_dagster.engines.session import Session
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import quote_identifier
from seeknal_dagster.warehouse.records import Table
from seeknal_dagster.warehouse.tables import scan
from seeknal_dagster.warehouse.warehouse import Warehouse

_FIRST_ROWS = 10_000
_FLOATS = ("DOUBLE", "FLOAT")
_LOOSELY_EQUAL = (*_FLOATS, "INTERVAL", "TIME WITH", "VARIANT", "GEOMETRY")


def with_versions(
    session: Session, warehouse: Warehouse, new: Table, old: Table | None, *, ordered: bool
) -> Table:
    """Let unchanged columns, and an unchanged table, keep the versions they had.

    A changed column gets a random version and not a digest of its values: equal digests of two
    columns would not show that their values are still paired in the same rows.
    """
    if old is not None and old.version == new.version:
        return replace(new, column_versions=old.column_versions)
    same: Sequence[Column] = ()
    # A table that shares files with the last build is a history, which is never scanned again.
    if old is not None and old.rows == new.rows and not set(old.files) & set(new.files):
        shared = [column for column in new.columns if column in old.columns]
        before, after = scan(warehouse, old), scan(warehouse, new)
        if ordered and shared and new.rows > 10 * _FIRST_ROWS:  # Most changes show at once.
            firsts = (f"{query} LIMIT {_FIRST_ROWS}" for query in (before, after))
            shared = _same_in_order(session, next(firsts), next(firsts), shared)
        compare = _same_in_order if ordered else _same_in_any_order
        same = shared and compare(session, before, after, shared)
    kept = {name: old.column_versions[name] for name, _ in same} if old else {}
    fresh = os.urandom(6).hex()
    versions = {name: kept.get(name, fresh) for name, _ in new.columns}
    is_unchanged = old is not None and old.columns == new.columns == tuple(same)
    version = old.version if old and is_unchanged else new.version
    return replace(new, version=version, column_versions=versions)


def _exact(columns: Sequence[Column]) -> list[str]:
    """Expressions that are equal only for identical values, unlike 0.0 and -0.0."""
    expressions = []
    for name, type in columns:
        value = quote_identifier(name)
        if type in _FLOATS:
            value = f"row({value}, signbit({value}))"
        elif any(loose in type for loose in _LOOSELY_EQUAL):
            value = f"CAST({value} AS VARCHAR)"
        expressions.append(value)
    return expressions


def _same_in_order(session: Session, old: str, new: str, columns: list[Column]) -> list[Column]:
    selected = ", ".join(f"{value} AS c{at}" for at, value in enumerate(_exact(columns)))
    differs = ", ".join(f"bool_or(a.c{at} IS DISTINCT FROM b.c{at})" for at in range(len(columns)))
    [differing] = session.rows(
        f"SELECT {differs} FROM (SELECT {selected} FROM ({old})) a"
        f" POSITIONAL JOIN (SELECT {selected} FROM ({new})) b"
    )
    return [column for column, differs in zip(columns, differing, strict=True) if not differs]


def _same_in_any_order(session: Session, old: str, new: str, columns: list[Column]) -> list[Column]:
    # Equal hashes only pick the candidates. The proof is the comparison of whole rows below.
    sums = ", ".join(f"sum(hash({value}))" for value in _exact(columns))
    before, after = session.rows(f"SELECT {sums} FROM ({old}) UNION ALL SELECT {sums} FROM ({new})")
    likely = [column for column, a, b in zip(columns, before, after, strict=True) if a == b]
    if not likely or _same_in_order(session, old, new, likely) == likely:
        return likely
    selected = ", ".join(_exact(likely))
    extra = f"SELECT {selected} FROM ({old}) EXCEPT ALL SELECT {selected} FROM ({new})"
    return [] if session.rows(f"{extra} LIMIT 1") else likely
