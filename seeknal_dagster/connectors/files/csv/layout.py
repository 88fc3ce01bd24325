"""How a CSV file is laid out, judged from its first lines: delimiter, titles and header."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from seeknal_dagster.connectors.files.csv.header import (
    check_header,
    check_single_column,
    count_titles,
    data_kind,
    usual_width,
)
from seeknal_dagster.connectors.files.csv.records import Dialect, Record, records
from seeknal_dagster.connectors.files.options import FileOptions
from seeknal_dagster.errors import BuildError

_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*')


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    names: tuple[str, ...]
    """One for each cell of a row; empty where the header gives none."""
    has_header: bool
    lines_before_rows: int


def find_layout(
    head: Sequence[str], options: FileOptions, file: str
) -> tuple[Layout, list[Record]] | None:
    """The layout and the first rows, from the lines after `skip`; nothing if they are blank."""
    first_line, delimiter = (options.skip or 0) + 1, options.delimiter
    if head and (hint := _EXCEL_HINT.fullmatch(head[0])):
        head, first_line, delimiter = head[1:], first_line + 1, delimiter or hint[1]

    def split(dialect: Dialect) -> list[Record]:
        return [record for record in records(head, dialect, first_line) if record.filled]

    text = "".join(head)
    delimiters = [delimiter] if delimiter else [",", *filter(text.__contains__, ";\t|")]
    dialects = [Dialect(each, options.quote, options.escape) for each in delimiters]
    splits = {dialect: split(dialect) for dialect in dialects}
    dialect = _best_dialect(splits, file)
    rows = splits[dialect]
    if _is_spaced(head, dialect.delimiter):
        dialect = replace(dialect, spaced=True)
        rows = split(dialect)
    if not rows:
        return None
    if options.header is False:
        return Layout(dialect, ("",) * len(rows[0].cells), False, rows[0].line - 1), rows
    if options.skip is None and options.header is None and all(len(row.cells) == 1 for row in rows):
        check_single_column(rows, file)
    header, *rows = rows[count_titles(rows, dialect, file) if options.skip is None else 0 :]
    if options.header is None:
        check_header(header, rows, dialect, file)
    names = tuple(cell.strip() for cell in header.cells)
    if len(rows) > 1 and all(row.cells[len(names) :] == [""] for row in rows):
        names += ("",)  # Every row ends in a delimiter.
    return Layout(dialect, names, True, header.last_line), rows


def _best_dialect(splits: dict[Dialect, list[Record]], file: str) -> Dialect:
    """The one that gives the most rows the same width, and then the most numbers and dates."""
    regular = {each: usual_width(rows)[1] for each, rows in splits.items() if not _is_stray(rows)}
    most = max(regular.values(), default=0)
    best = [dialect for dialect, count in regular.items() if count == most]
    if most == 0:
        return next(iter(splits))
    if len(best) == 1:
        return best[0]
    data = {each: sum(map(_share_of_data, splits[each])) for each in best}
    first, second, *_ = sorted(best, key=data.__getitem__, reverse=True)
    if data[first] == data[second]:
        raise BuildError(
            f"{file}: cells could be separated by {first.delimiter!r} or by "
            f"{second.delimiter!r}. Set `delimiter`."
        )
    return first


def _is_stray(rows: Sequence[Record]) -> bool:
    """Whether the delimiter only turns up here and there in a single column."""
    split = [len(row.cells) > 1 for row in rows]
    return bool(split) and not split[0] and split != sorted(split) and 2 * sum(split) < len(split)


def _share_of_data(row: Record) -> float:
    return sum(data_kind(cell) is not None for cell in row.cells) / len(row.cells)


def _is_spaced(head: Sequence[str], delimiter: str) -> bool:
    """Whether the file is written `a, b, c` throughout. Quoted cells may lack the space."""
    text = re.sub(r'"[^"]*"', "\t", "".join(head))
    escaped = re.escape(delimiter)
    if delimiter.isspace() or not re.search(rf"{escaped} +[^ \r\n]", text):
        return False
    return not re.search(rf"{escaped}(?!\s|{escaped}|$)", text)
