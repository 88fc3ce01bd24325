"""A source: data as it is read from outside."""

from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import field_serializer, model_validator

from seeknal_dagster.connectors.connector import SourceConnector
from seeknal_dagster.connectors.registry import source_connector
from seeknal_dagster.digests import digest
from seeknal_dagster.kinds.spec import Watch
from seeknal_dagster.kinds.table import TableSpec
from seeknal_dagster.models import Lowered
from seeknal_dagster.project.node import Node
from seeknal_dagster.project.project import Project
from seeknal_dagster.project.secrets import without_secrets

if TYPE_CHECKING:
    from seeknal_dagster.kinds.context import BuildContext


class Source(TableSpec):
    reads_params = True

    source: Annotated[str, Lowered]
    """The type, such as csv, parquet, json or postgresql."""
    table: str | None = None
    """A file, a glob, a folder or a database's table."""

    @cached_property
    def connector(self) -> SourceConnector:
        return source_connector(self.source, self.table, self.params)

    @model_validator(mode="after")
    def _readable(self) -> Self:
        self.connector  # noqa: B018
        return self

    @field_serializer("params")
    def _fingerprinted_params(self, params: dict[str, Any]) -> Any:
        """A new password gives the same rows."""
        return without_secrets(params)

    def watch(self, node: Node, project: Project) -> Watch:
        signs = self.connector.signs(project)
        seen = {"its table": signs.version, "its connection": self.connector.address(project)}
        code = {name: digest(value) for name, value in seen.items() if value is not None}
        return super().watch(node, project) | Watch(signs.files, code, volatile=signs.volatile)

    def query(self, context: "BuildContext") -> str:
        context.sql = self.connector.read(context.access)
        return context.sql

    def labels(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((self.connector.label, *super().labels())))
