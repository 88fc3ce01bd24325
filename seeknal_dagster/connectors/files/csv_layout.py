"""How a CSV file is laid out, judged from its first lines: delimiter, titles and header."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from seeknal_dagster.connectors.files.csv_records import Dialect, Record, records
from seeknal_dagster.connectors.files.options import FileOptions
from seeknal_dagster.errors import BuildError

_DELIMITERS = ",;\t|"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*')
_YEAR = re.compile(r"(19|20)\d\d")
_NO_VALUE = re.compile(r"(?i)|-|#?n/?a|nan|null|none")
_DATA = re.compile(
    r"(?P<date>\d{1,4}([-/.])\d\d?\2\d{1,4}([ T]\d.*)?|\d\d?:\d\d(:[\d.]+)?)"
    r"|(?P<number>[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?)"
    r"|(?P<boolean>(?i:true|false))"
)


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    names: tuple[str, ...]
    """One for each cell of a row; empty where the header gives none."""
    has_header: bool
    lines_before_rows: int


def data_kind(cell: str) -> str | None:
    """`number`, `date` or `boolean`; nothing for a cell that could as well be a name."""
    match = _DATA.fullmatch(cell.strip())
    return match.lastgroup if match else None


def find_layout(
    head: Sequence[str], options: FileOptions, file: str
) -> tuple[Layout, list[Record]] | None:
    """The layout and the first rows, from the lines after `skip`; nothing if they are blank."""
    first_line, delimiter = (options.skip or 0) + 1, options.delimiter
    if head and (hint := _EXCEL_HINT.fullmatch(head[0])):
        head, first_line, delimiter = head[1:], first_line + 1, delimiter or hint[1]

    def split(dialect: Dialect) -> list[Record]:
        return [record for record in records(head, dialect, first_line) if record.filled]

    present = delimiter or "".join(filter("".join(head).__contains__, _DELIMITERS)) or ","
    dialects = [
        Dialect(each, options.quote, options.escape)
        for each in ([delimiter] if delimiter else present)
    ]
    splits = {dialect: split(dialect) for dialect in dialects}
    dialect = _best_dialect(splits, file)
    rows = splits[dialect]
    if spaced := _spaced_rows(split, dialect, head):
        dialect, rows = replace(dialect, spaced=True), spaced
    if not rows:
        return None
    if options.header is False:
        return Layout(dialect, ("",) * len(rows[0].cells), False, rows[0].line - 1), rows
    header, *rows = rows[_count_titles(rows, file) if options.skip is None else 0 :]
    if options.header is None and _looks_like_data(header, rows):
        raise BuildError(
            f"{file}, line {header.line}: the first row looks like data "
            f"({dialect.delimiter.join(header.cells)[:80]}). Set `header: false` if the file has "
            "no header, or `header: true` if these are the names of its columns."
        )
    names = tuple(cell.strip() for cell in header.cells)
    if len(rows) > 1 and all(row.cells[len(names) :] == [""] for row in rows):
        names += ("",)  # Every row ends in a delimiter.
    return Layout(dialect, names, True, header.last_line), rows


def _usual_width(rows: Sequence[Record]) -> tuple[int, int]:
    """The most common width of several cells, and how many rows have it."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    return max(widths.items(), key=lambda counted: counted[::-1], default=(1, 0))


def _best_dialect(splits: dict[Dialect, list[Record]], file: str) -> Dialect:
    """The one that gives the most rows the same width."""
    regular = {dialect: _usual_width(rows)[1] for dialect, rows in splits.items()}
    most = max(regular.values())
    best = [dialect for dialect in splits if regular[dialect] == most]
    if most == 0 or len(best) == 1:
        return best[0]
    # A delimiter leaves numbers and dates whole, where a mere character of the text does not.
    clean = {each: sum(map(_clean_cells, splits[each])) for each in best}
    first, second, *_ = sorted(best, key=clean.__getitem__, reverse=True)
    if clean[first] == clean[second]:
        raise BuildError(
            f"{file}: cells could be separated by {first.delimiter!r} or by "
            f"{second.delimiter!r}. Set `delimiter`."
        )
    return first


