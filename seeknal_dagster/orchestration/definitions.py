"""A whole project as one `Definitions`."""

from pathlib import Path

import dagster as dg

from seeknal_dagster.orchestration.asset_graph import AssetGraph, ProjectLike
from seeknal_dagster.orchestration.assets import build_assets
from seeknal_dagster.orchestration.catch_up import build_catch_up_job
from seeknal_dagster.orchestration.collector import collecting_rarely
from seeknal_dagster.orchestration.jobs import build_asset_job, build_partition_jobs
from seeknal_dagster.orchestration.rerun import build_rerun_job
from seeknal_dagster.orchestration.resource import SeeknalResource
from seeknal_dagster.orchestration.schedules import build_schedules
from seeknal_dagster.orchestration.sensor import sensor_for
from seeknal_dagster.orchestration.translator import SeeknalTranslator


@collecting_rarely()
def build_definitions(
    project: ProjectLike,
    *,
    root: str | Path | None = None,
    translator: SeeknalTranslator | None = None,
    webserver_url: str | None = None,
    sensor_status: dg.DefaultSensorStatus = dg.DefaultSensorStatus.STOPPED,
    executor: dg.ExecutorDefinition | None = dg.in_process_executor,
) -> dg.Definitions:
    """The assets, checks, resource, jobs, schedules and change sensor of a Seeknal project.

    Args:
        project: The project's folder, the path of a manifest, or its `SeeknalResource`.
        root: With a manifest, the project's folder. By default the parent of the manifest's own.
        translator: Decides each asset's key, group and other attributes.
        webserver_url: Dagster's address, through which the sensor loads new nodes.
        sensor_status: Whether the sensor runs before someone switches it on.
        executor: For the Materialize button. None leaves the choice to your other definitions.
    """
    if root is not None and not isinstance(project, SeeknalResource):
        project = SeeknalResource(project, root=root)
    graph = AssetGraph.load(project, translator)
    jobs = {build: build_asset_job(graph, build) for build in ("all", "changed")}
    catch_up = build_catch_up_job(graph)
    others = [*build_partition_jobs(graph), build_rerun_job(graph), catch_up]
    return dg.Definitions(
        assets=build_assets(graph),
        resources={graph.resource_key: graph.resource},
        jobs=[*jobs.values(), *filter(None, others)],
        schedules=list(build_schedules(graph, jobs, catch_up)),
        sensors=[sensor_for(graph, jobs["changed"], catch_up, webserver_url, sensor_status)],
        executor=executor,
    )
