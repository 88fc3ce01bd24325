"""JSON files as one table: shaped by all of their records, with values typed from their text."""

import codecs
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from seeknal_dagster.connectors.files.date_readings import ISO_DATES, TIME_OF_DAY, formatted_dates
from seeknal_dagster.connectors.files.decoding import open_text, plain_copy, plain_file
from seeknal_dagster.connectors.files.inference import TextColumn, cell_readings, infer
from seeknal_dagster.connectors.files.json_faults import raise_first_fault
from seeknal_dagster.connectors.files.json_shapes import (
    Shape,
    record_fields,
    record_shape,
    with_plain_fields,
)
from seeknal_dagster.connectors.files.number_readings import (
    json_number_readings,
    survives_as_double,
)
from seeknal_dagster.connectors.files.readings import TEXT, Reading, cast
from seeknal_dagster.connectors.files.source import Scan, Source, UnparsedError
from seeknal_dagster.errors import BuildError
from seeknal_dagster.sqltext import path_list, quote_identifier, quote_string

Lists: TypeAlias = tuple[tuple[str, str], ...]

_FORMATS = {
    **dict.fromkeys(("newline", "newline_delimited", "nd"), "newline_delimited"),
    **{name: name for name in ("array", "auto", "unstructured")},
}
_USUAL_RECORD_BYTES = 16 * 1024 * 1024
_LARGEST_RECORD_BYTES = 2**30
_FIRST_RECORDS = 200
_ORDERING_RECORDS = 2000
_NUMBERS = ("BIGINT", "UBIGINT", "HUGEINT", "DOUBLE")
_LONG_NUMBER = r"-?[\d.]{17,}(?:[eE][-+]?\d+)?"
_ALL_NULL = Reading("", check="false")
_UUID = Reading("[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", cast("UUID"))


def scan_json(source: Source) -> Scan:
    paths = [_without_mark(source, path) for path in source.files.paths]
    try:
        records = _records(source, paths, _USUAL_RECORD_BYTES)
        shape, has_long_numbers = _survey(source, records)
    except UnparsedError:
        for path in source.files.paths:
            raise_first_fault(source, path)
        # Valid JSON, so one record was too large, as a document with one wrapped list can be.
        largest = max(_USUAL_RECORD_BYTES, *(path.stat().st_size for path in paths))
        records = _records(source, paths, min(largest, _LARGEST_RECORD_BYTES))
        shape, has_long_numbers = _survey(source, records)
    if has_long_numbers:
        records = f"SELECT {_quote_long_numbers('json')} AS json, file_number FROM ({records})"
    if shape == "NULL" and source.options.types:
        shape = dict.fromkeys(source.options.types, "NULL")

    fields = record_fields(shape)
    parts = ", ".join(
        f"{text} AS t{position}" for position, (_, text) in enumerate(fields.values())
    )
    rows = f"SELECT {parts}, file_number FROM ({with_plain_fields(records, shape)})"
    values = _Values(source)

    def columns() -> dict[str, str]:
        return {
            name: values.typed(name, field_shape, f"t{position}")
            for position, (name, (field_shape, _)) in enumerate(fields.items())
        }

    columns()  # Finds the values to infer.
    leaves = list(values.leaves.values())
    infer(source.session, f"{rows} LIMIT {_FIRST_RECORDS}", leaves)
    infer(source.session, rows, leaves)
    for leaf in leaves:
        leaf.require_settled(lambda _name, _value: source.label)
    return Scan(rows, columns())


