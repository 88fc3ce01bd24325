"""Finding out which of a rebuilt table's columns hold the same data as before."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

from seeknal_dagster.engines.session import Session
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import quote_identifier
from seeknal_dagster.warehouse.records import Table
from seeknal_dagster.warehouse.tables import scan
from seeknal_dagster.warehouse.warehouse import Warehouse

LARGE_ROWS = 500_000
"""Above this, a comparison is made only when it could spare a build."""

_FIRST_ROWS = 10_000
_GROUPS = 8
_FLOATS = ("DOUBLE", "FLOAT")
_LOOSELY_EQUAL = (*_FLOATS, "INTERVAL", "TIME WITH", "VARIANT", "GEOMETRY")


@dataclass(frozen=True)
class Comparison:
    """What counts as the same data, and for whom."""

    ordered: bool
    readers: tuple[frozenset[str], ...] = ()
    """For each reader of only some columns, their names in lower case."""

    def spares_a_build(self, same: Sequence[Column], every: Sequence[Column]) -> bool:
        changed = {name.lower() for name, _ in set(every).difference(same)}
        return bool(same) and (not changed or any(map(changed.isdisjoint, self.readers)))


def with_versions(
    session: Session, warehouse: Warehouse, new: Table, old: Table | None, comparison: Comparison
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
        same = _same_columns(session, warehouse, old, new, comparison)
    kept = {name: old.column_versions[name] for name, _ in same} if old else {}
    fresh = os.urandom(6).hex()
    versions = {name: kept.get(name, fresh) for name, _ in new.columns}
    is_unchanged = old is not None and old.columns == new.columns == tuple(same)
    version = old.version if old and is_unchanged else new.version
    return replace(new, version=version, column_versions=versions)


def _same_columns(
    session: Session, warehouse: Warehouse, old: Table, new: Table, comparison: Comparison
) -> list[Column]:
    before, after = scan(warehouse, old), scan(warehouse, new)
    likely = [column for column in new.columns if column in old.columns]
    is_large = new.rows > LARGE_ROWS
    # These only pick the candidates: equal hashes prove nothing, and most changes show at once.
    if likely and not comparison.ordered:
        likely = _alike_in_any_order(session, before, after, likely)
    elif likely and is_large:
        firsts = (f"{query} LIMIT {_FIRST_ROWS}" for query in (before, after))
        likely = _same_in_order(session, next(firsts), next(firsts), likely)
    if not likely or (is_large and not comparison.spares_a_build(likely, new.columns)):
        return []
    same = _same_in_order(session, before, after, likely, groups=_GROUPS if is_large else 1)
    if comparison.ordered or same == likely:
        return same
    return likely if _is_same_in_any_order(session, before, after, likely) else []


def _exact(columns: Sequence[Column], table: str = "") -> list[str]:
    """Expressions that are equal only for identical values, unlike 0.0 and -0.0."""
    expressions = []
    for name, type in columns:
        value = table + quote_identifier(name)
        if type in _FLOATS:
            value = f"row({value}, signbit({value}))"
        elif any(loose in type for loose in _LOOSELY_EQUAL):
            value = f"CAST({value} AS VARCHAR)"
        expressions.append(value)
    return expressions


def _same_in_order(
    session: Session, old: str, new: str, columns: list[Column], *, groups: int = 1
) -> list[Column]:
    """A positional join uses one thread, so each of the `groups` of columns has its own."""
    parts = [columns[at::groups] for at in range(min(groups, len(columns)))]
    queries = []
    for part in parts:
        selected = ", ".join(quote_identifier(name) for name, _ in part)
        pairs = zip(_exact(part, "a."), _exact(part, "b."), strict=True)
        differs = ", ".join(f"bool_or({a} IS DISTINCT FROM {b})" for a, b in pairs)
        queries.append(
            f"(SELECT {differs} FROM (SELECT {selected} FROM ({old})) a"
            f" POSITIONAL JOIN (SELECT {selected} FROM ({new})) b)"
        )
    [found] = session.rows(f"SELECT * FROM {', '.join(queries)}")
    differing = dict(zip(chain(*parts), found, strict=True))
    return [column for column in columns if not differing[column]]


def _alike_in_any_order(
    session: Session, old: str, new: str, columns: list[Column]
) -> list[Column]:
    sums = ", ".join(f"sum(hash({value}))" for value in _exact(columns))
    before, after = session.rows(f"SELECT {sums} FROM ({old}) UNION ALL SELECT {sums} FROM ({new})")
    return [column for column, a, b in zip(columns, before, after, strict=True) if a == b]


def _is_same_in_any_order(session: Session, old: str, new: str, columns: list[Column]) -> bool:
    selected = ", ".join(_exact(columns))
    extra = f"SELECT {selected} FROM ({old}) EXCEPT ALL SELECT {selected} FROM ({new})"
    return not session.rows(f"{extra} LIMIT 1")
