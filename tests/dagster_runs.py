"""Running a project's definitions as Dagster does."""

import dagster as dg
from dagster._core.definitions.data_version import CachingStaleStatusResolver
from dagster._core.loader import LoadingContextForTest

from seeknal_dagster import build_definitions


def key_of(node_id):
    return dg.AssetKey(node_id.split(".", 1))


def run_job(source, job="seeknal_all", *, nodes=None, instance=None, succeeds=True, **config):
    defs = source if isinstance(source, dg.Definitions) else build_definitions(source)
    result = defs.resolve_job_def(job).execute_in_process(
        run_config={"resources": {"seeknal": {"config": config}}} if config else None,
        asset_selection=nodes and [key_of(id) for id in nodes],
        instance=instance,
        raise_on_error=False,
    )
    assert result.success == succeeds, failures(result)
    return result


def materializations(result):
    """Each materialized node's metadata, as plain values."""
    return {
        ".".join(event.asset_key.path): {
            name: value.value for name, value in event.materialization.metadata.items()
        }
        for event in result.get_asset_materialization_events()
    }


def executed(result):
    return {
        id for id, metadata in materializations(result).items() if metadata["status"] == "built"
    }


def failures(result):
    return {
        event.step_key.replace("__", ".", 1): event.step_failure_data.error.to_string()
        for event in result.get_step_failure_events()
    }


def stale_nodes(defs, instance):
    """The nodes that Dagster's UI would mark as unsynced."""
    graph = defs.resolve_asset_graph()
    resolver = CachingStaleStatusResolver(instance, graph, LoadingContextForTest(instance))
    keys = graph.get_all_asset_keys()
    return {".".join(key.path) for key in keys if resolver.get_status(key).value == "STALE"}
