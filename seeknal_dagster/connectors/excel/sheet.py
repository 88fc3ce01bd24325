"""Finding the table in a sheet, below its titles and its header."""

import re
import warnings
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, time
from pathlib import Path
from typing import TYPE_CHECKING, Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from openpyxl import Workbook, load_workbook
from openpyxl.styles.numbers import is_datetime
from openpyxl.utils import get_column_letter
from openpyxl.utils.escape import unescape
from openpyxl.utils.exceptions import InvalidFileException

from seeknal_dagster.connectors.excel.doubts import refuse_footer, refuse_second_header
from seeknal_dagster.connectors.files.csv.header import header_below_titles
from seeknal_dagster.errors import BuildError
from seeknal_dagster.sqltext import distinct_names

if TYPE_CHECKING:
    from seeknal_dagster.connectors.excel.connector import ExcelSource

Cells = dict[int, dict[int, Any]]
"""The values that are not empty, by row number and then column number."""

_YEARS = range(1900, 2101)


@dataclass(frozen=True)
class Sheet:
    label: str
    columns: dict[str, list[Any]]


def read_sheet(source: ExcelSource, path: Path) -> Sheet:
    sheet = _chosen(_open(source, path, data_only=True), source)
    label = f"{source.table}, sheet {sheet.title!r}"
    with closing(_open(source, path, read_only=True)) as written:
        formulas: Any = written[sheet.title]
        formulas.reset_dimensions()  # Some writers record a wrong size.
        found: dict[int, list[Any]] = {}
        for row in formulas.iter_rows(min_row=(source.skip or 0) + 1):
            for cell in row:
                if cell.value is not None:
                    pair = (sheet.cell(cell.row, cell.column), cell.data_type == "f")
                    found.setdefault(cell.row, []).append(pair)
    cells: Cells = {}
    for number in list(found)[: max(len(found) - (source.footer or 0), 0)]:
        values = {cell.column: _value(cell, is_f, source, label) for cell, is_f in found[number]}
        cells[number] = {at: value for at, value in values.items() if value is not None}
        if not cells[number] and all(cell.data_type != "e" for cell, _ in found[number]):
            del cells[number]
    if not any(cells.values()):
        raise BuildError(f"{label} is empty. Check `sheet_name` and `skip`.")
    if source.skip is None and source.header is not False:
        _drop_titles(cells, {area.min_row for area in sheet.merged_cells.ranges}, label)
    merged = [area for area in sheet.merged_cells.ranges if area.min_row in cells]
    names = {} if source.header is False else _take_header(cells, merged, source, label)
    for area in merged:  # A label beside several rows belongs to each of them.
        if (value := cells.get(area.min_row, {}).get(area.min_col)) is not None:
            for number in cells.keys() & range(area.min_row, area.max_row + 1):
                cells[number][area.min_col] = value
    used = sorted(set(names).union(*cells.values()))
    unnamed = [at for at in used[1:] if at not in names]
    if unnamed and source.header is None and source.skip is None:
        raise BuildError(
            f"{label}: the column {get_column_letter(unnamed[0])} has values and no name. Set "
            "`skip` to the number of rows above the header, or `header: false` if there is none."
        )
    if source.header is None:
        refuse_second_header(names, cells, used, label)
    if source.footer is None:
        refuse_footer(cells, used, label)
    if source.sheet_name is None and len(used) == 1 and not cells:
        _refuse_cover(sheet, label)
    titles = distinct_names(names.get(at, "") for at in used)
    columns = ([row.get(at) for row in cells.values()] for at in used)
    return Sheet(label, dict(zip(titles, columns, strict=True)))


def _open(source: ExcelSource, path: Path, **options: bool) -> Workbook:
    try:
        with warnings.catch_warnings(action="ignore"):  # They are about styles and the like.
            return load_workbook(path, **options)
    except (BadZipFile, InvalidFileException, KeyError, ParseError, ValueError) as error:
        raise BuildError(
            f"{source.table} is not a workbook that can be read. "
            "Save it as .xlsx, without a password."
        ) from error


