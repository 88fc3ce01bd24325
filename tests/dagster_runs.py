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


class Daemon:
    """Does with each tick's result what Dagster's daemon does."""

    def __init__(self, project):
        self.project, self.instance, self.cursor = project, dg.DagsterInstance.ephemeral(), None
        self.reload()

    def reload(self):
        self.defs = build_definitions(self.project.root)

    def tick(self, launch=True):
        """The nodes that it asked for, or why it asked for none."""
        context = dg.build_sensor_context(self.instance, self.cursor, definitions=self.defs)
        self.last = self.defs.resolve_sensor_def("seeknal_changes").evaluate_tick(context)
        self.cursor = self.last.cursor
        for event in self.last.asset_events:
            self.instance.report_runless_asset_event(event)
        if not self.last.run_requests:
            return self.last.skip_message
        [request] = self.last.run_requests
        job = self.defs.resolve_job_def(request.job_name)
        if launch:
            job.execute_in_process(
                request.run_config,
                asset_selection=request.asset_selection,
                tags=request.tags,
                instance=self.instance,
                raise_on_error=False,
            )
        else:
            self.instance.create_run_for_job(job, tags=request.tags)
        if request.asset_selection is None:
            return set(request.run_config["ops"]["seeknal_catch_up_nodes"]["config"]["nodes"])
        return {".".join(key.path) for key in request.asset_selection}


IDLE = "Nothing is out of date."
