"""JSON files as one table: shaped by all of their records, with values typed from their text."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from seeknal_dagster.connectors.files.decoding import open_text, plain_copy, plain_file
from seeknal_dagster.connectors.files.inference.columns import TextColumn, cell_readings, infer
from seeknal_dagster.connectors.files.inference.dates import ISO_DATES, TIME_OF_DAY, formatted_dates
from seeknal_dagster.connectors.files.inference.numbers import (
    json_number_readings,
)
from seeknal_dagster.connectors.files.inference.readings import TEXT, Reading, cast
from seeknal_dagster.connectors.files.json.faults import raise_first_fault
from seeknal_dagster.connectors.files.json.shapes import (
    Shape,
    record_fields,
    with_plain_fields,
)
from seeknal_dagster.connectors.files.json.survey import survey, with_numbers_quoted
from seeknal_dagster.connectors.files.source import Scan, Source, UnparsedError
from seeknal_dagster.errors import BuildError
from seeknal_dagster.sqltext import path_list, quote_identifier

type Lists = tuple[tuple[str, str], ...]

_FORMATS = {
    **dict.fromkeys(("newline", "newline_delimited", "nd"), "newline_delimited"),
    **{name: name for name in ("array", "auto", "unstructured")},
}
_USUAL_RECORD_BYTES = 16 * 1024 * 1024
_LARGEST_RECORD_BYTES = 2**30
_FIRST_RECORDS = 200
_NUMBERS = ("BIGINT", "UBIGINT", "HUGEINT", "DOUBLE")
_ALL_NULL = Reading("", check="false")
_UUID = Reading("[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", cast("UUID"))


def scan_json(source: Source) -> Scan:
    paths = [_without_mark(source, path) for path in source.files.paths]
    try:
        records = _records(source, paths, _USUAL_RECORD_BYTES)
        shape, has_long_numbers = survey(source, records)
    except UnparsedError:
        raise_first_fault(source)
        # Valid JSON, so one record was too large, as a document with one wrapped list can be.
        largest = max(_USUAL_RECORD_BYTES, *(path.stat().st_size for path in paths))
        records = _records(source, paths, min(largest, _LARGEST_RECORD_BYTES))
        shape, has_long_numbers = survey(source, records)
    if has_long_numbers:
        records = f"SELECT {with_numbers_quoted('json')} AS json, file_number FROM ({records})"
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
