"""Rows of a sheet that would pass for data, judged as those of a CSV file are."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

from seeknal_dagster.connectors.files.csv.footer import is_footer
from seeknal_dagster.connectors.files.csv.header import has_second_header
from seeknal_dagster.connectors.files.csv.records import Record
from seeknal_dagster.errors import BuildError

Rows = Mapping[int, Mapping[int, Any]]

_FIRST_ROWS = 60


def refuse_second_header(
    names: Mapping[int, str], rows: Rows, used: Sequence[int], label: str
) -> None:
    first = _first_records(rows, used)
    if first and has_second_header(_record(first[0].line - 1, names, used), first):
        number = first[0].line
        raise BuildError(
            f"{label}, row {number} looks like a second header. Remove it, set "
            f"`skip: {number - 1}` if it holds the names, or `header: true` if it is data."
        )


def refuse_footer(rows: Rows, used: Sequence[int], label: str) -> None:
    if len(rows) < 2 or len(used) < 2:
        return
    number = max(rows)
    last = _record(number, rows[number], used)
    body = [row for row in _first_records(rows, used) if row.line != number]
    if last.filled and is_footer(last, body, set_apart=number - 1 not in rows):
        raise BuildError(
            f"{label}, row {number} looks like a footer. "
            "Set `footer: 1` to leave it out, or `footer: 0` if it is data."
        )


def _first_records(rows: Rows, used: Sequence[int]) -> list[Record]:
    return [_record(number, row, used) for number, row in islice(rows.items(), _FIRST_ROWS)]


def _record(number: int, row: Mapping[int, Any], used: Sequence[int]) -> Record:
    return Record(number, number, [str(row.get(at, "")) for at in used])