def _clean_cells(row: Record) -> float:
    """The share of cells that are data, or that hold no delimiter of any kind."""
    clean = [data_kind(cell) or not set(cell) & set(";\t|") for cell in row.cells]
    return sum(map(bool, clean)) / len(clean)


def _spaced_rows(
    split: Callable[[Dialect], list[Record]], dialect: Dialect, head: Sequence[str]
) -> list[Record]:
    """The rows without their spaces, if the file is written `a, b, c` throughout."""
    delimited = [
        line for line in head if dialect.delimiter in line.rstrip(dialect.delimiter + "\r\n")
    ]
    if dialect.delimiter.isspace() or not delimited:
        return []
    tight = re.compile(f"{re.escape(dialect.delimiter)}[^\\s{re.escape(dialect.delimiter)}]")
    quoted = re.compile(r'"[^"]*"')
    bare = [quoted.sub("x", line) for line in delimited]
    if any(map(tight.search, bare)) or f"{dialect.delimiter} " not in bare[0]:
        return []
    return split(replace(dialect, spaced=True))


def _count_titles(rows: Sequence[Record], file: str) -> int:
    """How many rows come before the header. A title is narrower than the table."""
    width, _ = _usual_width(rows)
    full = max((row.filled for row in rows if len(row.cells) == width), default=1)
    if full == 1 and len(rows[0].cells) >= width:
        return 0
    for position, row in enumerate(rows):
        above, below = rows[:position], rows[position + 1 :]
        if len(row.cells) == width and row.filled == full:
            if not above and below and _is_set_apart(row, below[0]):
                return 1 if _is_plainly_header(below[0], below[1:]) else 0
            if _is_plainly_header(row, below) and not any(_heads(each, row) for each in above):
                return position
            break
    titles = next((position for position, row in enumerate(rows) if row.filled > 1), 0)
    if not titles:
        return 0
    title, header = rows[titles - 1], rows[titles]
    if _is_set_apart(title, header) or (header.filled > 2 and 2 * titles <= len(rows) - titles + 1):
        return titles
    if _is_plainly_header(header, rows[titles + 1 :]):
        return titles
    raise BuildError(
        f"{file}, line {header.line}: the row has {len(header.cells)} cells, but line "
        f"{title.line} has one. If the table starts at line {header.line}, set "
        f"`skip: {header.line - 1}`. If it has a single column, set `delimiter` to a character "
        "that it does not hold."
    )


def _heads(row: Record, below: Record) -> bool:
    """Whether a row is as good a header as the one below, but for unnamed columns at its end."""
    return len(row.cells) == len(below.cells) and row.filled > 2 and row.filled >= below.filled - 1


def _is_set_apart(upper: Record, lower: Record) -> bool:
    return lower.line > upper.last_line + 1


def _cells_below(position: int, rows: Sequence[Record]) -> list[str]:
    cells = (row.cells[position].strip() for row in rows if position < len(row.cells))
    return [cell for cell in cells if not _NO_VALUE.fullmatch(cell)]


def kind_below(position: int, rows: Sequence[Record]) -> str | None:
    """The kind of data that most of a column holds, if any."""
    kinds = Counter(map(data_kind, _cells_below(position, rows)))
    return kinds.most_common(1)[0][0] if kinds else None


def _is_plainly_header(row: Record, below: Sequence[Record]) -> bool:
    """Whether it has a name above a column of data, and nothing that looks like data."""
    return not _looks_like_data(row, below) and any(
        kind_below(position, below) and not _NO_VALUE.fullmatch(cell.strip())
        for position, cell in enumerate(row.cells)
    )


def _looks_like_data(row: Record, below: Sequence[Record]) -> bool:
    """Whether a cell is of one kind with those below it. Years may name columns of figures."""
    cells = [cell.strip() for cell in row.cells]
    years = [int(cell) for cell in cells if _YEAR.fullmatch(cell)]
    consecutive = len(years) > 1 and all(abs(a - b) == 1 for a, b in pairwise(years))
    for position, cell in enumerate(cells):
        if not (kind := data_kind(cell)):
            continue
        others = _cells_below(position, below)
        if _YEAR.fullmatch(cell):
            if not consecutive and any(map(_YEAR.fullmatch, others[:1])):
                return True
        elif not others or kind in map(data_kind, others):
            return True
    return False
