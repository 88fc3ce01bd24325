"""File sources: `locate` finds the files without an engine, and `read` gives their table."""

from pathlib import Path
from typing import TYPE_CHECKING

from seeknal_dagster.connectors.files.locating import FILE_SOURCES, FileSet, locate
from seeknal_dagster.connectors.files.options import FileOptions

if TYPE_CHECKING:
    from seeknal_dagster.engines.duckdb import DuckDBSession

__all__ = ["FILE_SOURCES", "FileOptions", "FileSet", "locate", "read"]


def read(
    session: DuckDBSession, files: FileSet, options: FileOptions, *, root: Path, scratch: Path
) -> str:
    """One SELECT that gives the typed table in file order, once every value has been checked.

    The query may refer to files in `scratch`, so that folder must outlive it.
    """
    # Imported here, so that a plan with nothing to build loads only `locate`.
    from seeknal_dagster.connectors.files.table import select_table

    return select_table(session, files, options, root, scratch)
