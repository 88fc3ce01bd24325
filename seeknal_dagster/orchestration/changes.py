"""The assets that are out of date."""

from pathlib import Path

import dagster as dg

from seeknal_dagster.execution.runs import open_planner
from seeknal_dagster.orchestration.asset_graph import AssetGraph, ProjectLike
from seeknal_dagster.orchestration.translator import SeeknalTranslator
from seeknal_dagster.planning.plan import make_plan
from seeknal_dagster.project.diff import ManifestDiff
from seeknal_dagster.project.manifest import Manifest


def changed_assets(
    project: ProjectLike | Manifest,
    new: Manifest | str | Path | None = None,
    *,
    translator: SeeknalTranslator | None = None,
) -> dg.AssetSelection:
    """The assets to rebuild, as of this call.

    `changed_assets(project)` compares a project with its last successful builds.
    `changed_assets(old, new)` compares two manifests, each a `Manifest`, a manifest's path or a
    project's folder.
    """
    if new is not None:
        before, after = _manifest(project), _manifest(new)
        changed = ManifestDiff.compare(before, after).get_nodes_to_rebuild(after)
        to_spec = (translator or SeeknalTranslator()).get_asset_spec
        return dg.AssetSelection.assets(*(to_spec(after.nodes[id]).key for id in changed))
    if isinstance(project, Manifest):
        raise TypeError("Give two manifests to compare, or one project's path.")
    graph = AssetGraph.load(project, translator)
    with open_planner(graph.bound, graph.resource.environment_name) as planner:
        return graph.selection(make_plan(planner, graph.specs))


def _manifest(source: ProjectLike | Manifest) -> Manifest:
    if isinstance(source, Manifest):
        return source
    if isinstance(source, str | Path) and not Path(source).is_dir():
        return Manifest.load(source)
    return AssetGraph.load(source).bound.project.manifest
