"""File sources: `locate` finds the files without an engine, and `read` gives their table."""

from pathlib import Path
from typing import TYPE_CHECKING

from seeknal_dagster.connectors.files.locating import FILE_SOURCES, FileSet, locate
from seeknal_dagster.connectors.files.options import FileOptions

if TYPE_CHECKING:
    from seeknal_dagster.engines.duckdb import DuckDBSession

__all__ = ["FILE_SOURCES", "FileOptions", "FileSet", "locate", "read"]


def read(
    session: "DuckDBSession", files: FileSet, options: FileOptions, *, root: Path, scratch: Path
) -> str:
    """One SELECT that gives the typed table, in file order."""
    paths = ", ".join(session.string(str(path)) for path in files.paths)
    settings = "hive_partitioning = false, union_by_name = true"
    if files.format == "csv":
        given = {"delim": options.delimiter, "header": options.header, "skip": options.skip}
        for name, value in given.items():
            if value is not None:
                settings += f", {name} = {session.string(str(value))}"
    return f"SELECT * FROM read_{files.format}([{paths}], {settings})"
