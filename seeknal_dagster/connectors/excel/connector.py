"""One sheet of an Excel workbook as a source."""

from pathlib import Path
from typing import Literal

from pydantic import NonNegativeInt

from seeknal_dagster.connectors.connector import Access, Mark, Signs
from seeknal_dagster.connectors.files.connector import PathSource
from seeknal_dagster.errors import BuildError
from seeknal_dagster.extras import import_extra
from seeknal_dagster.project.project import Project


class ExcelSource(PathSource):
    sheet_name: NonNegativeInt | str | None = None
    """A name, or a position counted from 0. By default the first visible sheet."""
    error_cells: Literal["fail", "empty", "text"] = "fail"
    """What a cell such as `#DIV/0!` becomes."""

    def path(self, project: Project) -> Path:
        path = project.root / Path(str(self.table)).expanduser()
        if not path.is_file():
            raise BuildError(
                f"There is no workbook {self.table}. Paths start in the project's folder."
            )
        return path

    def signs(self, project: Project) -> Signs:
        return Signs(files=(self.path(project),))

    def read(self, access: Access, since: Mark | None = None) -> str:
        import_extra("openpyxl", "excel")
        from seeknal_dagster.connectors.excel.columns import select_columns
        from seeknal_dagster.connectors.excel.sheet import read_sheet

        return select_columns(access, self, read_sheet(self, self.path(access.project)))
