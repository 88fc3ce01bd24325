"""A project's nodes as asset specs. Making them starts no engine and reads no data."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import dagster as dg

from seeknal_dagster.errors import Fault, ProjectError
from seeknal_dagster.orchestration.names import identifier
from seeknal_dagster.orchestration.partitions import partitions_definition
from seeknal_dagster.orchestration.resource import SeeknalResource
from seeknal_dagster.orchestration.translator import SeeknalTranslator
from seeknal_dagster.planning.fingerprints import code_version
from seeknal_dagster.planning.tasks import BoundProject, Task

# Dagster walks a graph by recursion, and overflows the stack on a longer chain.
LONGEST_CHAIN = 900

_MOST_KINDS = 3

ProjectLike = str | Path | SeeknalResource


@dataclass(frozen=True)
class AssetGraph:
    resource: SeeknalResource
    bound: BoundProject
    specs: Mapping[str, dg.AssetSpec]
    resource_key: str
    """Also the start of the names of the project's jobs and sensor."""

    @classmethod
    def load(cls, project: ProjectLike, translator: SeeknalTranslator | None = None) -> Self:
        resource, translator = SeeknalResource.of(project), translator or SeeknalTranslator()
        bound = resource.checked()
        nodes = bound.project.nodes
        translated = {id: translator.get_asset_spec(node) for id, node in nodes.items()}
        if faults := [*_collisions(bound, translated), *_too_deep(bound)]:
            raise ProjectError(faults)
        # Links to files are in beta, which users could do nothing about.
        with warnings.catch_warnings(action="ignore", category=dg.BetaWarning):
            specs = {id: _completed(bound.tasks[id], bound, translated) for id in nodes}
        return cls(
            resource, bound, specs, identifier("_".join([*translator.key_prefix, "seeknal"]))
        )

    def keys(self, node_ids: Iterable[str]) -> list[dg.AssetKey]:
        return [self.specs[id].key for id in node_ids]

    def partitioned(self, node_ids: Iterable[str]) -> list[str]:
        return [id for id in node_ids if self.specs[id].partitions_def is not None]

    def unpartitioned(self, node_ids: Iterable[str]) -> list[str]:
        return [id for id in node_ids if self.specs[id].partitions_def is None]

    def selection(self, node_ids: Iterable[str]) -> dg.AssetSelection:
        return dg.AssetSelection.assets(*self.keys(node_ids))


def _completed(task: Task, bound: BoundProject, specs: Mapping[str, dg.AssetSpec]) -> dg.AssetSpec:
    node, spec = task.node, specs[task.node.id]
    deps = {specs[id].key: dg.AssetDep(specs[id].key) for id in node.upstream}
    metadata = dict(spec.metadata)
    if (file := bound.project.code_root / node.origin.file).is_file():
        line = node.origin.line_of() if node.origin.prefix else node.origin.line or 1
        reference = dg.LocalFileCodeReference(file_path=str(file), line_number=line)
        links = dg.CodeReferencesMetadataValue(code_references=[reference])
        metadata.setdefault("dagster/code_references", links)
    return spec.replace_attributes(
        deps=list((deps | {dep.asset_key: dep for dep in spec.deps}).values()),
        code_version=spec.code_version or code_version(task, bound),
        kinds=spec.kinds or {identifier(label) for label in _labels(task, bound)[:_MOST_KINDS]},
        metadata=metadata,
        group_name=spec.group_name or identifier(bound.project.name),
        partitions_def=partitions_definition(task.spec.partitions, bound.project.settings.timezone),
    )


def _labels(task: Task, bound: BoundProject) -> list[str]:
    engine = "duckdb" if task.spec.why_not_spark else task.spec.engine_in(bound.project)
    return [engine if label == "duckdb" else label for label in task.spec.labels()]


def _collisions(bound: BoundProject, specs: Mapping[str, dg.AssetSpec]) -> Iterator[Fault]:
    by_name = defaultdict(list)
    for id, spec in specs.items():
        by_name[spec.key.to_python_identifier()].append(id)
    for ids in by_name.values():
        for id in ids if len(ids) > 1 else ():
            others = ", ".join(other for other in ids if other != id)
            message = (
                f"{id} becomes the asset {specs[id].key.to_user_string()}, which Dagster cannot "
                f"tell from that of {others}. Rename one of them."
            )
            yield bound.project.nodes[id].origin.fault(message, ["name"])


def _too_deep(bound: BoundProject) -> Iterator[Fault]:
    if (depth := bound.project.graph.depth()) > LONGEST_CHAIN:
        yield Fault(
            f"The longest chain has {depth:,} nodes, and Dagster bears {LONGEST_CHAIN}. Merge some "
            "of them, or build this project with `seeknal-dagster run`."
        )
