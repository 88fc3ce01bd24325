"""Remembering what each file declares, so that an unchanged one is not imported again."""

import json
import sys
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from seeknal_dagster.atomic import replacing
from seeknal_dagster.digests import digest
from seeknal_dagster.pipeline.analysis.code import Code, CodeReader
from seeknal_dagster.pipeline.analysis.reading import Reading
from seeknal_dagster.pipeline.analysis.references import Reference
from seeknal_dagster.pipeline.analysis.survey import Found
from seeknal_dagster.pipeline.analysis.traits import Traits
from seeknal_dagster.pipeline.runtime.header import Header


class ReadingCache:
    """An entry holds while every file that was looked at, or looked for, is as it was."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "python_nodes.json"
        self._stored: dict[str, Any] = {}
        self._kept: dict[str, Any] = {}
        with suppress(OSError, ValueError, TypeError):
            seal, entries = json.loads(self._path.read_bytes())
            self._stored = entries if seal == _seal(entries) else {}

    def get(self, file: str, reader: CodeReader) -> Reading | None:
        entry = self._stored.get(file)
        if not entry or any(digest(reader.read(f)) != was for f, was in entry["seen"].items()):
            return None
        self._kept[file] = entry
        python, dependencies = entry["header"].values()
        nodes = [(_found(found), _code(code)) for found, code in entry["nodes"]]
        return Reading(Header(python, tuple(dependencies)), nodes, is_lasting=True)

    def put(self, file: str, reader: CodeReader, reading: Reading) -> None:
        if reading.is_lasting:
            seen = {name: digest(content) for name, content in reader.seen.items()}
            entry = json.dumps({**asdict(reading), "seen": seen}, default=sorted)
            self._kept[file] = json.loads(entry)

    def save(self) -> None:
        if self._kept != self._stored:
            with suppress(OSError), replacing(self._path) as draft:  # It only saves time.
                draft.write_text(json.dumps([_seal(self._kept), self._kept]))


def _seal(entries: Any) -> str:
    """No longer matches after damage, or once this package or Python has changed."""
    ours = [path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py"))]
    return digest([sys.version, ours, entries])


def _found(stored: dict[str, Any]) -> Found:
    references = [Reference(*each) for each in stored["references"]]
    return replace(Found(**stored), references=references, place=tuple(stored["place"]))


def _code(stored: dict[str, Any]) -> Code:
    traits: dict[str, Any] = {
        name: set(value) if isinstance(value, list) else value
        for name, value in stored["traits"].items()
    }
    return Code(stored["digests"], Traits(**traits))