@dataclass
class _Values:
    """The numbers and strings at every depth of the records, by their SQL."""

    source: Source
    leaves: dict[tuple[str, Lists], TextColumn] = field(default_factory=dict)

    def typed(self, name: str, shape: Shape, sql: str, lists: Lists = ()) -> str:
        """SQL for a value, with each of its leaves in the best type known so far."""
        if not isinstance(shape, str) and self.source.declared_type(name):
            raise BuildError(
                f"{self.source.label}: the column {name!r} holds objects or lists, which `types` "
                "does not convert. Cast it in SQL."
            )
        if isinstance(shape, dict):
            members = (
                f"{quote_identifier(key)} := "
                + self.typed(f"{name}.{key}", inner, f"({sql}).{quote_identifier(key)}", lists)
                for key, inner in shape.items()
            )
            return f"CASE WHEN {sql} IS NOT NULL THEN struct_pack({', '.join(members)}) END"
        if isinstance(shape, list):
            element = f"element{len(lists)}"
            inner = self.typed(f"{name}[]", shape[0], element, (*lists, (sql, element)))
            return f"list_transform({sql}, lambda {element}: {inner})"
        if (sql, lists) not in self.leaves:
            declared = self.source.declared_type(name)
            if shape in ("JSON", "BOOLEAN") and not declared:
                return sql
            text = f"({sql} ->> '$')" if shape == "JSON" else f"CAST({sql} AS VARCHAR)"
            readings = cell_readings(self.source, name, ".") if declared else self._readings(shape)
            self.leaves[sql, lists] = TextColumn(name, text, readings, lists=lists)
        return self.leaves[sql, lists].typed()

    def _readings(self, shape: str) -> Sequence[Reading]:
        if shape in _NUMBERS:
            return [*json_number_readings(), TEXT]
        formatted = formatted_dates(self.source.options.date_format)
        return [_ALL_NULL, *formatted, *ISO_DATES, TIME_OF_DAY, _UUID, TEXT]


def _without_mark(source: Source, path: Path) -> Path:
    """After a byte order mark, DuckDB takes a whole array for one record."""
    if (plain := plain_file(source, path)) != path:
        return plain
    with open_text(source, path), path.open("rb") as stream:
        marked = stream.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8
    return plain_copy(source, path) if marked else path


def _records(source: Source, paths: Sequence[Path], largest: int) -> str:
    written = source.options.format or "auto"
    if written not in _FORMATS:
        raise BuildError(f"A JSON source's `format` is array or newline, not {written!r}.")
    return (
        "SELECT json, CAST(file_index AS BIGINT) AS file_number "
        f"FROM read_json_objects({path_list(paths)}, format = '{_FORMATS[written]}', "
        f"maximum_object_size = {largest}, compression = 'uncompressed', hive_partitioning = false)"
    )


def _survey(source: Source, records: str) -> tuple[Shape, bool]:
    """The shape of all records, and whether DuckDB's parser would round a number in them."""
    numbers = f"regexp_extract_all(json, {quote_string(_LONG_NUMBER)})"
    rounded = f"contains(number, '.') AND NOT ({survives_as_double('number')})"
    # Merging structures is slow, so one record stands for all that are built like it.
    kinds = (
        "SELECT any_value(json) AS json, "
        f"bool_or(len(list_filter({numbers}, lambda number: {rounded})) > 0) AS rounded "
        f"FROM ({records}) GROUP BY json_structure(json), len(json_keys(json))"
    )
    query = (
        "SELECT json_group_structure(json), bool_or(rounded), "
        f"bool_or(len(json_keys(json)) > list_unique(json_keys(json))) FROM ({kinds})"
    )
    try:
        structure, has_long_numbers, repeats_a_key = source.session.rows(query)[0]
    except BuildError as error:
        raise UnparsedError(f"{source.label}: {error}", sql=error.sql) from error
    if repeats_a_key:
        raise UnparsedError(f"{source.label}: a record has the same key twice.")
    first = f"SELECT json_structure(json) FROM ({records} LIMIT {_ORDERING_RECORDS})"
    examples = [json.loads(example) for (example,) in dict.fromkeys(source.session.rows(first))]
    return record_shape(json.loads(structure or '"NULL"'), examples), bool(has_long_numbers)


def _quote_long_numbers(text: str) -> str:
    """SQL that turns long numbers into strings, so that the parser leaves their digits alone.

    Each match runs from the last one to the next long number, and so never starts inside a
    string. A number is appended for the last match to end on, and then cut off again.
    """
    pattern = rf'((?:"(?:[^"\\]|\\.)*"|[^"])*?)({_LONG_NUMBER})'
    last = "0" * 17
    quoted = rf"""regexp_replace({text} || ' {last}', {quote_string(pattern)}, '\1"\2"', 'g')"""
    return f"left({quoted}, -{len(last) + 3})"
