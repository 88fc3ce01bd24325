"""Telling Dagster about builds that it did not make, so that its UI stays true."""

from collections.abc import Iterator, Mapping

import dagster as dg

from seeknal_dagster.orchestration.asset_graph import AssetGraph
from seeknal_dagster.orchestration.metadata import BUILD_ID, build_metadata, check_fields
from seeknal_dagster.warehouse.records import Build

_DATA_VERSION = "dagster/data_version"
_INPUT_VERSION = "dagster/input_data_version/"
_NEVER_MATERIALIZED = "INITIAL"

Report = dg.AssetMaterialization | dg.AssetCheckEvaluation


def unreported(
    instance: dg.DagsterInstance, graph: AssetGraph, current: Mapping[str, Build]
) -> Iterator[Report]:
    """Events for the up-to-date builds that Dagster has not seen, or would show as stale."""
    specs = graph.specs
    keys = {
        key for id in current for key in (specs[id].key, *(d.asset_key for d in specs[id].deps))
    }
    latest = {
        record.asset_entry.asset_key: entry.asset_materialization
        for record in instance.get_asset_records(list(keys))
        if (entry := record.asset_entry.last_materialization) and entry.asset_materialization
    }
    versions = {key: (event.tags or {}).get(_DATA_VERSION) for key, event in latest.items()}
    for id in graph.bound.project.graph.order:
        if id not in current:
            continue
        spec, build = specs[id], current[id]
        versions[spec.key] = build.version
        tags = {
            _DATA_VERSION: build.version,
            "dagster/data_version_is_user_provided": "true",
            "dagster/code_version": str(spec.code_version),
        }
        for key in (dep.asset_key for dep in spec.deps):
            tags[_INPUT_VERSION + key.to_user_string()] = versions.get(key) or _NEVER_MATERIALIZED

        seen = latest.get(spec.key)
        is_new = seen is None or seen.metadata.get(BUILD_ID) != dg.MetadataValue.text(build.id)
        if not is_new and seen and tags.items() <= (seen.tags or {}).items():
            continue
        reason = f"built by run {build.run_id}" if is_new else "nothing that it reads changed"
        metadata = build_metadata(graph.bound.project.nodes[id], build, reason)
        yield dg.AssetMaterialization(
            spec.key,
            metadata=metadata if is_new or not seen else {**seen.metadata, **metadata},
            tags=tags,
        )
        for check in build.checks if is_new else ():
            yield dg.AssetCheckEvaluation(**check_fields(check, spec.key))
