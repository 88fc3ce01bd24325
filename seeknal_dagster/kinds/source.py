"""A source: data as it is read from outside."""

from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import model_validator

from seeknal_dagster.connectors import files
from seeknal_dagster.errors import BuildError
from seeknal_dagster.kinds.spec import Watch
from seeknal_dagster.kinds.table import TableSpec
from seeknal_dagster.models import Lowered
from seeknal_dagster.project.node import Node
from seeknal_dagster.project.project import Project

if TYPE_CHECKING:
    from seeknal_dagster.kinds.context import BuildContext


class Source(TableSpec):
    reads_params = True

    source: Annotated[str, Lowered]
    """The type: csv, parquet, json, jsonl or hive."""
    table: str | None = None
    """A file, a glob or a folder."""

    @cached_property
    def file_options(self) -> files.FileOptions:
        return files.FileOptions.model_validate(self.params)

    @model_validator(mode="after")
    def _readable(self) -> Self:
        if self.source in files.FILE_SOURCES:
            if not self.table:
                raise ValueError("The key `table` is required. Give the path of the data.")
            self.file_options  # noqa: B018
        return self

    def _locate(self, project: Project) -> files.FileSet:
        if self.source not in files.FILE_SOURCES:
            known = ", ".join(sorted(files.FILE_SOURCES))
            raise BuildError(f"Sources of type '{self.source}' are not supported. Use {known}.")
        return files.locate(self.source, str(self.table), self.file_options, project.root)

    def watch(self, node: Node, project: Project) -> Watch:
        return super().watch(node, project) | Watch(files=tuple(self._locate(project).paths))

    def query(self, context: "BuildContext") -> str:
        project = context.project
        context.sql = files.read(
            context.session,
            self._locate(project),
            self.file_options,
            root=project.root,
            scratch=context.scratch,
        )
        return context.sql

    def labels(self) -> tuple[str, ...]:
        return ("json" if self.source == "jsonl" else self.source, *super().labels())
