"""The graph of a project as data, in the format of Seeknal's `target/manifest.json`."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from seeknal_dagster.atomic import replacing
from seeknal_dagster.errors import Fault, ProjectError
from seeknal_dagster.models import OpenModel
from seeknal_dagster.project.graph import Graph
from seeknal_dagster.project.node import Form, Node, read_node
from seeknal_dagster.project.origin import Origin
from seeknal_dagster.project.validation import validate

MANIFEST_PATH = Path("target", "manifest.json")

_FORMAT_VERSION = "2.0.0"
_FROM_SEEKNAL_FOLDER = re.compile(r"(?:.*/)?(seeknal/.*)")


class Edge(NamedTuple):
    from_node: str
    to_node: str


class Metadata(OpenModel):
    project: str
    seeknal_version: str = _FORMAT_VERSION
    generated_at: str = Field(default_factory=lambda: datetime.now().isoformat())


class _SavedNode(OpenModel):
    name: str
    type: str
    description: str | None = None
    owner: str | None = None
    tags: list[str] | None = None
    columns: Any = None
    config: dict[str, Any] | None = None
    file_path: str | None = None


class _SavedEdge(OpenModel):
    from_node: str = Field(alias="from")
    to: str


class _SavedManifest(OpenModel):
    metadata: Metadata
    nodes: dict[str, _SavedNode] = Field(default_factory=dict)
    edges: list[_SavedEdge] = Field(default_factory=list)


@dataclass(frozen=True)
class Manifest:
    metadata: Metadata
    nodes: Mapping[str, Node] = field(default_factory=dict)

    @cached_property
    def graph(self) -> Graph:
        return Graph.of(self.nodes)

    @property
    def edges(self) -> list[Edge]:
        parents = self.graph.parents
        return [Edge(parent, child) for child in parents for parent in parents[child]]

    def get_node(self, node_id: str) -> Node | None:
        return self.nodes.get(node_id)

    def get_upstream_nodes(self, node_id: str) -> set[str]:
        return set(self.graph.parents.get(node_id, ()))

    def get_downstream_nodes(self, node_id: str) -> set[str]:
        return set(self.graph.children.get(node_id, ()))

    def detect_cycles(self) -> tuple[bool, list[str]]:
        """Whether there is a cycle, and the path of one."""
        cycle = next(self.graph.cycles(), [])
        return bool(cycle), cycle

    def to_dict(self) -> dict[str, Any]:
        return {
            "metadata": self.metadata.model_dump(),
            "nodes": {id: node_to_dict(node) for id, node in self.nodes.items()},
            "edges": [{"from": a, "to": b, "type": "dependency"} for a, b in self.edges],
        }

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, ensure_ascii=False, default=str)

    def save(self, path: str | Path) -> None:
        with replacing(Path(path)) as draft:
            draft.write_text(self.to_json() + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: str | Path) -> Manifest:
        return cls.from_json(Path(path).read_bytes(), name=str(path))

    @classmethod
    def from_json(cls, text: str | bytes, *, name: str = "manifest") -> Manifest:
        try:
            return cls.from_dict(json.loads(text), name=name)
        except (json.JSONDecodeError, UnicodeDecodeError) as error:
            message = f"The manifest is not valid JSON: {error}. Write it again with `parse`."
            raise ProjectError([Fault(message, name, getattr(error, "lineno", 1))]) from None

    @classmethod
    def from_dict(cls, data: Mapping[str, Any], *, name: str = "manifest") -> Manifest:
        saved = validate(_SavedManifest, data, Origin(name))
        parents: dict[str, list[str]] = {id: [] for id in saved.nodes}
        for edge in saved.edges:
            if edge.from_node in parents and edge.to in parents:
                parents[edge.to].append(edge.from_node)
        nodes = {id: _node(id, entry, name) for id, entry in saved.nodes.items()}
        for id, node in nodes.items():
            upstream = dict.fromkeys(nodes[parent].id for parent in parents[id])
            nodes[id] = replace(node, upstream=tuple(upstream))
        return cls(saved.metadata, {node.id: node for node in nodes.values()})


def node_to_dict(node: Node) -> dict[str, Any]:
    return {
        "id": node.id,
        "name": node.name,
        "type": node.kind,
        "description": node.description,
        "owner": node.owner,
        "tags": list(node.tags),
        "columns": dict(node.columns),
        "config": dict(node.config),
        "file_path": node.file_path,
    }


def _node(id: str, saved: _SavedNode, manifest_name: str) -> Node:
    config = saved.config or {}
    envelope = saved.model_dump(include={"name", "description", "owner", "tags", "columns"})
    kind = "transform" if saved.type == "python" else saved.type
    document = {**config, **{key: value for key, value in envelope.items() if value}, "kind": kind}
    node = read_node(document, Origin(f"{manifest_name} ({id})"), _form(config, saved.file_path))
    # The path is absolute on the machine that wrote it.
    file = _FROM_SEEKNAL_FOLDER.sub(r"\1", (saved.file_path or "").replace("\\", "/"))
    return replace(node, config=config, origin=Origin(file))


def _form(config: Mapping[str, Any], file_path: str | None) -> Form:
    rule = config.get("rule")
    is_condition = isinstance(rule, dict) and rule.keys() == {"condition"}
    if is_condition or "className" in config or "agg_functions" in config:
        return "definition"
    return "decorated" if (file_path or "").endswith(".py") else "yaml"
