"""CSV, JSON and Parquet files as a source."""

from typing import Self

from pydantic import model_validator

from seeknal_dagster.connectors import files
from seeknal_dagster.connectors.connector import Access, Mark, Signs, SourceConnector
from seeknal_dagster.project.project import Project


class PathSource(SourceConnector, files.FileOptions):
    """A source whose `table` is a path."""

    @model_validator(mode="after")
    def _has_path(self) -> Self:
        if not self.table:
            raise ValueError("The key `table` is required. Give the path of the data.")
        return self


class FileSource(PathSource):
    def signs(self, project: Project) -> Signs:
        return Signs(files=self.locate(project).paths)

    def read(self, access: Access, since: Mark | None = None) -> str:
        found, root = self.locate(access.project), access.project.root
        return files.read(access.session, found, self, root=root, scratch=access.scratch)

    @property
    def label(self) -> str:
        return "json" if self.type == "jsonl" else self.type

    def locate(self, project: Project) -> files.FileSet:
        return files.locate(self.type, str(self.table), self, project.root)
