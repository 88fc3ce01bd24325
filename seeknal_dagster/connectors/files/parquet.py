"""Parquet files as one table: matched by name, in types that hold every file's values."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from seeknal_dagster.connectors.files.source import Run, Scan, Source, runs_of
from seeknal_dagster.errors import BuildError
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import path_list

Schema = tuple[Column, ...]


def scan_parquet(source: Source) -> Scan:
    runs = runs_of(_schemas(source), source.files.paths)
    examples = {run.shape: run.paths[0] for run in runs}
    columns = runs[0].shape if len(examples) == 1 else _common_schema(source, examples)
    rows = "\nUNION ALL\n".join(_run_rows(source, run, columns) for run in runs)
    return Scan(rows, {column.name: f"t{position}" for position, column in enumerate(columns)})


def _read(paths: Sequence[Path], settings: str = "") -> str:
    return f"read_parquet({path_list(paths)}, hive_partitioning = false{settings})"


def _schemas(source: Source) -> list[Schema]:
    """Each file's columns. Files whose footers agree are described once."""
    paths = source.files.paths
    if len(paths) == 1:
        return [_schema(source, paths[0])]
    try:
        fields = source.session.rows(
            "SELECT file_name, string_agg(CAST(row(*COLUMNS(* EXCLUDE file_name)) AS VARCHAR) "
            f"ORDER BY column_id) FROM parquet_schema({path_list(paths)}) GROUP BY file_name"
        )
    except BuildError:
        return [_schema(source, path) for path in paths]  # Names the file at fault.
    footers = {Path(name): footer for name, footer in fields}
    examples = {footer: path for path, footer in footers.items()}
    schemas = {footer: _schema(source, path) for footer, path in examples.items()}
    return [schemas[footers[path]] for path in paths]


def _schema(source: Source, path: Path) -> Schema:
    try:
        return source.session.columns(f"SELECT * FROM {_read([path])}")
    except BuildError as error:
        name = source.name_of(path)
        cause = str(error).splitlines()[0].replace(str(path), name)
        raise BuildError(
            f"{name} cannot be read as Parquet. It may be incomplete, or of another format than "
            f"`source` says. {cause}"
        ) from error


def _common_schema(source: Source, examples: dict[Schema, Path]) -> Schema:
    types = defaultdict(set)
    for schema in examples:
        for column in schema:
            types[column.name.lower()].add(column.type)
    merged = _read(list(examples.values()), ", union_by_name = true")
    return tuple(
        # DuckDB would put a BIGINT into a FLOAT, which keeps 7 digits.
        Column(column.name, "DOUBLE")
        if column.type == "FLOAT" and len(types[column.name.lower()]) > 1
        else column
        for column in source.session.columns(f"SELECT * FROM {merged}")
    )


def _run_rows(source: Source, run: Run[Schema], columns: Schema) -> str:
    # Renamed by position, so that a column called file_index does not hide DuckDB's own.
    own = {column.name.lower(): (f"c{at}", column.type) for at, column in enumerate(run.shape)}
    table = f"{_read(run.paths)} AS file({', '.join(alias for alias, _ in own.values())})"
    selected = []
    for position, column in enumerate(columns):
        cell, own_type = own.get(column.name.lower(), ("NULL", None))
        if own_type not in (None, column.type):
            lost = (
                f"TRY_CAST(TRY_CAST({cell} AS {column.type}) AS {own_type}) IS DISTINCT FROM {cell}"
            )
            query = f"SELECT file_index, CAST({cell} AS VARCHAR) FROM {table} WHERE {lost} LIMIT 1"
            for index, value in source.session.rows(query):
                raise BuildError(
                    f"{source.name_of(run.paths[index])}: the column {column.name!r} is "
                    f"{own_type} here but {column.type} in the files together, which would change "
                    f"the value {value}. Read the files as separate sources, and cast in SQL."
                )
        value = cell if own_type == column.type else f"CAST({cell} AS {column.type})"
        selected.append(f"{value} AS t{position}")
    return f"SELECT {', '.join(selected)}, {run.file_number} FROM {table}"
