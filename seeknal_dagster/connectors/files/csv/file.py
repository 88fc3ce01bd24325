"""One CSV file, made ready for DuckDB's strict parser, and the faults that it can have."""

import csv
import os
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from seeknal_dagster.connectors.files.csv.footer import is_footer
from seeknal_dagster.connectors.files.csv.header import data_kind
from seeknal_dagster.connectors.files.csv.layout import Layout, find_layout
from seeknal_dagster.connectors.files.csv.records import Dialect, Record, records
from seeknal_dagster.connectors.files.decoding import open_text, plain_file, wrong_encoding
from seeknal_dagster.connectors.files.source import Source
from seeknal_dagster.errors import BuildError

_HEAD_LINES = 60
_TAIL_LINES = 30
_TAIL_BYTES = 8192


@dataclass(frozen=True)
class Parsing:
    """What DuckDB is told about a file."""

    layout: Layout
    line_ending: str
    longest_row: int = 2_000_000


@dataclass(frozen=True)
class CsvFile:
    source: Source
    path: Path
    layout: Layout
    first_rows: Sequence[Record]
    plain: Path
    """What DuckDB reads: the file, or a copy in the scratch folder."""
    parsing: Parsing

    def rows(self) -> Iterator[Record]:
        """The rows that are neither blank nor in the footer. Slow: not for regular files."""
        skipped = self.layout.lines_before_rows
        held: deque[Record] = deque()
        with open_text(self.source, self.path) as text:
            for record in records(islice(text, skipped, None), self.layout.dialect, skipped + 1):
                if record.filled:
                    held.append(record)
                if len(held) > (self.source.options.footer or 0):
                    yield held.popleft()

    def place(self, line: int) -> str:
        return f"{self.source.name_of(self.path)}, line {line}"

    def tidied(self) -> CsvFile:
        """Raise at the first faulty row, or else copy the rows in a form that DuckDB accepts.

        It refuses or misreads mixed line endings, lines of spaces and very long rows.
        """
        copy, longest = self.source.scratch_file(), self.parsing.longest_row
        with copy.open("w", encoding="utf-8", newline="") as target:
            writer = csv.writer(target, quoting=csv.QUOTE_ALL, lineterminator="\n")
            for row in self.rows():
                self._check(row)
                longest = max(longest, 4 * writer.writerow(row.cells))
        layout = replace(self.layout, dialect=Dialect(","), lines_before_rows=0)
        return replace(self, plain=copy, parsing=Parsing(layout, "\n", longest))

    def _check(self, row: Record) -> None:
        names, delimiter = self.layout.names, self.layout.dialect.delimiter
        if row.broken:
            problem = (
                "a quoted cell is not closed, or text follows its closing quote. Double each "
                "quote inside a cell, or set `escape` or `quote` to what the file uses"
            )
        elif len(row.cells) != len(names):
            count = "1 cell" if len(row.cells) == 1 else f"{len(row.cells)} cells"
            problem = (
                f"the row has {count}, but the table has {len(names)}: "
                f"{delimiter.join(row.cells)[:80]!r}. Correct the row, and quote cells that hold "
                f"{delimiter!r}. Lines above or below the table need `skip` or `footer`"
            )
        elif can_repeat(self.layout) and tuple(row.cells) == names:
            problem = "the row repeats the header. Remove it, or read the parts with a glob"
        else:
            return
        raise BuildError(f"{self.place(row.line)}: {problem}.")


def can_repeat(layout: Layout) -> bool:
    """Whether a row that equals the header has to be a second header."""
    return len(layout.names) > 1 and any(name and not data_kind(name) for name in layout.names)


def open_csv(source: Source, path: Path) -> CsvFile | None:
    """Look at both ends of a file. Gives nothing if it is blank."""
    options = source.options
    skipped, head, whole = _first_lines(source, path)
    head[:1] = [line.removeprefix("\ufeff") for line in head[:1]]  # As utf-16-le leaves it.
    if any("\0" in line for line in head[:1]):
        raise wrong_encoding(source, path, len(skipped) + 1)
    if not (found := find_layout(head, options, source.name_of(path))):
        return None
    layout, rows = found
    if options.footer:
        rows = rows[: -options.footer]
    lines = skipped + head
    parsing = Parsing(layout, _ending(lines[0]) or "\n")
    file = CsvFile(source, path, layout, rows, plain_file(source, path), parsing)
    if options.footer is None:
        _refuse_footer(file, rows[:-1] if whole else rows)
    if options.footer or not _skips_safely(lines, parsing):
        return file.tidied()
    return file


def _first_lines(source: Source, path: Path) -> tuple[list[str], list[str], bool]:
    """The lines that `skip` covers, some lines after them, and whether those end the file."""
    with open_text(source, path) as text:
        skipped = list(islice(text, source.options.skip or 0))
        head, filled = [], 0
        for line in text:
            head.append(line)
            filled += bool(line.strip(",; \t\r\n"))
            if filled == _HEAD_LINES:
                return skipped, head, False
    return skipped, head, True


def _ending(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


def _skips_safely(lines: Sequence[str], parsing: Parsing) -> bool:
    """DuckDB's `skip` counts rows, not lines, and drops all rows if line endings mislead it."""
    layout = parsing.layout
    above = lines[: layout.lines_before_rows]
    return all(_ending(line) in (parsing.line_ending, "") for line in lines) and not any(
        record.broken or record.last_line > record.line for record in records(above, layout.dialect)
    )


def _refuse_footer(file: CsvFile, body: Sequence[Record]) -> None:
    """A footer as wide as the table would pass for a row, and be counted in every sum."""
    with file.plain.open("rb") as stream:
        stream.seek(max(0, stream.seek(0, os.SEEK_END) - _TAIL_BYTES))
        lines = stream.read().splitlines()[-_TAIL_LINES:]
    # Line by line, since the tail may start inside a quoted cell.
    tail = [next(records([line.decode(errors="replace")], file.layout.dialect)) for line in lines]
    while tail and not tail[-1].filled:
        tail.pop()
    if not body or len(tail) < 2 or not 1 < len(tail[-1].cells) == len(file.layout.names):
        return
    if is_footer(tail[-1], body, set_apart=not tail[-2].filled):
        (last,) = deque(file.rows(), maxlen=1)
        if last.cells == tail[-1].cells:
            shown = file.layout.dialect.delimiter.join(last.cells)[:80]
            raise BuildError(
                f"{file.place(last.line)}: the last row looks like a footer ({shown}). "
                "Set `footer: 1` to leave it out, or `footer: 0` if it is data."
            )