def _chosen(book: Workbook, source: ExcelSource) -> Any:
    wanted, sheets = source.sheet_name, book.worksheets
    for sheet in sheets:
        if sheet.sheet_state == "visible" if wanted is None else sheet.title == str(wanted):
            return sheet
    if isinstance(wanted, int) and wanted < len(sheets):
        return sheets[wanted]
    listed = ", ".join(sheet.title for sheet in sheets)
    raise BuildError(
        f"{source.table} has no sheet {wanted!r}. Set `sheet_name` to one of: {listed}."
    )


def _refuse_cover(sheet: Any, label: str) -> None:
    if others := [each.title for each in sheet.parent.worksheets if each.max_row > 1]:
        raise BuildError(
            f"{label} holds a single cell. Set `sheet_name` to another, such as {others[-1]}."
        )


def _value(cell: Any, is_formula: bool, source: ExcelSource, label: str) -> Any:
    value = cell.value
    if is_formula and value is None and cell.data_type == "n":
        raise BuildError(
            f"{label}, cell {cell.coordinate}: the formula has no saved result. "
            "Open the workbook in a spreadsheet program, and save it."
        )
    if cell.data_type == "e" and source.error_cells != "text":
        if source.error_cells == "empty":
            return None
        raise BuildError(
            f"{label}, cell {cell.coordinate} holds the error {value}. "
            "Correct it, or set `error_cells` to `empty` or `text`."
        )
    if isinstance(value, str):
        return unescape(value) or None
    if isinstance(value, datetime):
        is_day = value.time() == time() and is_datetime(cell.number_format.lower()) == "date"
        return value.date() if is_day else value
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    if type(value) is int and re.fullmatch("00+", cell.number_format):
        return str(value).zfill(len(cell.number_format))  # A code, such as a postal one.
    return value


def _drop_titles(cells: Cells, merged_rows: set[int], label: str) -> None:
    """A title is one cell above a wider table, which nothing else can explain."""
    first, *rest = cells
    start = next((number for number, row in cells.items() if len(row) > 1), None)
    if start is None:
        column = [str(value) for row in cells.values() for value in row.values()]
        is_clear = (not rest or rest[0] == first + 1) and header_below_titles(column) is None
    else:
        body = [row for number, row in cells.items() if number > start]
        is_wide = 2 * sum(len(row) > 1 for row in body) >= len(body)
        is_set_apart = start - 1 not in cells or start - 1 in merged_rows
        heads_data = any(
            not isinstance(row.get(at, ""), str) for row in body for at in cells[start]
        )
        is_clear = start == first or (is_wide and (is_set_apart or heads_data))
    if not is_clear:
        raise BuildError(
            f"{label}: row {first} may be a title or the header. "
            "Set `skip` to the number of rows above the header, which may be 0."
        )
    for number in range(first, start or first):
        cells.pop(number, None)


def _take_header(
    cells: Cells, merged: list[Any], source: ExcelSource, label: str
) -> dict[int, str]:
    top = bottom = min(cells)
    values = [value for value in cells[top].values() if not isinstance(value, str)]
    years = sorted(value for value in values if type(value) is int and value in _YEARS)
    are_years = len(values) == len(years) > 1 and years == [*range(years[0], years[-1] + 1)]
    if values and not are_years and source.header is None:
        raise BuildError(
            f"{label}, row {top} looks like data. Set `header: false` if the sheet has no header, "
            "`header: true` if these are the names of its columns, or `skip` to pass over titles."
        )
    plain = cells[top].keys() - {
        area.min_col for area in merged if area.min_row == top and area.max_col > area.min_col
    }
    for area in sorted(merged, key=lambda area: area.min_row):
        if area.min_row <= bottom:
            below = cells.get(area.max_row + 1, {})
            span = range(area.min_col, area.max_col + 1)
            # The row below names the group's columns only if it leaves the plain ones empty.
            is_named = plain or all(isinstance(value, str) for value in below.values())
            is_group = len(span) > 1 and bool(is_named) and {*span} <= below.keys()
            is_group = is_group and not below.keys() & plain
            bottom = max(bottom, area.max_row + is_group)
            for at in span[1:] if area.min_col in cells[area.min_row] else ():
                cells[area.min_row][at] = cells[area.min_row][area.min_col]
    names: dict[int, str] = {}
    for number in range(top, bottom + 1):
        for at, value in cells.pop(number, {}).items():
            names[at] = " ".join(f"{names.get(at, '')} {value}".split())
    return names
