"""The jobs that execute a project's assets."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import dagster as dg

from seeknal_dagster.orchestration.asset_graph import AssetGraph
from seeknal_dagster.orchestration.names import identifier
from seeknal_dagster.orchestration.resource import BUILD_TAG

# The type of `define_asset_job`'s result has no public name.
AssetJob = Any

_DESCRIPTIONS = {
    "all": "Execute every node.",
    "changed": "Execute the nodes that are out of date when the run reaches them.",
}


def build_asset_job(graph: AssetGraph, build: str) -> AssetJob:
    return dg.define_asset_job(
        f"{graph.resource_key}_{build}",
        selection=graph.selection(graph.unpartitioned(graph.specs)),
        description=_DESCRIPTIONS[build],
        tags={BUILD_TAG: build},
        # A process for each op would cost far more than most nodes do.
        executor_def=dg.in_process_executor,
    )


def build_partition_jobs(graph: AssetGraph) -> Iterator[AssetJob]:
    """One for each definition of partitions, since a Dagster run cannot span two."""
    groups = defaultdict(list)
    for id, task in graph.bound.tasks.items():
        if partitions := task.spec.partitions:
            bounds = filter(None, (partitions.first.start, partitions.end))
            groups["_".join([partitions.by, *map(partitions.text, bounds)])].append(id)
    for name, node_ids in groups.items():
        yield dg.define_asset_job(
            identifier(f"{graph.resource_key}_by_{name}"),
            selection=graph.selection(node_ids),
            description="Execute one partition of these nodes.",
            executor_def=dg.in_process_executor,
        )
