"""A source's table: the columns of its files, then those of its partition folders."""

from collections.abc import Collection
from pathlib import Path

from seeknal_dagster.connectors.files.csv.scan import scan_csv
from seeknal_dagster.connectors.files.inference.columns import TextColumn, cell_readings, infer
from seeknal_dagster.connectors.files.json.scan import scan_json
from seeknal_dagster.connectors.files.locating import FileSet
from seeknal_dagster.connectors.files.options import FileOptions
from seeknal_dagster.connectors.files.parquet import scan_parquet
from seeknal_dagster.connectors.files.source import Source
from seeknal_dagster.engines.session import Session
from seeknal_dagster.errors import BuildError, did_you_mean
from seeknal_dagster.sqltext import quote_identifier, quote_string

_SCANNERS = {"csv": scan_csv, "json": scan_json, "parquet": scan_parquet}


def select_table(
    session: Session, files: FileSet, options: FileOptions, root: Path, scratch: Path
) -> str:
    source = Source(session, files, options, root, scratch)
    scan = _SCANNERS[files.format](source)
    columns = scan.columns | _partition_columns(source, taken=_lowered(scan.columns))
    if files.format != "parquet":
        check_declared_names(source, columns)
    selected = ", ".join(f"{sql} AS {quote_identifier(name)}" for name, sql in columns.items())
    return f"SELECT {selected}\nFROM ({scan.rows}) AS scanned"


def _partition_columns(source: Source, taken: Collection[str]) -> dict[str, str]:
    """A column that the files hold themselves is not repeated."""
    partitions = source.files.partitions
    names = {name.lower(): name for partition in partitions for name, _ in partition}
    by_file = [{name.lower(): value for name, value in partition} for partition in partitions]
    columns = {}
    for key, name in names.items():
        if key in taken:
            continue
        values = [partition.get(key) for partition in by_file]
        literals = ", ".join("NULL" if value is None else quote_string(value) for value in values)
        listed = f"CAST([{literals}] AS VARCHAR[])"
        readings = cell_readings(source, name, source.options.decimal or ".")
        column = TextColumn(name, "folder", readings, [value for value in values if value])
        infer(source.session, f"SELECT unnest({listed}) AS folder", [column])
        column.require_settled(lambda _name, _value: source.label)
        typed = f"list_transform({listed}, lambda folder: {column.typed()})"
        columns[name] = f"{typed}[file_number + 1]"
    return columns


def check_declared_names(source: Source, names: Collection[str]) -> None:
    known = _lowered(names)
    for name in source.options.types:
        if name.lower() not in known:
            raise BuildError(
                f"{source.label}: `types` names the column {name!r}, but the columns are "
                f"{', '.join(names)}.{did_you_mean(name, names)}"
            )


def _lowered(names: Collection[str]) -> set[str]:
    return {name.lower() for name in names}
