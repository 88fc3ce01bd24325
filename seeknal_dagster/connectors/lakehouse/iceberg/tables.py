"""Reading an Iceberg table with pyiceberg."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pyarrow as pa
    from pyiceberg.schema import Schema
    from pyiceberg.table import DataScan, FileScanTask, Table

TOKEN = "seeknal.delivery"
"""The property of a snapshot that names the delivery which made it."""


def has_received(table: Table, token: str) -> bool:
    return any(each.summary and each.summary[TOKEN] == token for each in table.snapshots())


def arrow_schema(schema: Schema) -> pa.Schema:
    from pyiceberg.io.pyarrow import schema_to_pyarrow

    return schema_to_pyarrow(schema, include_field_ids=False)


def batches_of(scan: DataScan, tasks: Iterable[FileScanTask]) -> Iterator[pa.RecordBatch]:
    """One file at a time. Given them all, pyiceberg reads ahead until the table is in memory."""
    from pyiceberg.io.pyarrow import ArrowScan

    reader = ArrowScan(scan.table_metadata, scan.io, scan.projection(), scan.row_filter)
    for task in tasks:
        yield from reader.to_record_batches([task])
