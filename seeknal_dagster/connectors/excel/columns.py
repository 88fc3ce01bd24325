"""A sheet's columns in the engine. Cells have types of their own, so none is guessed from text."""

from datetime import date, datetime, time, timedelta
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet as pq

from seeknal_dagster.connectors.connector import Access
from seeknal_dagster.connectors.excel.sheet import Sheet
from seeknal_dagster.connectors.files import FileSet
from seeknal_dagster.connectors.files.inference.columns import TextColumn, cell_readings, infer
from seeknal_dagster.connectors.files.source import Source
from seeknal_dagster.connectors.files.table import check_declared_names
from seeknal_dagster.sqltext import path_list, quote_identifier

if TYPE_CHECKING:
    from seeknal_dagster.connectors.excel.connector import ExcelSource


def select_columns(access: Access, options: ExcelSource, sheet: Sheet) -> str:
    files = FileSet("csv", (options.path(access.project),), ((),))
    source = Source(access.session, files, options, access.project.root, access.scratch)
    check_declared_names(source, sheet.columns)
    staged = source.scratch_file()
    rows = f"SELECT * FROM read_parquet({path_list([staged])}, hive_partitioning = false)"
    arrays, selected, declared = {}, {}, []
    for name, values in sheet.columns.items():
        selected[name] = quote_identifier(name)
        if source.declared_type(name):
            arrays[name] = _as_text(values)
            readings = cell_readings(source, name, options.decimal or ".")
            declared.append(TextColumn(name, selected[name], readings))
        elif {type(value) for value in values} - {type(None)} == {timedelta}:
            arrays[name] = pa.array(values, pa.duration("us")).cast(pa.int64())
            selected[name] = f"to_microseconds({selected[name]})"
        else:
            arrays[name] = _typed(values)
    pq.write_table(pa.table(arrays), staged)
    infer(access.session, rows, declared)
    for column in declared:
        column.require_settled(lambda _name, _value: sheet.label)
        selected[column.name] = column.typed()
    items = ", ".join(f"{sql} AS {quote_identifier(name)}" for name, sql in selected.items())
    return f"SELECT {items} FROM ({rows}) AS sheet"


def _typed(values: list[Any]) -> pa.Array:
    kinds = {type(value) for value in values} - {type(None)}
    if kinds == {date, datetime}:
        return pa.array([datetime.combine(v, time()) if type(v) is date else v for v in values])
    largest = max((abs(value) for value in values if type(value) is int), default=0)
    if kinds == {int, float} and largest <= 2**53:
        return pa.array(values, pa.float64())
    return pa.array(values) if len(kinds) == 1 and largest < 2**63 else _as_text(values)


def _as_text(values: list[Any]) -> pa.Array:
    spelled = (str(value).upper() if isinstance(value, bool) else value for value in values)
    return pa.array([None if value is None else str(value) for value in spelled], pa.string())
