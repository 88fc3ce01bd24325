"""Storing a query's rows as a table, and reading them back."""

import glob
from collections.abc import Sequence

from seeknal_dagster.digests import digest, digest_file
from seeknal_dagster.engines.parquet import restore_column, is_stored_as_it_is, write_parquet
from seeknal_dagster.engines.session import Session
from seeknal_dagster.sqltext import quote_string
from seeknal_dagster.warehouse.records import Table
from seeknal_dagster.warehouse.warehouse import Warehouse


def write_table(session: Session, warehouse: Warehouse, query: str, file: str) -> Table:
    path = warehouse.path(file)
    columns, rows = write_parquet(session, query, path)
    return Table((file,), columns, rows, version=digest([columns, digest_file(path)]))


def scan(warehouse: Warehouse, table: Table) -> str:
    """A DuckDB query that gives a stored table."""
    files = read_files(warehouse, table.files)
    if len(table.files) == 1 and all(is_stored_as_it_is(type) for _, type in table.columns):
        return f"SELECT * FROM {files}"
    # Files from earlier loads may hold a narrower type.
    return f"SELECT {', '.join(restore_column(*column) for column in table.columns)} FROM {files}"


def read_files(warehouse: Warehouse, files: Sequence[str]) -> str:
    """The table function that reads files as they are stored, matching columns by name."""
    paths = ", ".join(quote_string(glob.escape(str(warehouse.path(file)))) for file in files)
    by_name = ", union_by_name = true" if len(files) > 1 else ""
    return f"read_parquet([{paths}], hive_partitioning = false{by_name})"
