"""Telling Dagster about builds that it did not make, so that its UI stays true."""

from collections.abc import Iterator, Mapping, Sequence

import dagster as dg

from seeknal_dagster.orchestration.asset_graph import AssetGraph
from seeknal_dagster.orchestration.metadata import (
    BUILD_ID,
    build_metadata,
    check_fields,
    row_counts,
)
from seeknal_dagster.orchestration.partitions import partition_key
from seeknal_dagster.warehouse.combining import combine
from seeknal_dagster.warehouse.records import Build

_DATA_VERSION = "dagster/data_version"
_INPUT_VERSION = "dagster/input_data_version/"
_INPUT_POINTER = "dagster/input_event_pointer/"
_NO_VERSION = "INITIAL"
_STILL_CURRENT = dg.MetadataValue.text("nothing that it reads changed")
_PAGE = 1000

Report = dg.AssetMaterialization | dg.AssetCheckEvaluation


def unreported(
    instance: dg.DagsterInstance, graph: AssetGraph, current: Mapping[str, Sequence[Build]]
) -> Iterator[Report]:
    """Events for the up-to-date builds that Dagster has not seen, or would show as stale."""
    specs = {id: graph.specs[id] for id in graph.bound.project.graph.order if id in current}
    keys = {key for s in specs.values() for key in (s.key, *(dep.asset_key for dep in s.deps))}
    latest = {
        record.asset_entry.asset_key: entry.asset_materialization
        for record in instance.get_asset_records(list(keys))
        if (entry := record.asset_entry.last_materialization) and entry.asset_materialization
    }
    versions = {key: (event.tags or {}).get(_DATA_VERSION) for key, event in latest.items()}
    partitioned = {spec.key for spec in graph.specs.values() if spec.partitions_def}
    for id, spec in specs.items():
        task, whole = graph.bound.tasks[id], combine(current[id])
        partitions = task.spec.partitions
        known = _by_partition(instance, spec.key) if partitions else {}
        # Dagster compares a partitioned input by event ids, which these events do not have yet.
        # With no provenance it goes by their order in time, which is right.
        is_comparable = not any(dep.asset_key in partitioned for dep in spec.deps)
        provenance = {"dagster/code_version": str(spec.code_version)}
        for key in (dep.asset_key for dep in spec.deps):
            provenance[_INPUT_VERSION + key.to_user_string()] = versions.get(key) or _NO_VERSION
        pointers = {_INPUT_POINTER + dep.asset_key.to_user_string(): "NULL" for dep in spec.deps}
        for build in current[id]:
            if not graph.bound.reads(task, id, build.partition):
                continue
            versions[spec.key] = build.version
            tags = {_DATA_VERSION: build.version, **(provenance if is_comparable else {})}
            partition = partition_key(partitions, build.slot.start) if partitions else None
            seen = known.get(partition) if partition else latest.get(spec.key)
            if seen and seen.metadata.get(BUILD_ID) == dg.MetadataValue.text(build.id):
                if not tags.items() <= (seen.tags or {}).items():
                    again = {**seen.metadata, "reason": _STILL_CURRENT}
                    yield dg.AssetMaterialization(spec.key, None, again, partition, tags | pointers)
                continue
            metadata = build_metadata(task.node, build, f"built by run {build.run_id}")
            metadata |= row_counts(build, whole)
            yield dg.AssetMaterialization(spec.key, None, metadata, partition, tags | pointers)
            for check in build.checks:
                yield dg.AssetCheckEvaluation(**check_fields(check, spec.key))


def _by_partition(
    instance: dg.DagsterInstance, key: dg.AssetKey
) -> dict[str | None, dg.AssetMaterialization | None]:
    latest: dict[str | None, dg.AssetMaterialization | None] = {}
    cursor = None
    while True:
        page = instance.fetch_materializations(key, _PAGE, cursor)
        for record in page.records:
            latest.setdefault(record.partition_key, record.asset_materialization)
        if not page.has_more:
            return latest
        cursor = page.cursor
