"""CSV, JSON and Parquet files as a source."""

import re
from pathlib import Path
from typing import Self

from pydantic import model_validator

from seeknal_dagster.connectors import files
from seeknal_dagster.connectors.connector import Access, Mark, Signs, SourceConnector
from seeknal_dagster.connectors.files.locating import is_data_file
from seeknal_dagster.project.project import Project


class FileSource(SourceConnector, files.FileOptions):
    @model_validator(mode="after")
    def _has_path(self) -> Self:
        if not self.table:
            raise ValueError("The key `table` is required. Give the path of the data.")
        return self

    def signs(self, project: Project) -> Signs:
        return Signs(files=self.locate(project).paths)

    @property
    def catalog_name(self) -> str | None:
        """The `db.table` of a `hive` source, which Spark's catalog may have."""
        is_name = self.type == "hive" and re.fullmatch(r"\w+(\.\w+){0,2}", str(self.table))
        return self.table if is_name and not is_data_file(Path(str(self.table))) else None

    def read(self, access: Access, since: Mark | None = None) -> str:
        found, root = self.locate(access.project), access.project.root
        return files.read(access.session, found, self, root=root, scratch=access.scratch)

    @property
    def label(self) -> str:
        return "json" if self.type == "jsonl" else self.type

    def locate(self, project: Project) -> files.FileSet:
        return files.locate(self.type, str(self.table), self, project.root)
