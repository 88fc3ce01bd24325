"""An open database other than DuckDB, and how its rows reach the engine with no value changed."""

import csv
import glob
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice
from typing import TYPE_CHECKING, Any, ClassVar
from uuid import uuid4

from seeknal_dagster.connectors.connector import Access
from seeknal_dagster.connectors.databases.flavours import Flavour
from seeknal_dagster.errors import BuildError
from seeknal_dagster.sqltext import quote_identifier, quote_string

if TYPE_CHECKING:
    import pyarrow as pa

Rows = list[tuple[Any, ...]]

_BATCH_ROWS = 50_000
_WIDEST_DECIMAL = 38


@dataclass(frozen=True)
class Sizing:
    """How to find a type that depends on the values, such as that of a bare `numeric`."""

    measures: tuple[str, ...]
    """Whole numbers for each value `{0}`, in the database's SQL."""
    choose: Callable[..., str]
    """The type, given the largest of each measure."""


def decimal_that_holds(digits: int | None, scale: int | None) -> str:
    fits = (digits or 0) + (scale or 0) <= _WIDEST_DECIMAL
    return f"DECIMAL({_WIDEST_DECIMAL},{scale or 0})" if fits else "VARCHAR"


@dataclass(frozen=True)
class RemoteColumn:
    name: str
    type: str
    """As DuckDB spells it."""
    plain: str = "{0}"
    """The column as a value of the database's closest standard type."""
    sent: tuple[str, ...] = ("{0}",)
    """What the database sends for a plain value."""
    received: str = "CAST({0} AS {type})"
    """How DuckDB makes the value from what was sent."""
    sizing: Sizing | None = None
    """While it is set, `type` is only a stand-in."""


class Database(ABC):
    """All its reads see one state of the data. Every failure is a `BuildError`."""

    flavour: ClassVar[Flavour]

    @abstractmethod
    def rows(self, query: str) -> Rows:
        """Fetch a small result."""

    @abstractmethod
    def describe(self, query: str) -> list[RemoteColumn]: ...

    @abstractmethod
    def batches(self, query: str) -> Iterator[pa.RecordBatch]:
        """At least one batch. A column that has held only NULL so far may have no type."""

    @abstractmethod
    def listing(self) -> Rows:
        """The schema, table, name and type of every column, in order."""

    def table_query(self, name: str) -> str:
        return "SELECT * FROM " + ".".join(map(self.flavour.identifier, name_parts(name)))

    def pushdown_obstacle(self) -> str | None:
        return None

    def columns(self, query: str) -> list[RemoteColumn]:
        columns, seen = self.describe(query), set()
        for column in columns:
            if column.name.lower() in seen:
                raise BuildError(
                    f"Two columns are named '{column.name}'. Name them apart in a `query`."
                )
            seen.add(column.name.lower())
        return columns

    def plain(self, query: str, columns: Sequence[RemoteColumn]) -> str:
        """What to write after FROM for the plain values, named `c0`, `c1` and so on."""
        values = (c.plain.format(self.flavour.identifier(c.name)) for c in columns)
        listed = ", ".join(f"{value} AS c{at}" for at, value in enumerate(values))
        return f"(SELECT {listed} FROM (\n{query}\n) AS given) AS plain"

    def sized(self, query: str, columns: Sequence[RemoteColumn]) -> list[RemoteColumn]:
        """Settle every type without fetching the rows."""
        largest = ", ".join(f"max({measure})" for measure in _measures(columns))
        found = largest and self.rows(f"SELECT {largest} FROM {self.plain(query, columns)}")[0]
        return _with_sizes(columns, found)

    def fetch(self, access: Access, query: str, columns: Sequence[RemoteColumn]) -> str:
        """Copy the rows to scratch files, and return the session's query for them."""
        sent = [form.format(f"c{at}") for at, column in enumerate(columns) for form in column.sent]
        names = [f"s{at}" for at in range(len(sent) + len(_measures(columns)))]
        items = ", ".join(map(" AS ".join, zip([*sent, *_measures(columns)], names, strict=True)))
        files = _spool(self.batches(f"SELECT {items} FROM {self.plain(query, columns)}"), access)
        if largest := ", ".join(f"max(CAST({name} AS BIGINT))" for name in names[len(sent) :]):
            columns = _with_sizes(columns, access.session.rows(f"SELECT {largest} FROM {files}")[0])
        unread = iter(names)
        values = (_received(column, list(islice(unread, len(column.sent)))) for column in columns)
        return f"SELECT {', '.join(values)} FROM {files}"


def name_parts(name: str) -> list[str]:
    """
    >>> name_parts('sales."q1.final"')
    ['sales', 'q1.final']
    """
    return next(csv.reader([name], delimiter=".", quotechar="`" if "`" in name else '"'))


def dotted_name(parts: Sequence[str]) -> str:
    return ".".join(part if part.isidentifier() else quote_identifier(part) for part in parts)


def cursor_batches(cursor: Any) -> Iterator[pa.RecordBatch]:
    """For a driver that gives rows, in which each column holds values of one Python type."""
    import pyarrow as pa

    names = [column[0] for column in cursor.description]
    rows = cursor.fetchmany(_BATCH_ROWS)
    while True:
        columns = zip(*rows, strict=True) if rows else [()] * len(names)
        arrays = [pa.array(column) for column in columns]
        # Above 2 GB a column comes in chunks, which a table takes and a batch does not.
        yield from pa.table(arrays, names).to_batches() or [pa.record_batch(arrays, names)]
        if not (rows := cursor.fetchmany(_BATCH_ROWS)):
            return


def _spool(batches: Iterator[pa.RecordBatch], access: Access) -> str:
    from pyarrow.parquet import ParquetWriter

    paths = []
    for schema, alike in groupby(batches, lambda batch: batch.schema):
        paths.append(access.scratch / f"{uuid4().hex}.parquet")
        options = {"use_dictionary": False, "write_statistics": False, "store_schema": False}
        with ParquetWriter(paths[-1], schema, **options) as writer:
            for batch in alike:
                writer.write_batch(batch)
    listed = ", ".join(quote_string(glob.escape(str(path))) for path in paths)
    return f"read_parquet([{listed}], hive_partitioning = false, union_by_name = true)"


def _received(column: RemoteColumn, names: Sequence[str]) -> str:
    depth = "[]" * column.type.count("[]")
    label = column.name.replace("'", "''")
    value = column.received.format(*names, type=column.type, depth=depth, name=label)
    return f"{value} AS {quote_identifier(column.name)}"


def _measures(columns: Sequence[RemoteColumn]) -> list[str]:
    return [
        measure.format(f"c{at}")
        for at, column in enumerate(columns)
        for measure in (column.sizing.measures if column.sizing else ())
    ]


def _with_sizes(columns: Sequence[RemoteColumn], largest: Sequence[Any]) -> list[RemoteColumn]:
    unread = (None if value is None else int(value) for value in largest)
    return [
        replace(c, type=c.sizing.choose(*islice(unread, len(c.sizing.measures))), sizing=None)
        if c.sizing
        else c
        for c in columns
    ]
