"""Which files a source's `table` names. The planner asks on every plan, so no engine is used."""

import glob
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

from seeknal_dagster.connectors.files.options import FileOptions
from seeknal_dagster.errors import BuildError, did_you_mean

FileFormat = Literal["csv", "json", "parquet"]
Partition = tuple[tuple[str, str | None], ...]

_SOURCE_FORMATS: dict[str, FileFormat] = {
    "csv": "csv",
    "json": "json",
    "jsonl": "json",
    "parquet": "parquet",
}
_SUFFIX_FORMATS: dict[str, FileFormat] = {
    **{f".{name}": file_format for name, file_format in _SOURCE_FORMATS.items()},
    ".ndjson": "json",
    ".parq": "parquet",
    ".pq": "parquet",
    ".tsv": "csv",
    ".txt": "csv",
}
_NULL_PARTITIONS = ("", "NULL", "__HIVE_DEFAULT_PARTITION__")

FILE_SOURCES = frozenset({*_SOURCE_FORMATS, "hive"})


@dataclass(frozen=True)
class FileSet:
    """The files of one source."""

    format: FileFormat
    paths: tuple[Path, ...]
    """Absolute and sorted."""
    partitions: tuple[Partition, ...]
    """For each path, the names and values of its `name=value` folders."""


def locate(source_type: str, table: str, options: FileOptions, root: Path) -> FileSet:
    """Find the file, the matches of the glob or the files of the folder that `table` names."""
    if "://" in table:
        raise BuildError("A file source reads local files, not URLs. Give `table` a path.")
    root = root.absolute()
    places = _hive_places(table, options) if source_type == "hive" else [table]
    for place in places:
        base, pattern = _fixed_prefix(root, place)
        if files := _files_at(base, pattern, _SOURCE_FORMATS.get(source_type), root):
            return files
    base, pattern = _fixed_prefix(root, places[0])
    siblings = [entry.name for entry in base.iterdir()] if pattern and base.is_dir() else []
    raise BuildError(
        f"No {source_type} file matches {' or '.join(places)}. Add the file, or correct `table`: "
        f"it is relative to the project's folder.{did_you_mean(pattern, siblings, cutoff=0.8)}"
    )


def display_name(path: Path, root: Path) -> str:
    """A path as messages show it: relative to the project when it is inside."""
    root = root.absolute()
    return path.relative_to(root).as_posix() if path.is_relative_to(root) else str(path)


def is_table_name(table: str) -> bool:
    """Whether a `hive` source names a `db.table`, and not a path."""
    return bool(re.fullmatch(r"\w+(\.\w+){0,2}", table)) and not _format_of(Path(table))


def _hive_places(table: str, options: FileOptions) -> list[str]:
    if "/" in table:
        return [table]
    stem = Path(options.warehouse, *table.split(".")).as_posix()
    places = [stem, f"{stem}.parquet", f"{stem}.csv"]
    return [table, *places] if _format_of(Path(table)) else places


def _fixed_prefix(root: Path, place: str) -> tuple[Path, str]:
    """Split off what exists as written, so that a `[` or `*` in a real name is no wildcard."""
    base, parts = root, list(Path(os.path.expanduser(place)).parts)  # noqa: PTH111 (never raises)
    while parts and (base / parts[0]).exists():
        base /= parts.pop(0)
    return base, "/".join(parts)


def _files_at(base: Path, pattern: str, wanted: FileFormat | None, root: Path) -> FileSet | None:
    if not pattern and not base.is_dir():
        return FileSet(wanted or _format_of(base) or "parquet", (base,), ((),))
    if (base / "_delta_log").is_dir():
        raise BuildError(
            f"{display_name(base, root)} is a Delta table, whose files also hold deleted and "
            "replaced rows. Read it as a Delta source."
        )
    matches = _matches(base, pattern or "**")
    found = sorted({path for path in matches if (base / path).is_file()})
    if pattern and not found:
        found = sorted({path / name for path in matches for name in _matches(base / path, "**")})
        found = [path for path in found if (base / path).is_file()]
        pattern = ""
    formats = {_format_of(path) for path in found if path.suffix != ".txt"} - {None}
    if wanted is None and len(formats) > 1:
        raise BuildError(
            f"{display_name(base, root)} holds files of several formats. "
            "Set `source` to the one to read: csv, json or parquet."
        )
    file_format = wanted or next(iter(formats), None) or "parquet"
    if not pattern or pattern.endswith("*"):
        found = [path for path in found if _may_hold(path, file_format, named=bool(pattern))]
    if not found:
        return None
    return FileSet(file_format, tuple(base / path for path in found), tuple(map(_partition, found)))


def _matches(base: Path, pattern: str) -> list[Path]:
    # Unlike Path.glob, this leaves hidden files out and follows linked folders.
    names = glob.glob(pattern, root_dir=base, recursive=True)  # noqa: PTH207
    return [path for path in map(Path, names) if not _is_bookkeeping(path, pattern)]


def _is_bookkeeping(path: Path, pattern: str) -> bool:
    """Whether this is a writer's `_SUCCESS`, `_metadata` or `_temporary/`, matched by chance."""
    if pattern.startswith("_") or "/_" in pattern:
        return False
    unmarked = path.parts[:-1] if _format_of(path) else path.parts
    return any(part.startswith("_") and "=" not in part for part in unmarked)


def _may_hold(path: Path, file_format: FileFormat, *, named: bool) -> bool:
    """A glob names its files, whatever their suffix. In a folder, Hive's own have none."""
    if found := _format_of(path):
        return found == file_format
    return named or not Path(_uncompressed_name(path)).suffix


def _uncompressed_name(path: Path) -> str:
    return path.name.lower().removesuffix(".gz").removesuffix(".zst")


def _format_of(path: Path) -> FileFormat | None:
    return _SUFFIX_FORMATS.get(Path(_uncompressed_name(path)).suffix)


def _partition(path: Path) -> Partition:
    folders = (folder.partition("=") for folder in path.parts[:-1])
    return tuple(
        (unquote(name), None if value in _NULL_PARTITIONS else unquote(value))
        for name, equals, value in folders
        if name and equals
    )
