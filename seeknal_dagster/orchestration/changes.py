"""The assets that are out of date."""

from pathlib import Path

import dagster as dg

from seeknal_dagster.execution.runs import open_planner
from seeknal_dagster.orchestration.asset_graph import ProjectLike
from seeknal_dagster.orchestration.resource import SeeknalResource
from seeknal_dagster.orchestration.translator import SeeknalTranslator
from seeknal_dagster.planning.plan import make_plan
from seeknal_dagster.project.manifests.diff import ManifestDiff
from seeknal_dagster.project.manifests.manifest import Manifest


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
        changed = [
            after.nodes[id]
            for id in ManifestDiff.compare(before, after).get_nodes_to_rebuild(after)
        ]
    elif isinstance(project, Manifest):
        raise TypeError("Give two manifests to compare, or one project's path.")
    else:
        resource = SeeknalResource.of(project)
        with open_planner(bound := resource.checked(), resource.environment_name) as planner:
            changed = [bound.project.nodes[id] for id in make_plan(planner, bound.tasks)]
    to_spec = (translator or SeeknalTranslator()).get_asset_spec
    return dg.AssetSelection.assets(*(to_spec(node).key for node in changed))


def _manifest(source: ProjectLike | Manifest) -> Manifest:
    if isinstance(source, Manifest):
        return source
    if isinstance(source, str | Path) and not Path(source).is_dir():
        return Manifest.load(source)
    return SeeknalResource.of(source).checked().project.manifest
