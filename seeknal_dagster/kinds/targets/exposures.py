"""The places that exposures deliver to.

A target's `repr` is its identity, so it shows only the place. What is sent there, and how, is
part of the exposure's version.
"""

import json
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from seeknal_dagster.connectors.connector import Access, Delivery
from seeknal_dagster.connectors.exports import ExportFormat, export
from seeknal_dagster.connectors.webhooks import Endpoint
from seeknal_dagster.errors import BuildError
from seeknal_dagster.kinds.spec import Target
from seeknal_dagster.kinds.targets.materializations import ConnectorTarget, delivery_of
from seeknal_dagster.project.node import Envelope, Node
from seeknal_dagster.project.project import Project
from seeknal_dagster.project.validation import validate
from seeknal_dagster.warehouse.records import Build, Table

if TYPE_CHECKING:
    from seeknal_dagster.kinds.context import BuildContext


def exposed_id(node: Node) -> str | None:
    """The first of `depends_on`, else of `inputs`, passing over rules that only guard it."""
    listed = validate(Envelope, {**node.config, "kind": node.kind, "name": node.name}, node.origin)
    ids = (*listed.depends_on, *node.inputs)
    return next((id for id in ids if not id.startswith("rule.")), None)


def exposed_table(context: BuildContext) -> Table:
    if table_id := exposed_id(context.node):
        return context.input_table(table_id)
    raise BuildError(f"{context.node.id} needs a table to send. List one under `inputs`.")


def _delivery(context: BuildContext) -> Delivery:
    return delivery_of(context, lambda: context.scan(exposed_table(context)))


@dataclass(frozen=True)
class FileTarget(Target):
    path: str
    format: ExportFormat = field(repr=False)

    @property
    def name(self) -> str:
        return self.path

    def deliver(self, context: BuildContext, build: Build) -> None:
        if "://" in self.path:
            raise BuildError("A file exposure writes only local files. Give a path.")
        delivery, path = _delivery(context), self._in(context.project.root)
        query = delivery.query
        delivery.send(context.access, lambda at: export(at.session, query, path, self.format), path)

    def is_intact(self, project: Project) -> bool:
        return self._in(project.root).is_file()

    def _in(self, root: Path) -> Path:
        return root / (Path(self.path).expanduser() if self.path.startswith("~/") else self.path)


class DatabaseTarget(ConnectorTarget):
    def rows(self, context: BuildContext, build: Build) -> str:
        return context.scan(exposed_table(context))


@dataclass(frozen=True)
class ApiTarget(Target):
    endpoint: Endpoint

    @property
    def name(self) -> str:
        return self.endpoint.host

    def deliver(self, context: BuildContext, build: Build) -> None:
        delivery, source = _delivery(context), exposed_id(context.node)
        query, key = delivery.query, build.id
        delivery.send(context.access, lambda access: self._post(access, query, source, key))

    def _post(self, access: Access, query: str, source: str | None, key: str) -> None:
        body, rows = access.scratch / "body.json", access.scratch / "rows.json"
        export(access.session, query, rows, "json")
        with body.open("wb") as whole, rows.open("rb") as part:
            whole.write(f'{{"source": {json.dumps(source)}, "rows": '.encode())
            shutil.copyfileobj(part, whole)
            whole.write(b"}")
        self.endpoint.post(body, key)


@dataclass(frozen=True)
class NotificationTarget(ApiTarget):
    is_slack: bool = field(repr=False)
    message: str | None = field(repr=False)
    payload: Any = field(repr=False)

    def deliver(self, context: BuildContext, build: Build) -> None:
        source = exposed_id(context.node) or context.node.id
        key, content = "text" if self.is_slack else "message", self.payload
        if content is None:
            table = context.tables.get(source)
            news = f"{source} is up to date" + (f" (rows: {table.rows:,})." if table else ".")
            content = {**({} if self.is_slack else {"source": source}), key: self.message or news}
        elif self.message and isinstance(content, dict):
            content = {key: self.message, **content}
        body = context.scratch / "body.json"
        body.write_text(json.dumps(content, default=str))
        self.endpoint.post(body, build.id)


@dataclass(frozen=True)
class UnsupportedTarget(Target):
    place: str
    reason: str

    @property
    def name(self) -> str:
        return self.place

    def deliver(self, context: BuildContext, build: Build) -> None:
        raise BuildError(self.reason)
