"""Which row of a CSV file is its header, judged from the rows above and below it."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from seeknal_dagster.connectors.files.csv.records import Dialect, Record
from seeknal_dagster.errors import BuildError

_UNIT = re.compile(r"\(\D+\)|\[\D+\]|[$€£¥%]|°[CF]")
_YEAR = re.compile(r"(19|20)\d\d")
_NO_VALUE = re.compile(r"(?i)|-|#?n/?a|nan|null|none")
_CODE = re.compile(r"(?![^\W\d]+_\w*$)\S*[\d@]\S*")
_MOST_TITLES = 4
_DATA = re.compile(
    r"(?P<date>\d{1,4}([-/.])\d\d?\2\d{1,4}([ T]\d.*)?|\d\d?:\d\d(:[\d.]+)?)"
    r"|(?P<number>[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?)"
    r"|(?P<boolean>(?i:true|false))"
)


def data_kind(cell: str) -> str | None:
    """`number`, `date` or `boolean`; nothing for a cell that could as well be a name."""
    match = _DATA.fullmatch(cell.strip())
    return match.lastgroup if match else None


def usual_width(rows: Sequence[Record]) -> tuple[int, int]:
    """The most common width of several cells, and how many rows have it."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    return max(widths.items(), key=lambda counted: counted[::-1], default=(1, 0))


def check_header(header: Record, rows: Sequence[Record], dialect: Dialect, file: str) -> None:
    """Raise unless this row, and no other, names the columns."""
    if _looks_like_data(header, rows):
        raise BuildError(
            f"{file}, line {header.line}: the first row looks like data "
            f"({dialect.delimiter.join(header.cells)[:80]}). Set `header: false` if the file has "
            "no header, or `header: true` if these are the names of its columns."
        )
    if has_second_header(header, rows):
        second = rows[0]
        raise BuildError(
            f"{file}, line {second.line}: the row looks like a second header "
            f"({dialect.delimiter.join(second.cells)[:80]}). Remove it, set "
            f"`skip: {second.line - 1}` if it holds the names, or `header: true` if it is data."
        )


def has_second_header(header: Record, rows: Sequence[Record]) -> bool:
    """Whether the first of the rows holds names or units."""
    if not rows or len(rows[0].cells) != len(header.cells):
        return False
    second, *below = rows
    words = [cell for cell in _names_above_data(second, below) if not re.search(r"\d", cell)]
    unnamed = any(name == "" != cell for name, cell in zip(header.cells, second.cells, strict=True))
    odd = unnamed or _is_set_apart(header, second) or any(map(_UNIT.fullmatch, words))
    return len(set(words)) >= (1 if odd else 2) and not _looks_like_data(second, below)


def header_below_titles(cells: Sequence[str]) -> int | None:
    """In a single column, the position of a later cell that could as well be its name.

    That is a word above nothing but numbers, dates, codes or addresses.
    """
    last = max((at for at, cell in enumerate(cells) if _could_name(cell)), default=0)
    values = [cell for cell in cells[last + 1 :] if not _NO_VALUE.fullmatch(cell.strip())]
    is_titled = 0 < last <= _MOST_TITLES and all(map(_could_name, cells[:last]))
    # With a single value below them, several words are more likely values themselves.
    return last if is_titled and len(values) >= last else None


def check_single_column(rows: Sequence[Record], file: str) -> None:
    """Raise if the first row may be a title, which here is no narrower than the table."""
    gaps = [at for at, pair in enumerate(pairwise(rows), 1) if _is_set_apart(*pair)]
    position = header_below_titles([row.cells[0] for row in rows])
    if position is None and len(gaps) == 1 and gaps[0] <= _MOST_TITLES and rows[gaps[0] + 1 :]:
        # A blank line further down is an empty value, unless a title of several words precedes it.
        is_titled = gaps[0] == 1 or all(" " in row.cells[0] for row in rows[: gaps[0]])
        position = gaps[0] if is_titled and _could_name(rows[gaps[0]].cells[0]) else None
    if position is not None:
        row = rows[position]
        raise BuildError(
            f"{file}, line {row.line}: {row.cells[0][:80]!r} could be the column's name, below a "
            f"title. If it is, set `skip: {row.line - 1}`. If it is a value, set `skip: 0`."
        )


def _could_name(cell: str) -> bool:
    return not (
        data_kind(cell) or _CODE.fullmatch(cell.strip()) or _NO_VALUE.fullmatch(cell.strip())
    )


def count_titles(rows: Sequence[Record], dialect: Dialect, file: str) -> int:
    """How many rows come before the header. A title is narrower than the table."""
    width, _ = usual_width(rows)
    full = max((row.filled for row in rows if len(row.cells) == width), default=1)
    if full == 1 and len(rows[0].cells) >= width:
        return 0
    for position, row in enumerate(rows):
        above, below = rows[:position], rows[position + 1 :]
        if len(row.cells) == width and row.filled == full:
            if _is_plainly_header(row, below) and not any(_heads(each, row) for each in above):
                return position
            break
    titles = next((position for position, row in enumerate(rows) if row.filled > 1), 0)
    if not titles:
        return 0
    title, header = rows[titles - 1], rows[titles]
    below = rows[titles + 1 :]
    if _is_set_apart(title, header) or _is_plainly_header(header, below):
        return titles
    # Single columns also split into cells: `Smith, John`, `2,50` or `red|green`.
    worded = " " in rows[0].cells[0].strip()
    usual = titles == 1 and dialect.delimiter == "," and not _looks_like_data(header, below)
    if below and not dialect.spaced and (worded or usual):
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
    return not _looks_like_data(row, below) and bool(_names_above_data(row, below))


def _names_above_data(row: Record, below: Sequence[Record]) -> list[str]:
    cells = enumerate(cell.strip() for cell in row.cells)
    return [cell for at, cell in cells if not _NO_VALUE.fullmatch(cell) and kind_below(at, below)]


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
