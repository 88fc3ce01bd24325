"""CSV records with their line numbers, for a file's two ends and for explaining a fault."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

LONGEST_CELL = 64 * 1024 * 1024
csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))

_STAND_IN = "\x1f"


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quote: str = '"'
    escape: str | None = None
    spaced: bool = False
    """Whether a space follows each delimiter."""


@dataclass(frozen=True)
class Record:
    line: int
    last_line: int
    cells: list[str]
    broken: bool = False
    """Whether its quotes do not pair up, in which case its one cell is its first line."""

    @property
    def filled(self) -> int:
        """The width without empty cells at the end; 0 for a blank row."""
        width = len(self.cells)
        while width and not self.cells[width - 1].strip(" \t\x1a"):
            width -= 1
        return width


def records(lines: Iterable[str], dialect: Dialect, first_line: int = 1) -> Iterator[Record]:
    # The csv module takes only a delimiter of one character.
    long = len(dialect.delimiter) > 1
    taken: list[str] = []

    def feed() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    def standard(text: str) -> str:
        if dialect.escape not in (None, dialect.quote):
            text = _with_doubled_quotes(text, dialect)
        return text.replace(dialect.delimiter, _STAND_IN) if long else text

    def parse(text: Iterable[str]) -> Iterator[list[str]]:
        return csv.reader(
            map(standard, text),
            delimiter=_STAND_IN if long else dialect.delimiter,
            quotechar=dialect.quote or None,
            quoting=csv.QUOTE_MINIMAL if dialect.quote else csv.QUOTE_NONE,
            skipinitialspace=dialect.spaced,
            strict=True,
        )

    reader, line = parse(feed()), first_line
    while True:
        broken = False
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            try:
                cells = next(parse([_without_outer_spaces("".join(taken), dialect)]))
            except csv.Error:
                cells, broken = [taken[0].rstrip("\r\n")], True
        if long:
            cells = [cell.replace(_STAND_IN, dialect.delimiter) for cell in cells]
        yield Record(line, line + len(taken) - 1, cells, broken)
        line += len(taken)
        taken.clear()


def _with_doubled_quotes(text: str, dialect: Dialect) -> str:
    """The csv module's own `escapechar` would drop the backslash of any other pair as well."""
    escape, quote = re.escape(dialect.escape or ""), re.escape(dialect.quote)
    pairs = f"{escape}({escape}|{quote})"
    return re.sub(pairs, lambda pair: pair[1] * (2 if pair[1] == dialect.quote else 1), text)


def _without_outer_spaces(text: str, dialect: Dialect) -> str:
    """DuckDB allows spaces around a quoted cell, and the csv module does not."""
    quote, delimiter = re.escape(dialect.quote), re.escape(dialect.delimiter)
    quoted = f"{quote}(?:[^{quote}]|{quote}{quote})*{quote}"
    return re.sub(rf"(^|{delimiter}) *({quoted}) *(?={delimiter}|\r?$)", r"\1\2", text)
