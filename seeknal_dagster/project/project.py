"""A whole project, as read from its files."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from seeknal_dagster.errors import Fault
from seeknal_dagster.project.graph import Graph
from seeknal_dagster.project.manifests.manifest import Manifest, Metadata
from seeknal_dagster.project.node import Node
from seeknal_dagster.project.origin import Origin
from seeknal_dagster.project.profiles import Profiles
from seeknal_dagster.project.secrets import without_secrets
from seeknal_dagster.project.settings import Settings
from seeknal_dagster.project.templating.common import CommonConfig
from seeknal_dagster.project.templating.documents import resolve_document
from seeknal_dagster.project.templating.resolver import Resolver
from seeknal_dagster.project.validation import validate


@dataclass(frozen=True)
class Project:
    root: Path
    """Where relative paths to data start."""
    code_root: Path
    """Where the definitions are. It differs from `root` only when a past run is run again."""
    settings: Settings
    profiles: Profiles
    common: CommonConfig
    variables: Mapping[str, str] = field(repr=False)
    nodes: Mapping[str, Node] = field(repr=False)
    faults: tuple[Fault, ...] = ()
    warnings: tuple[Fault, ...] = ()
    frozen: frozenset[str] = frozenset()
    """The nodes that are known only from a manifest."""
    unbuildable: Mapping[str, str] = field(default_factory=dict)
    """The nodes that a manifest lists but does not define, each with the reason."""

    @property
    def name(self) -> str:
        return self.settings.name or self.root.name

    @property
    def warehouse_folder(self) -> Path:
        return self.root / self.settings.warehouse

    @property
    def cache_folder(self) -> Path:
        return self.root / "target" / "cache"

    @property
    def tags(self) -> set[str]:
        return {tag for node in self.nodes.values() for tag in node.tags}

    @cached_property
    def graph(self) -> Graph:
        return Graph.of(self.nodes)

    @cached_property
    def manifest(self) -> Manifest:
        """With common keys resolved, every other placeholder kept, and no secret."""
        nodes = {id: replace(node, config=self._public(node)) for id, node in self.nodes.items()}
        return Manifest(Metadata(project=self.name), nodes)

    def with_settings(self, **changes: Any) -> Project:
        settings = validate(Settings, dict(self.settings) | changes, Origin(""))
        return replace(self, settings=settings)

    def _public(self, node: Node) -> dict[str, Any]:
        resolver = Resolver(self.common.keys, run=None)
        config = resolve_document(node, node.config, resolver, self.common).document
        target = config.get("materialization")
        if isinstance(target, dict):  # Seeknal's readers look only at the list.
            config["materialization"] = target = {**target, "type": target.get("type", "iceberg")}
            config.setdefault("materializations", [target])
        return dict(without_secrets(config))
