"""A source that reads only its new rows, and keeps those that it has read.

Rows before the mark are settled, and their files pass from build to build. Rows at or after it,
and rows with no time, are read again and replace their earlier copies.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from pydantic import TypeAdapter

from seeknal_dagster.connectors.connector import Access, Mark, SourceConnector
from seeknal_dagster.digests import digest
from seeknal_dagster.engines.session import Session
from seeknal_dagster.errors import BuildError, did_you_mean
from seeknal_dagster.kinds.reading.fetched import Fetch, Reading
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import quote_identifier, quote_string
from seeknal_dagster.warehouse.records import Table
from seeknal_dagster.warehouse.tables import scan, write_table
from seeknal_dagster.warehouse.warehouse import Warehouse

if TYPE_CHECKING:
    from seeknal_dagster.kinds.context import BuildContext

_MEMORY = "increments"
_MOST_FILES = 32


@dataclass(frozen=True)
class _Progress:
    origin: str
    mark: Mark | None
    settled: Table | None
    open: Table


@dataclass(frozen=True)
class _Place:
    node_id: str
    warehouse: Warehouse
    unused_files: list[str]


_FORMAT = TypeAdapter(_Progress)


def fetch_increment(
    context: BuildContext, connector: SourceConnector, time_column: str, origin: str
) -> Fetch:
    """`origin` names the rows. When it changes, those that were kept are of another table."""
    before, files = _progress_so_far(context, origin), [context.new_file() for _ in range(3)]
    place = _Place(context.node.id, context.warehouse.without_state(), files)
    return lambda access: _read(access, place, connector, time_column, origin, before)


def _read(
    access: Access,
    place: _Place,
    connector: SourceConnector,
    time_column: str,
    origin: str,
    before: _Progress | None,
) -> Reading:
    session, warehouse = access.session, place.warehouse

    def store(query: str) -> Table:
        return write_table(session, warehouse, query, place.unused_files.pop())

    mark, settled = (before.mark, before.settled) if before else (None, None)
    rows = connector.read(access, mark)
    if before and mark:
        columns = _common_columns(session, place, rows, _joined([settled, before.open]))
        if settled and (settled.columns != columns or len(settled.files) >= _MOST_FILES):
            settled = store(_as(session, scan(warehouse, settled), columns))
        earlier = _as(session, scan(warehouse, before.open), columns)
        rows = _from_mark(_as(session, rows, columns), earlier, mark)

    mark = _new_mark(session, rows, time_column) or mark
    is_settled = f"{quote_identifier(mark.column)} < {_value(mark)}" if mark else "false"
    if (added := store(f"SELECT * FROM ({rows}) WHERE {is_settled}")).rows:
        settled = _joined([settled, added])
    unsettled = store(f"SELECT * FROM ({rows}) WHERE ({is_settled}) IS NOT TRUE")
    whole = _joined([settled, unsettled])
    return Reading(
        scan(warehouse, whole),
        whole,
        metrics={"rows read": added.rows + unsettled.rows},
        artifacts={f"slice {number}": file for number, file in enumerate(whole.files, 1)},
        memory={
            _MEMORY: _FORMAT.dump_python(_Progress(origin, mark, settled, unsettled), mode="json")
        },
    )


def _progress_so_far(context: BuildContext, origin: str) -> _Progress | None:
    if not (context.previous and _MEMORY in context.previous.memory):
        return None
    progress = _FORMAT.validate_python(context.previous.memory[_MEMORY])
    if progress.origin == origin:
        return progress
    context.log.warning(f"{context.node.id} now names other rows, so it is read from the start.")
    return None


def _value(mark: Mark) -> str:
    return f"CAST({quote_string(mark.value)} AS {mark.type})"


def _from_mark(rows: str, earlier: str, mark: Mark) -> str:
    """If the source has dropped every row at the mark, the copies that were read stay."""
    time, value = quote_identifier(mark.column), _value(mark)
    return (
        f"SELECT * FROM ({earlier}) WHERE {time} = {value}"
        f" AND NOT EXISTS (SELECT 1 FROM ({rows}) WHERE {time} = {value})"
        f" UNION ALL SELECT * FROM ({rows}) WHERE {time} >= {value} OR {time} IS NULL"
    )


def _new_mark(session: Session, rows: str, time_column: str) -> Mark | None:
    columns = {column.name.lower(): column for column in session.columns(rows)}
    if time_column.lower() not in columns:
        hint = did_you_mean(time_column, columns)
        raise BuildError(f"`freshness.time_column`: there is no column '{time_column}'.{hint}")
    name, type = columns[time_column.lower()]
    time = quote_identifier(name)
    # One row dated 9999 must not hide every row that arrives before then.
    is_past = f"{time} <= now()" if type.startswith(("DATE", "TIMESTAMP")) else "true"
    [(latest,)] = session.rows(f"SELECT CAST(max({time}) AS VARCHAR) FROM ({rows}) WHERE {is_past}")
    return None if latest is None else Mark(name, type, latest)


def _joined(tables: Sequence[Table | None]) -> Table:
    *earlier, last = parts = [table for table in tables if table]
    if not earlier:
        return last
    files = tuple(file for part in parts for file in part.files)
    version = digest([part.version for part in parts])
    return replace(last, files=files, rows=sum(part.rows for part in parts), version=version)


def _common_columns(session: Session, place: _Place, rows: str, kept: Table) -> tuple[Column, ...]:
    """The new rows' columns, then those that only the kept rows have, in types that hold both."""
    old = {column.name.lower(): column for column in kept.columns}
    columns = []
    for name, type in session.columns(rows):
        was = old.pop(name.lower(), Column(name, type)).type
        if was != type and not _fits(session, scan(place.warehouse, kept), name, was, type):
            if not _fits(session, rows, name, type, was):
                raise BuildError(
                    f"The column '{name}' was {was} and is now {type}, and neither holds all the "
                    f"values. To read the source afresh, run with `--reset {place.node_id}`."
                )
            type = was
        columns.append(Column(name, type))
    return (*columns, *old.values())


def _fits(session: Session, rows: str, name: str, type: str, other: str) -> bool:
    value = quote_identifier(name)
    changed = f"TRY_CAST(TRY_CAST({value} AS {other}) AS {type}) IS DISTINCT FROM {value}"
    return not session.rows(f"SELECT 1 FROM ({rows}) WHERE {changed} LIMIT 1")


def _as(session: Session, rows: str, columns: Sequence[Column]) -> str:
    present = {column.name.lower() for column in session.columns(rows)}
    values = (
        f"CAST({quote_identifier(name) if name.lower() in present else 'NULL'} AS {type})"
        f" AS {quote_identifier(name)}"
        for name, type in columns
    )
    return f"SELECT {', '.join(values)} FROM ({rows})"
