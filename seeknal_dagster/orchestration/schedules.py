"""The schedules of the project file."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import dagster as dg

from seeknal_dagster.errors import Fault, ProjectError
from seeknal_dagster.orchestration.asset_graph import AssetGraph
from seeknal_dagster.orchestration.catch_up import catch_up_config
from seeknal_dagster.orchestration.jobs import AssetJob
from seeknal_dagster.orchestration.names import identifier, is_reserved, with_suffix
from seeknal_dagster.orchestration.resource import BUILD_TAG
from seeknal_dagster.planning.selection import select
from seeknal_dagster.project.settings import Schedule


def build_schedules(
    graph: AssetGraph, jobs: Mapping[str, AssetJob], catch_up: dg.JobDefinition | None
) -> Iterator[dg.ScheduleDefinition]:
    schedules = graph.bound.project.settings.schedules
    prefix = graph.resource_key.removesuffix("seeknal")
    uses = Counter(identifier(schedule.name) for schedule in schedules)
    for schedule in schedules:
        plain = identifier(schedule.name)
        name = prefix + plain
        is_shared = plain != schedule.name and uses[plain] > 1
        if is_shared or is_reserved(name) or name == f"{graph.resource_key}_changes":
            name = with_suffix(name, schedule.name)
        try:
            yield _build_schedule(graph, schedule, name, jobs[schedule.build], catch_up)
        except dg.DagsterInvalidDefinitionError as error:
            raise ProjectError([Fault(f"Schedule '{schedule.name}': {error}")]) from None


def _build_schedule(
    graph: AssetGraph,
    schedule: Schedule,
    name: str,
    job: AssetJob,
    catch_up: dg.JobDefinition | None,
) -> dg.ScheduleDefinition:
    nodes = select(graph.bound.project, tags=schedule.tags).nodes
    keys, run_config = None, dict[str, Any]()
    if graph.partitioned(nodes):
        job, run_config = catch_up, catch_up_config(graph, nodes)
    elif schedule.tags:
        keys = graph.keys(nodes)

    def request(context: dg.ScheduleEvaluationContext) -> dg.RunRequest:
        config = {
            "date": context.scheduled_execution_time.date().isoformat(),
            "scheduled_at": context.scheduled_execution_time.isoformat(),
            "params": graph.resource.params | schedule.params,
        }
        return dg.RunRequest(
            run_config=run_config | {"resources": {graph.resource_key: {"config": config}}},
            asset_selection=keys,
            tags={BUILD_TAG: schedule.build},
        )

    return dg.ScheduleDefinition(
        name=name,
        cron_schedule=schedule.cron,
        execution_timezone=schedule.timezone,
        job=job,
        execution_fn=request,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
