"""Changing an Iceberg table in one snapshot, without a JVM.

pyiceberg has no MERGE. DuckDB finds the data files that hold a changed row, and the snapshot
replaces those files alone, as Spark's copy-on-write MERGE does.
"""

import itertools
from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyiceberg.catalog import Catalog
from pyiceberg.io.pyarrow import _dataframe_to_data_files
from pyiceberg.manifest import DataFile
from pyiceberg.table import Table, Transaction

from seeknal_dagster.connectors.connector import Access
from seeknal_dagster.connectors.lakehouse.changes import Change
from seeknal_dagster.connectors.lakehouse.iceberg.tables import TOKEN, arrow_schema, batches_of
from seeknal_dagster.connectors.lakehouse.library import stage, stream
from seeknal_dagster.errors import BuildError
from seeknal_dagster.sqltext import quote_identifier as quote

FILE = "__seeknal_file"


class StoredRows:
    """A table's rows for DuckDB, each with the number of its data file in the column `FILE`."""

    def __init__(self, access: Access, table: Table) -> None:
        self._access, self._scan = access, table.scan()
        self._tasks = list(self._scan.plan_files())
        schema = arrow_schema(table.schema()).append(pa.field(FILE, pa.int64()))
        self.query = stage(access, schema, self._batches())

    def _batches(self) -> Iterator[pa.RecordBatch]:
        for number, task in enumerate(self._tasks):
            for batch in batches_of(self._scan, [task]):
                yield batch.append_column(FILE, pa.repeat(number, len(batch)))

    def files_of(self, rows: str) -> tuple[list[DataFile], str]:
        """The files that hold some rows, and a query for all the rows of those files."""
        found = self._access.session.rows(f"SELECT DISTINCT {FILE} FROM ({rows}) AS touched")
        numbers = [number for [number] in found]
        whole = f"{self.query} WHERE {FILE} IN ({', '.join(map(str, [-1, *numbers]))})"
        return [self._tasks[number].file for number in numbers], whole


def create(access: Access, catalog: Catalog, identifier: str, change: Change) -> None:
    schema = stream(access, f"{change.rows} LIMIT 0").schema
    with catalog.create_table_transaction(identifier, schema) as transaction:
        if change.partition_by:
            with transaction.update_spec() as spec:
                for name in change.partition_by:
                    spec.add_identity(name)
        replace_files(access, transaction, [], change.first_rows, change.token)


def apply(access: Access, table: Table, change: Change) -> None:
    removed: list[DataFile] = []
    rows = change.rows
    if change.mode == "overwrite":
        removed = [task.file for task in table.scan().plan_files()]
    elif change.mode != "append":
        removed, rows = _rewritten(StoredRows(access, table), change)
        if not (removed or change.added or access.session.count(rows)):
            return
    with table.transaction() as transaction:
        if change.added:
            names = ", ".join(quote(name) for name, _ in change.added)
            added = stream(access, f"SELECT {names} FROM ({change.rows}) AS batch LIMIT 0").schema
            with transaction.update_schema() as update:
                update.union_by_name(added)
        is_append = change.mode == "append"
        replace_files(access, transaction, removed, rows, change.token, is_append=is_append)


def _rewritten(stored: StoredRows, change: Change) -> tuple[list[DataFile], str]:
    """The files to remove, and the rows to write in their place."""
    names, on = [quote(name) for name, _ in change.columns], change.matches(quote)
    target = change.as_target
    source = f"(SELECT *, true AS __seeknal_row FROM ({change.rows})) AS source"
    if not change.is_merge:
        files, whole = stored.files_of(f"FROM {target(stored.query)} SEMI JOIN {source} ON {on}")
        kept = f"SELECT {', '.join(names)} FROM {target(whole)} ANTI JOIN {source} ON {on}"
        return files, f"{kept} UNION ALL {change.rows}"
    is_updated = f"__seeknal_row AND {change.needs_update()}"
    is_deleted = "__seeknal_row IS NULL" if change.deletes else "false"
    joined = f"LEFT JOIN {source} ON {on}"
    files, whole = stored.files_of(
        f"SELECT {FILE} FROM {target(stored.query)} {joined} WHERE {is_updated} OR {is_deleted}"
    )
    updated = set(map(quote, change.updated))
    items = ", ".join(
        f"CASE WHEN {is_updated} THEN source.{name} ELSE target.{name} END AS {name}"
        if name in updated
        else f"target.{name}"
        for name in names
    )
    rows = f"SELECT {items} FROM {target(whole)} {joined} WHERE NOT ({is_deleted})"
    if change.inserts:
        new = f"{source} ANTI JOIN {target(stored.query)} ON {on}"
        rows += f" UNION ALL SELECT {', '.join(names)} FROM {new}"
    return files, rows


def replace_files(
    access: Access,
    transaction: Transaction,
    removed: Iterable[DataFile],
    rows: str,
    token: str,
    *,
    is_append: bool = False,
) -> None:
    metadata, io = transaction.table_metadata, transaction._table.io
    update = transaction.update_snapshot({TOKEN: token})
    required = [field.name for field in metadata.schema().fields if field.required]
    # An overwrite fails if another writer has changed the table meanwhile. An append need not.
    with update.fast_append() if is_append else update.overwrite() as snapshot:
        for file in removed:
            snapshot.delete_data_file(file)
        counter = itertools.count()
        for batch in stream(access, rows):
            for name in required:
                if batch[name].null_count:
                    raise BuildError(f"The table requires '{name}', and a row has NULL there.")
            part = pa.Table.from_batches([batch])
            for file in _dataframe_to_data_files(metadata, part, io, snapshot.commit_uuid, counter):
                snapshot.append_data_file(file)
