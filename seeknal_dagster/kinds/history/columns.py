"""The columns that hold both the stored rows and a new load."""

import re
from collections.abc import Sequence

from seeknal_dagster.errors import BuildError
from seeknal_dagster.kinds.history.workspace import Rows, Workspace
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import quote_identifier as quote
from seeknal_dagster.warehouse.records import Table

_DIGITS = {"TINYINT": 3, "SMALLINT": 5, "INTEGER": 10, "BIGINT": 19, "HUGEINT": 38}
_DIGITS |= {"UTINYINT": 3, "USMALLINT": 5, "UINTEGER": 10, "UBIGINT": 20}
_MOMENTS = ("DATE", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP", "TIMESTAMP_NS")
_FLOATS = ("FLOAT", "DOUBLE")
_MOST_DIGITS = 38


def combined_columns(
    work: Workspace, known: Sequence[Column], stored: Sequence[Table | None], batch: Rows
) -> tuple[Column, ...]:
    columns = {column.name.lower(): column for column in known}
    for new in batch.columns:
        old = columns.setdefault(new.name.lower(), new)
        if old.type == new.type:
            continue
        sides = {old.type: [work.shaped(t, [old]) for t in stored if t], new.type: [batch.source]}

        def holds(type: str, condition: str, sides: dict[str, list[str]] = sides) -> bool:
            return any(work.has(rows, condition) for rows in sides[type])

        value, wider = quote(old.name), _wider(old.type, new.type)
        for type in sides if wider == "DOUBLE" else ():
            rounded = f"CAST(CAST({value} AS DOUBLE) AS {type}) <> {value}"
            wider = None if type not in _FLOATS and holds(type, rounded) else wider
        # A column with no value has whatever type its reader guessed.
        if wider is None and not holds(new.type, f"{value} IS NOT NULL"):
            wider = old.type
        elif wider is None and not holds(old.type, f"{value} IS NOT NULL"):
            wider = new.type
        elif wider is None:
            raise BuildError(
                f"'{old.name}' is stored as {old.type} and is now {new.type}, and no type holds "
                f"both exactly. Cast it to {old.type}. {work.reset}"
            )
        columns[old.name.lower()] = Column(old.name, wider)
    return tuple(columns.values())


def _wider(one: str, other: str) -> str | None:
    if one in _MOMENTS and other in _MOMENTS:
        return max(one, other, key=_MOMENTS.index)
    sizes = [size for type in (one, other) if (size := _size(type))]
    if len(sizes) < 2:
        return "DOUBLE" if len(sizes) + (one in _FLOATS) + (other in _FLOATS) == 2 else None
    whole, scale = map(max, *sizes, strict=True)
    if one in _DIGITS and other in _DIGITS:
        signed = [type for type in _DIGITS if not type.startswith("U")]
        needed = max(_DIGITS[type] + type.startswith("U") for type in (one, other))
        return next(type for type in signed if _DIGITS[type] >= needed)
    return f"DECIMAL({whole + scale},{scale})" if whole + scale <= _MOST_DIGITS else None


def _size(type: str) -> tuple[int, int] | None:
    """The digits of an exact number, before and after its point."""
    if decimal := re.fullmatch(r"DECIMAL\((\d+), ?(\d+)\)", type):
        return int(decimal[1]) - int(decimal[2]), int(decimal[2])
    return (_DIGITS[type], 0) if type in _DIGITS else None
