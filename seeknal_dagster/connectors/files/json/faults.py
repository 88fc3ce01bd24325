"""Where a JSON file is faulty. This reads the file in Python, so only after DuckDB refused it."""

import json
import re
from collections import Counter
from itertools import islice
from pathlib import Path

from seeknal_dagster.connectors.files.decoding import open_text, wrong_encoding
from seeknal_dagster.connectors.files.source import Source
from seeknal_dagster.errors import BuildError

_SPACE = re.compile(r"[ \t\r\n]*")
_LINES_AT_ONCE = 10_000


class _RepeatedKeyError(ValueError):
    pass


def raise_first_fault(source: Source) -> None:
    for path in source.files.paths:
        _check_file(source, path)


def _check_file(source: Source, path: Path) -> None:
    written = source.options.format or ""
    with open_text(source, path) as text:
        first_line, pending = 1, ""
        while True:
            # Each batch is as long as what is pending, so that a long record costs linear time.
            batch = "".join(islice(text, max(_LINES_AT_ONCE, pending.count("\n"))))
            if not pending and first_line == 1:
                _check_start(source, path, batch)
            pending += batch
            try:
                done = _parse(pending, more=bool(batch), one_line=written.startswith("n"))
            except json.JSONDecodeError as error:
                raise BuildError(
                    f"{source.name_of(path)}, line {first_line + error.lineno - 1}: the JSON is "
                    f"not valid at column {error.colno}. {error.msg.removesuffix(' at')}."
                ) from error
            if not batch:
                return
            first_line += pending.count("\n", 0, done)
            pending = pending[done:]


def _check_start(source: Source, path: Path, start: str) -> None:
    if "\0" in start[:4]:
        raise wrong_encoding(source, path, 1)
    if source.options.format == "array" and start.lstrip()[:1] not in ("[", ""):
        raise BuildError(
            f"{source.name_of(path)}, line 1: `format` is array, but the file does not start "
            "with `[`. Remove `format`, or set it to newline."
        )


def _parse(text: str, *, more: bool, one_line: bool) -> int:
    """Check the whole values in the text, and give the position after them."""
    decoder = json.JSONDecoder(object_pairs_hook=_refuse_repeats, parse_int=str)
    position = 0
    while (start := _after_space(text, position)) < len(text):
        try:
            _, position = decoder.raw_decode(text, start)
        except _RepeatedKeyError as error:
            message = f"The value that starts here has an object with the key {error} twice"
            raise json.JSONDecodeError(message, text, start) from error
        except json.JSONDecodeError as error:
            if one_line and "\n" in text[start : error.pos]:
                raise _spans_lines(text, start) from error
            if error.pos < len(text):
                raise
            if more:
                return position
            end = len(text.rstrip())
            raise json.JSONDecodeError("The file ends inside a value", text, end) from error
        if one_line and "\n" in text[start:position]:
            raise _spans_lines(text, start)
    return position


def _spans_lines(text: str, start: int) -> json.JSONDecodeError:
    message = "`format` is newline, but this record does not end on its line"
    return json.JSONDecodeError(message, text, start)


def _after_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def _refuse_repeats(pairs: list[tuple[str, object]]) -> None:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise _RepeatedKeyError(repr(key))
