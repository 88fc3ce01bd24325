"""A project whose graph comes from a manifest."""

from dataclasses import replace

from seeknal_dagster.project.graph import graph_faults, owner_of
from seeknal_dagster.project.manifests.manifest import Manifest
from seeknal_dagster.project.node import Node
from seeknal_dagster.project.origin import Origin
from seeknal_dagster.project.project import Project

_REMEDY = "Load the project's folder instead, or write the manifest again with `parse`."


def with_graph_of(manifest: Manifest, manifest_name: str, project: Project) -> Project:
    """Take the graph from the manifest, and each node from its file where that is present."""
    nodes: dict[str, Node] = {}
    frozen: set[str] = set()
    unbuildable: dict[str, str] = {}
    for id, listed in manifest.nodes.items():
        if id in project.nodes:
            node = project.nodes[id]
            needed = node.upstream
        else:
            node = replace(listed, origin=Origin(f"{manifest_name} ({id})"))
            needed = tuple(owner_of(table, manifest.nodes) or table for table in node.inputs)
            frozen.add(id)
            if not listed.config or listed.form == "decorated":
                unbuildable[id] = (
                    f"The manifest holds no definition of {id}, and "
                    f"{listed.file_path or 'its file'} is not in {project.root}. {_REMEDY}"
                )
        if missing := [parent for parent in needed if parent not in listed.upstream]:
            unbuildable.setdefault(
                id, f"{id} reads {', '.join(missing)}, but the manifest has no such edge. {_REMEDY}"
            )
        nodes[id] = replace(node, upstream=listed.upstream)

    listed_files = {node.file_path for node in manifest.nodes.values()}
    faults = [
        fault
        for fault in project.faults
        if fault.file in listed_files
        or not (fault.file or "").startswith("seeknal/")
        or fault in project.common.faults
    ]
    return replace(
        project.with_settings(name=manifest.metadata.project),
        nodes=nodes,
        faults=(*faults, *graph_faults(nodes)),
        frozen=frozenset(frozen),
        unbuildable=unbuildable,
    )
