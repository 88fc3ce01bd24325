"""What the scanners of all formats are given, and what they give back."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from uuid import uuid4

from seeknal_dagster.connectors.files.locating import FileSet, display_name
from seeknal_dagster.connectors.files.options import FileOptions
from seeknal_dagster.engines.session import Session
from seeknal_dagster.errors import BuildError


class UnparsedError(BuildError):
    """DuckDB refused a file. The line that it names is missing or wrong, so we look again."""


@dataclass(frozen=True)
class Source:
    """One reading of a source's files."""

    session: Session
    files: FileSet
    options: FileOptions
    root: Path
    scratch: Path

    @property
    def label(self) -> str:
        """The files, for a message that is about all of them."""
        first, *others = self.files.paths
        return self.name_of(first) + (f" and {len(others)} more" if others else "")

    def name_of(self, path: Path) -> str:
        return display_name(path, self.root)

    def scratch_file(self) -> Path:
        return self.scratch / uuid4().hex

    def declared_type(self, column: str) -> str | None:
        """The type that `types` gives a column, as DuckDB spells it."""
        for name, declared in self.options.types.items():
            if name.lower() == column.lower():
                try:
                    return self.session.columns(f"SELECT CAST(NULL AS {declared})")[0].type
                except BuildError as error:
                    raise BuildError(
                        f"`types` gives the column {name!r} the unknown type {declared!r}. Use an "
                        "SQL type, such as VARCHAR, BIGINT, DECIMAL(12,2) or DATE."
                    ) from error
        return None


@dataclass(frozen=True)
class Scan:
    """The rows of a source's files, and how to make its columns from them."""

    rows: str
    """A query whose `file_number` counts the source's files from 0."""
    columns: dict[str, str]
    """For each name, an expression over `rows`."""


@dataclass(frozen=True)
class Run[Shape]:
    """Neighbouring files of one shape, which a single table function can read."""

    shape: Shape
    start: int
    paths: Sequence[Path]

    @property
    def file_number(self) -> str:
        return f"CAST(file_index AS BIGINT) + {self.start} AS file_number"


def runs_of[Shape](shapes: Sequence[Shape], paths: Sequence[Path]) -> list[Run[Shape]]:
    runs, start = [], 0
    for shape, alike in groupby(shapes):
        end = start + len(list(alike))
        runs.append(Run(shape, start, paths[start:end]))
        start = end
    return runs
