"""Storing a query's rows as a table, and reading them back."""

import glob
import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from seeknal_dagster.digests import digest, digest_file
from seeknal_dagster.engines.parquet import is_stored_as_it_is, restore_column, write_parquet
from seeknal_dagster.engines.session import Session
from seeknal_dagster.sqltext import quote_identifier, quote_string
from seeknal_dagster.warehouse.patches import patched_query
from seeknal_dagster.warehouse.records import Table
from seeknal_dagster.warehouse.warehouse import Warehouse


def write_table(session: Session, warehouse: Warehouse, query: str, file: str) -> Table:
    path = warehouse.path(file)
    columns, rows = write_parquet(session, query, path)
    return Table((file,), columns, rows, version=digest([columns, digest_file(path)]))


def copy_table(
    session: Session, warehouse: Warehouse, source: Path, query: str, file: str
) -> Table | None:
    """Store a Parquet file as it is, unless the query that reads it gives other columns."""
    columns = session.columns(query)
    if not all(is_stored_as_it_is(type) for _, type in columns):
        return None
    path, copy = warehouse.path(file), f"SELECT * FROM {read_files(warehouse, [file])}"
    shutil.copyfile(source, path)
    if session.columns(copy) != columns:
        return None
    return Table((file,), columns, session.count(copy), digest([columns, digest_file(path)]))


def is_copy_of(
    session: Session, warehouse: Warehouse, table: Table, source: Path, query: str
) -> bool:
    """Whether `copy_table` would give this table again. Reading both files is quicker."""
    [file, *others] = map(warehouse.path, table.files)
    if others or not file.is_file() or file.stat().st_size != source.stat().st_size:
        return False
    return session.columns(query) == table.columns and digest_file(file) == digest_file(source)


def scan(warehouse: Warehouse, table: Table) -> str:
    """A DuckDB query that gives a stored table."""
    return patched_query(table, partial(_scan_files, warehouse), quote_identifier)


def _scan_files(warehouse: Warehouse, table: Table) -> str:
    files = read_files(warehouse, table.files)
    # Files from earlier loads may hold a narrower type.
    items = (
        quote_identifier(name)
        if len(table.files) == 1 and is_stored_as_it_is(type)
        else restore_column(name, type)
        for name, type in table.columns
    )
    return f"SELECT {', '.join(items)} FROM {files}"


def read_files(warehouse: Warehouse, files: Sequence[str]) -> str:
    """The table function that reads files as they are stored, matching columns by name."""
    paths = ", ".join(quote_string(glob.escape(str(warehouse.path(file)))) for file in files)
    by_name = ", union_by_name = true" if len(files) > 1 else ""
    return f"read_parquet([{paths}], hive_partitioning = false{by_name})"
