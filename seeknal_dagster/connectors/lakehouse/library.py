"""The boundary with deltalake and pyiceberg: their errors, and rows as Arrow streams."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING
from uuid import uuid4

from seeknal_dagster.connectors.connector import Access
from seeknal_dagster.errors import BuildError
from seeknal_dagster.project.secrets import MASK, Redactor
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import path_list

if TYPE_CHECKING:
    import pyarrow as pa

BATCH_ROWS = 500_000


@contextmanager
def library_errors(subject: str, secrets: Iterable[str] = ()) -> Iterator[None]:
    """Neither library has a base class for its errors, and deltalake raises plain `Exception`."""
    redactor = Redactor(dict.fromkeys(secrets, MASK))
    try:
        yield
    except BuildError as error:
        error.args = (redactor.text(str(error)),)
        raise
    except Exception as error:  # noqa: BLE001 (not chained, since it may hold a secret)
        raise BuildError(redactor.text(f"{subject}: {type(error).__name__}: {error}")) from None


def stage(access: Access, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> str:
    """A stream can be read once, so it goes to a file. Returns a query for its rows."""
    import pyarrow.parquet as pq

    path = access.scratch / f"{uuid4().hex}.parquet"
    with pq.ParquetWriter(path, schema) as writer:
        for batch in batches:
            writer.write_batch(batch.cast(schema))
    return f"SELECT * FROM read_parquet({path_list([path])}, hive_partitioning = false)"


def stream(access: Access, query: str) -> pa.RecordBatchReader:
    """The session must run nothing else until the stream is used up."""
    import pyarrow as pa

    def in_utc(type: pa.DataType) -> pa.DataType:
        if pa.types.is_timestamp(type) and type.tz:
            return pa.timestamp("us", "UTC")
        if pa.types.is_struct(type):
            return pa.struct([field.with_type(in_utc(field.type)) for field in type])
        if pa.types.is_map(type):
            return pa.map_(in_utc(type.key_type), in_utc(type.item_type))
        return pa.list_(in_utc(type.value_type)) if pa.types.is_list(type) else type

    reader = access.session.connection.sql(query).to_arrow_reader(BATCH_ROWS)
    return reader.cast(pa.schema(in_utc(pa.struct(reader.schema))))


def columns_of(access: Access, schema: pa.Schema) -> tuple[Column, ...]:
    return access.session.columns(stage(access, schema, ()))
