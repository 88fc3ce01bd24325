"""The hook from a node to its asset."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import dagster as dg

from seeknal_dagster.orchestration.names import key_part, tag_key
from seeknal_dagster.project.asset_options import AssetOptions, Freshness, OnCron
from seeknal_dagster.project.node import Node


class SeeknalTranslator:
    """Decides how each node appears in Dagster. Subclass it to change keys, groups or automation.

    Args:
        key_prefix: Put before every asset key, so that projects can share a code location.
    """

    key_prefix: tuple[str, ...] = ()

    def __init__(self, key_prefix: str | Sequence[str] = ()) -> None:
        self.key_prefix = (key_prefix,) if isinstance(key_prefix, str) else tuple(key_prefix)

    def get_asset_spec(self, node: Node) -> dg.AssetSpec:
        """The asset for a node.

        The graph's edges, the code version, the kinds and the link to the file are added to what
        this returns, so `deps` need only name assets outside the project. An asset with no group
        joins the one named after the project.
        """
        options = node.dagster or AssetOptions()
        metadata: dict[str, Any] = {"seeknal/id": node.id}
        tags = {tag_key(tag): "" for tag in node.tags}
        if list(tags) != list(node.tags):
            metadata["seeknal/tags"] = list(node.tags)
        if node.columns:
            columns = [dg.TableColumn(name, "?", text) for name, text in node.columns.items()]
            metadata["dagster/column_schema"] = dg.TableSchema(columns)
        return dg.AssetSpec(
            key=[*self.key_prefix, node.kind, key_part(node.name)],
            deps=[dg.AssetKey(key.split("/")) for key in options.deps],
            description=node.description,
            group_name=options.group or ("common" if node.form == "definition" else None),
            owners=_owners(node.owner),
            tags=tags,
            metadata=metadata,
            automation_condition=_automation(options.automation),
            freshness_policy=_freshness(options.freshness) if options.freshness else None,
        )


def _owners(owner: str | None) -> list[str]:
    """Dagster takes an address or `team:<name>`, and a Seeknal owner is free text."""
    if not (owner := (owner or "").strip()):
        return []
    try:
        return list(dg.AssetSpec("probe", owners=[owner]).owners)
    except dg.DagsterInvalidDefinitionError:
        return [f"team:{owner}"]


def _automation(automation: str | OnCron | None) -> dg.AutomationCondition[Any] | None:
    match automation:
        case OnCron(cron=cron, timezone=timezone):
            return dg.AutomationCondition.on_cron(cron, timezone)
        case "eager":
            return dg.AutomationCondition.eager()
        case "on_missing":
            return dg.AutomationCondition.on_missing()
    return None


def _freshness(freshness: Freshness) -> dg.FreshnessPolicy:
    warn_after = timedelta(hours=freshness.warn_after_hours) if freshness.warn_after_hours else None
    return dg.FreshnessPolicy.time_window(timedelta(hours=freshness.fail_after_hours), warn_after)
