"""CSV files as one table: parsed as text with a fixed dialect, matched by name, and then typed."""

from collections.abc import Sequence
from functools import partial

from seeknal_dagster.connectors.files.csv.file import CsvFile, Parsing, can_repeat, open_csv
from seeknal_dagster.connectors.files.csv.layout import Layout
from seeknal_dagster.connectors.files.inference.columns import TextColumn, cell_readings, infer
from seeknal_dagster.connectors.files.inference.readings import NO_VALUES
from seeknal_dagster.connectors.files.source import Run, Scan, Source, UnparsedError, runs_of
from seeknal_dagster.errors import BuildError
from seeknal_dagster.sqltext import distinct_names, path_list, quote_string

_SAMPLED_FILES = 3
_LINE_ENDINGS = {"\n": r"\n", "\r\n": r"\r\n", "\r": r"\r"}


def scan_csv(source: Source) -> Scan:
    opened = [open_csv(source, path) for path in source.files.paths]
    if not any(opened):
        raise BuildError(
            f"{source.label}: there is no header and no row"
            + (f" after the {source.options.skip} lines of `skip`." if source.options.skip else ".")
            + " A table without rows still needs its header."
        )
    names = _all_names([file for file in opened if file])
    try:
        return _typed_scan(source, opened, names)
    except UnparsedError:
        return _typed_scan(source, [file and file.tidied() for file in opened], names)


def _typed_scan(source: Source, opened: Sequence[CsvFile | None], names: dict[str, str]) -> Scan:
    files = [file for file in opened if file]
    runs = runs_of(
        [file.parsing if file else None for file in opened],
        [file.plain if file else source.scratch for file in opened],
    )

    def rows(*, strict: bool) -> str:
        queries = (
            _run_rows(run.shape, run, list(names), strict=strict) for run in runs if run.shape
        )
        return "\nUNION ALL\n".join(queries)

    def inferred(keys: Sequence[str], decimal: str | None) -> dict[str, TextColumn]:
        delimiters = {file.layout.dialect.delimiter for file in files}
        delimiter, samples = ";" if ";" in delimiters else min(delimiters), _samples(files)
        aliases = {key: f"t{position}" for position, key in enumerate(names)}
        columns = {
            key: TextColumn(
                names[key],
                aliases[key],
                cell_readings(source, names[key], decimal, delimiter),
                samples.get(key, []),
                trims=True,
            )
            for key in keys
        }
        try:
            infer(source.session, rows(strict=True), list(columns.values()))
        except BuildError as error:
            raise UnparsedError(f"{source.label}: {error}", sql=error.sql) from error
        return columns

    columns = inferred(list(names), source.options.decimal)
    marks = {column.reading.decimal_mark for column in columns.values()} - {None}
    doubtful = [key for key, column in columns.items() if column.reading.doubt]
    if doubtful and len(marks) == 1:
        # 1,234 is no longer ambiguous beside a column that holds 2,50.
        columns |= inferred(doubtful, marks.pop())
    for column in columns.values():
        column.require_settled(partial(_place_of, files))
    padding = {key for file in files for key in _unnamed_at_end(file.layout)}
    kept = [
        column
        for key, column in columns.items()
        if key not in padding or column.reading is not NO_VALUES
    ]
    return Scan(rows(strict=False), {column.name: column.typed() for column in kept})


def _keys(layout: Layout) -> list[str]:
    return [name.lower() for name in distinct_names(layout.names)]


def _unnamed_at_end(layout: Layout) -> list[str]:
    """The columns that a spreadsheet's trailing delimiters make."""
    named = max((at + 1 for at, name in enumerate(layout.names) if name), default=len(layout.names))
    return _keys(layout)[named:]


def _all_names(files: Sequence[CsvFile]) -> dict[str, str]:
    """Every column of any file, by its name in lower case."""
    names: dict[str, str] = {}
    for layout, file in {file.layout: file for file in files}.items():
        keys = _keys(layout)
        unrelated = names.keys().isdisjoint(keys) if layout.has_header else len(keys) != len(names)
        if names and unrelated:
            raise BuildError(
                f"{file.source.name_of(file.path)} does not have the columns of "
                f"{file.source.name_of(files[0].path)}. Narrow `table` to files of one kind."
            )
        for key, name in zip(keys, distinct_names(layout.names), strict=True):
            names.setdefault(key, name)
    return names


def _samples(files: Sequence[CsvFile]) -> dict[str, list[str]]:
    samples: dict[str, list[str]] = {}
    for file in files[:_SAMPLED_FILES]:
        keys = _keys(file.layout)
        # The last of them may have been cut off inside a quoted cell, and is then broken.
        rows = [
            row.cells for row in file.first_rows if len(row.cells) == len(keys) and not row.broken
        ]
        for key, cells in zip(keys, zip(*rows, strict=True), strict=False):
            samples.setdefault(key, []).extend(cells)
    return samples


def _run_rows(
    parsing: Parsing, run: Run[Parsing | None], keys: Sequence[str], *, strict: bool
) -> str:
    """The cells as text, as `t0`, `t1`, ... in the order of `keys`, without blank rows."""
    layout, dialect = parsing.layout, parsing.layout.dialect
    raw = {key: f"c{position}" for position, key in enumerate(_keys(layout))}
    settings = {
        "delim": quote_string(dialect.delimiter),
        "quote": quote_string(dialect.quote),
        "escape": quote_string(dialect.escape or dialect.quote),
        "new_line": quote_string(_LINE_ENDINGS[parsing.line_ending]),
        "skip": layout.lines_before_rows,
        "max_line_size": parsing.longest_row,
        "columns": "{" + ", ".join(f"{column}: 'VARCHAR'" for column in raw.values()) + "}",
        "compression": "'none'",
        **dict.fromkeys(("header", "auto_detect", "hive_partitioning"), "false"),
    }
    cells = {
        key: f"ltrim({column}, ' ')" if dialect.spaced else column for key, column in raw.items()
    }
    if strict:
        # DuckDB overlooks surplus cells that are NULL, so here an empty cell is not.
        settings["nullstr"] = "chr(1) || 'no such cell'"
    if strict or dialect.spaced:
        cells = {key: f"nullif({cell}, '')" for key, cell in cells.items()}
    # Naming every column also makes DuckDB check the bytes of every column.
    filled = " OR ".join(f"ltrim({column}, ' \t') <> ''" for column in raw.values())
    condition = f"CASE WHEN c0 > '!' THEN true ELSE {filled} END"
    if strict and can_repeat(layout):
        repeats = zip(raw.values(), map(quote_string, layout.names), strict=True)
        repeated = " AND ".join(f"{column} = {name}" for column, name in repeats)
        condition = f"CASE WHEN {repeated} THEN error('A header repeats') ELSE {condition} END"
    selected = [f"{cells.get(key, 'NULL::VARCHAR')} AS t{at}" for at, key in enumerate(keys)]
    arguments = ", ".join(f"{name} = {value}" for name, value in settings.items())
    return (
        f"SELECT {', '.join(selected)}, {run.file_number} "
        f"FROM read_csv({path_list(run.paths)}, {arguments}) WHERE {condition}"
    )


def _place_of(files: Sequence[CsvFile], name: str, value: str) -> str:
    for file in files:
        if name.lower() in (keys := _keys(file.layout)):
            position = keys.index(name.lower())
            for row in file.rows():
                if [cell.strip() for cell in row.cells[position : position + 1]] == [value.strip()]:
                    return file.place(row.line)
    return files[0].source.label
