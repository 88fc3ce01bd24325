"""A source's rows on Spark: by its reader if the values are sure to be DuckDB's, else in a task."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from seeknal_dagster.connectors.connector import Access, SourceConnector
from seeknal_dagster.connectors.executor import on_executor
from seeknal_dagster.connectors.files import FileSet
from seeknal_dagster.connectors.files.connector import FileSource
from seeknal_dagster.engines.spark.parquet import file_columns, read_parquet, read_partitioned
from seeknal_dagster.engines.spark.session import spark_errors
from seeknal_dagster.errors import NotOnSpark
from seeknal_dagster.kinds.reading.fetched import Fetch, Reading
from seeknal_dagster.results import Column
from seeknal_dagster.warehouse.tables import write_table

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

    from seeknal_dagster.kinds.context import BuildContext

# A folder's value that both engines read alike, for each type that DuckDB may give it.
_PLAIN_VALUES = {"BIGINT": r"0|-?[1-9]\d*", "DATE": r"\d{4}-\d\d-\d\d", "VARCHAR": r"[\w-]+"}


def from_catalog(context: BuildContext, table: str) -> str | None:
    """A query for a `hive` source's table, if Spark's catalog has it."""
    session = context.spark
    name = ".".join(map(session.identifier, table.split(".")))
    with spark_errors(None):
        if not session.spark.catalog.tableExists(name):
            return None
    context.sql = f"SELECT * FROM {name}"
    if context.engine_name == "spark":
        return context.sql
    # Its steps have fallen back to DuckDB, which cannot see the catalog.
    return context.scan(context.spark_tables.write(context.sql, context.scratch, context.new_file))


def from_parquet(context: BuildContext, connector: SourceConnector) -> str | None:
    """A query for a Parquet source's own files, if Spark reads them as DuckDB does."""
    if not isinstance(connector, FileSource):
        return None
    files = connector.locate(context.project)
    # Spark passes over a file whose name starts so, even when it is named.
    if files.format != "parquet" or any(path.name[0] in "_." for path in files.paths):
        return None

    def settle_types(access: Access) -> tuple[str, tuple[Column, ...]]:
        query = connector.read(access)  # Where the files differ, it checks their values.
        return query, access.session.columns(query)

    context.sql, columns = on_executor(context.spark, context.access, settle_types, files.paths)
    try:
        frame = _frame(context, files, columns)
    except NotOnSpark:
        return None
    return None if frame is None else context.spark.name_frame(frame)


def fetch_on_executor(context: BuildContext, connector: SourceConnector, fetch: Fetch) -> Reading:
    """A reading whose rows are in the warehouse."""
    context.log.info(f"DuckDB reads the data of {context.node.id}, in one of Spark's tasks.")
    warehouse, file = context.warehouse.without_state(), context.new_file()

    def store(access: Access) -> Reading:
        reading = fetch(access)
        table = reading.table or write_table(access.session, warehouse, reading.query, file)
        return replace(reading, table=table)

    files = connector.signs(context.project).files
    return on_executor(context.spark, context.access, store, files, connector.variable_prefixes)


def _frame(context: BuildContext, files: FileSet, columns: Sequence[Column]) -> DataFrame | None:
    session, footers = context.spark, context.duckdb
    if not any(files.partitions):
        return read_parquet(session, footers, files.paths, columns)
    [held, *others] = {file_columns(footers, path) for path in files.paths}
    bases = {_base(path, len(columns) - len(held)) for path in files.paths}
    if others or len(bases) > 1 or not _has_plain_folders(files, columns[len(held) :]):
        return None
    return read_partitioned(session, footers, files.paths, columns, bases.pop())


def _base(path: Path, depth: int) -> Path:
    return path.parents[min(depth, len(path.parents) - 1)]


def _has_plain_folders(files: FileSet, columns: Sequence[Column]) -> bool:
    if not columns or any(column.type not in _PLAIN_VALUES for column in columns):
        return False
    pattern = "/".join(f"{re.escape(name)}=(?:{_PLAIN_VALUES[type]})" for name, type in columns)
    return all(
        re.fullmatch(pattern, "/".join(path.parent.parts[-len(columns) :]), re.ASCII)
        and "=NULL/" not in path.as_posix()
        for path in files.paths
    )
