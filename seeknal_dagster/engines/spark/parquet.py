"""Parquet files that both engines read alike. The driver looks only at their footers."""

import re
from collections.abc import Sequence
from functools import reduce
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from seeknal_dagster.engines.datatypes import DataType, backticked, parse_type
from seeknal_dagster.engines.session import Session
from seeknal_dagster.engines.spark.session import SparkSqlSession, spark_errors
from seeknal_dagster.engines.spark.types import (
    columns_of,
    readable_type,
    remembering,
    storable_type,
    stored_as,
)
from seeknal_dagster.errors import NotOnSpark
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import distinct_names, path_list

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

ROW_NUMBER = "__row_number"
FILES_READ_IN_ORDER = 32
"""One scan reads its largest files first, so up to this many get a scan each."""


def spark_path(path: Path) -> str:
    """Exactly this file: Spark takes a path for a glob, and a bare one may mean HDFS."""
    return "file:" + re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", str(path))


def read_parquet(
    session: SparkSqlSession,
    footers: Session,
    paths: Sequence[Path],
    columns: Sequence[Column],
    *,
    in_order: bool = True,
) -> DataFrame:
    """The files as one table of DuckDB's `columns`. A file may lack some, or hold them narrower."""
    wanted = {column.name: readable_type(column) for column in columns}
    refuse_misread_values(footers, paths)
    schemas = {path: file_columns(footers, path) for path in paths}
    in_order = in_order and len(paths) <= FILES_READ_IN_ORDER
    scans = groupby(paths, lambda path: path if in_order else schemas[path])
    groups = [list(group) for _, group in scans]
    with spark_errors(None):
        frames = [_scan(session, group, schemas[group[0]], wanted) for group in groups]
        return remembering(reduce(lambda above, below: above.union(below), frames), columns)


def read_partitioned(
    session: SparkSqlSession,
    footers: Session,
    paths: Sequence[Path],
    columns: Sequence[Column],
    base: Path,
) -> DataFrame:
    """Files of one schema, whose last `columns` are the `name=value` folders below `base`."""
    schema = schema_text({column.name: readable_type(column) for column in columns})
    refuse_misread_values(footers, paths)
    with spark_errors(None):
        reader = session.spark.read.schema(schema).option("basePath", f"file:{base}")
        return remembering(reader.parquet(*map(spark_path, paths)), columns)


def read_numbered(
    session: SparkSqlSession, footers: Session, starts: dict[Path, int], columns: Sequence[Column]
) -> DataFrame:
    """With each row's place in the table, given the place of each file's first row."""
    wanted = {column.name: readable_type(column) for column in columns}
    for held in {file_columns(footers, path) for path in starts}:
        if {column.name: readable_type(column) for column in held} != wanted:
            raise NotOnSpark("The table's files differ in their columns.")
    refuse_misread_values(footers, list(starts))
    pairs = ", ".join(f"{session.string(path.name)}, {start}L" for path, start in starts.items())
    with spark_errors(None):
        frame = session.spark.read.schema(schema_text(wanted)).parquet(*map(spark_path, starts))
        frame = frame.withColumn(ROW_NUMBER, frame.metadataColumn("_metadata"))
        place = f"map({pairs})[{ROW_NUMBER}.file_name] + {ROW_NUMBER}.row_index AS {ROW_NUMBER}"
        return frame.selectExpr(*map(backticked, wanted), place)


def file_columns(footers: Session, path: Path) -> tuple[Column, ...]:
    file = f"read_parquet({path_list([path])}, hive_partitioning = false)"
    return footers.columns(f"SELECT * FROM {file}")


def refuse_misread_values(footers: Session, paths: Sequence[Path]) -> None:
    """What a column's type does not show."""
    files = path_list(paths)
    infinite = " OR ".join(f"stats_{end} LIKE '%infinity'" for end in ("min_value", "max_value"))
    for name, what in footers.rows(
        f"SELECT path_in_schema, 'an infinite date or time' FROM parquet_metadata({files})"
        f" WHERE type IN ('INT32', 'INT64') AND ({infinite}) UNION ALL"
        f" SELECT name, 'nanoseconds or half floats' FROM parquet_schema({files})"
        " WHERE regexp_matches(logical_type, 'NANOS=Nano|Float16') LIMIT 1"
    ):
        raise NotOnSpark(f"Spark cannot read the column '{name}', which holds {what}.")


def _scan(
    session: SparkSqlSession,
    paths: Sequence[Path],
    held: Sequence[Column],
    wanted: dict[str, DataType],
) -> DataFrame:
    names = {name.lower() for name in wanted}
    types = {c.name: readable_type(c) for c in held if c.name.lower() in names}
    # With the schema given, Spark starts no job to find it.
    frame = session.spark.read.schema(schema_text(types)).parquet(*map(spark_path, paths))
    if list(types.items()) == list(wanted.items()):
        return frame
    own = {name.lower(): type for name, type in types.items()}
    selected = []
    for name, type in wanted.items():
        if name.lower() in own and not _widens(own[name.lower()], type):
            stored = own[name.lower()].duckdb
            raise NotOnSpark(f"Spark cannot read the column '{name}', which is stored as {stored}.")
        value = backticked(name) if name.lower() in own else "NULL"
        selected.append(f"CAST({value} AS {type.spark}) AS {backticked(name)}")
    return frame.selectExpr(*selected)


def schema_text(types: dict[str, DataType]) -> str:
    return ", ".join(f"{backticked(name)} {type.spark}" for name, type in types.items())


def _widens(stored: DataType, wanted: DataType) -> bool:
    """Whether the cast gives the same on both engines. A cast to or from text would not."""
    if stored.children:
        same_shape = (stored.name, stored.labels) == (wanted.name, wanted.labels)
        return same_shape and all(map(_widens, stored.children, wanted.children, strict=True))
    numbers, times = (
        stored.is_numeric and wanted.is_numeric,
        stored.is_temporal and wanted.is_temporal,
    )
    return stored == wanted or numbers or times or (stored.is_integer and wanted.name == "string")


def write_parquet(
    session: SparkSqlSession, query: str, folder: Path
) -> tuple[tuple[Column, ...], list[Path]]:
    """Returns the columns, with DuckDB's types, and the files in the order of their rows."""
    frame = session.frame(query)
    with spark_errors(query):
        given = columns_of(frame)
        names, types = distinct_names(c.name for c in given), list(map(storable_type, given))
        if names != tuple(column.name for column in given):
            frame = frame.toDF(*names)
        if types != [parse_type(column.type) for column in given]:
            casts = zip(map(backticked, names), types, strict=True)
            frame = frame.selectExpr(*(f"CAST({n} AS {type.spark}) AS {n}" for n, type in casts))
        frame.write.option("compression", "snappy").parquet(f"file:{folder}")
    columns = tuple(map(Column, names, map(stored_as, given), strict=True))
    return columns, sorted(folder.glob("part-*.parquet"), key=_place)


def _place(part: Path) -> tuple[int, int]:
    """A part is named `part-<task>-<job>-c<number>.snappy.parquet`."""
    words = part.name.partition(".")[0].split("-")
    return int(words[1]), int(words[-1].removeprefix("c"))
