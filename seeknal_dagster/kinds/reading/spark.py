"""A source's rows on Spark: read there where the values are sure to be DuckDB's."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from seeknal_dagster.connectors.connector import SourceConnector
from seeknal_dagster.connectors.files import FileSet
from seeknal_dagster.connectors.files.connector import FileSource
from seeknal_dagster.engines import parquet
from seeknal_dagster.engines.spark_parquet import file_columns, read_parquet, read_partitioned
from seeknal_dagster.engines.spark_session import spark_errors
from seeknal_dagster.results import Column

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

    from seeknal_dagster.kinds.context import BuildContext

# A folder's value that both engines read alike, for each type that DuckDB may give it.
_PLAIN_VALUES = {"BIGINT": r"0|-?[1-9]\d*", "DATE": r"\d{4}-\d\d-\d\d", "VARCHAR": r"[\w-]+"}


def from_catalog(context: "BuildContext", table: str) -> str | None:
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


def hand_to_spark(context: "BuildContext", connector: SourceConnector, query: str) -> str:
    """`query` is DuckDB's reading of the source, which has settled the columns' types."""
    if query in context.stored:
        table = context.stored[query]
        context.stored[query := context.scan(table)] = table
        return query
    frame = None
    if isinstance(connector, FileSource):
        frame = _natively(context, connector.locate(context.project), query)
    if frame is None:
        context.log.info(f"DuckDB reads the data of {context.node.id}, and Spark does the rest.")
        staged = context.scratch / "source.parquet"
        columns, _ = parquet.write_parquet(context.duckdb, query, staged)
        frame = read_parquet(context.spark, context.duckdb, [staged], columns)
    return context.spark.name_frame(frame)


def _natively(context: "BuildContext", files: FileSet, query: str) -> "DataFrame | None":
    # Spark passes over a file whose name starts so, even when it is named.
    if files.format != "parquet" or any(path.name[0] in "_." for path in files.paths):
        return None
    session, footers, columns = context.spark, context.duckdb, context.duckdb.columns(query)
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
