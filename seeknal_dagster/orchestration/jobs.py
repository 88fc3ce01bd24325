"""The jobs and schedules of a project."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import dagster as dg

from seeknal_dagster.errors import Fault, ProjectError, SeeknalError
from seeknal_dagster.execution.outcome import Outcome
from seeknal_dagster.execution.rerun import restore_run
from seeknal_dagster.execution.runs import open_run
from seeknal_dagster.execution.scheduler import run_graph
from seeknal_dagster.orchestration.asset_graph import AssetGraph
from seeknal_dagster.orchestration.names import identifier
from seeknal_dagster.orchestration.resource import BUILD_TAG, SeeknalResource
from seeknal_dagster.planning.selection import select
from seeknal_dagster.project.settings import Schedule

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


def build_schedules(
    graph: AssetGraph, jobs: dict[str, AssetJob]
) -> Iterator[dg.ScheduleDefinition]:
    for schedule in graph.bound.project.settings.schedules:
        try:
            yield _build_schedule(graph, schedule, jobs[schedule.build])
        except (SeeknalError, dg.DagsterInvalidDefinitionError) as error:
            raise ProjectError([Fault(f"Schedule '{schedule.name}': {error}")]) from None


def _build_schedule(graph: AssetGraph, schedule: Schedule, job: AssetJob) -> dg.ScheduleDefinition:
    keys = graph.keys(graph.unpartitioned(select(graph.bound.project, tags=schedule.tags).nodes))
    prefix = graph.resource_key.removesuffix("seeknal")

    def request(context: dg.ScheduleEvaluationContext) -> dg.RunRequest:
        config = {
            "date": context.scheduled_execution_time.date().isoformat(),
            "scheduled_at": context.scheduled_execution_time.isoformat(),
            "params": graph.resource.params | schedule.params,
        }
        return dg.RunRequest(
            run_config={"resources": {graph.resource_key: {"config": config}}},
            asset_selection=keys if schedule.tags else None,
        )

    return dg.ScheduleDefinition(
        name=prefix + identifier(schedule.name),
        cron_schedule=schedule.cron,
        execution_timezone=schedule.timezone,
        job=job,
        execution_fn=request,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )


def build_rerun_job(graph: AssetGraph) -> dg.JobDefinition:
    """Its builds are not production's, so it materializes no asset."""
    name = f"{graph.resource_key}_rerun"
    run_id = dg.Field(str, description="A run's id, from Dagster or `seeknal-dagster history`.")

    @dg.op(
        name=f"{name}_nodes",
        config_schema={"run_id": run_id},
        required_resource_keys={graph.resource_key},
    )
    def rerun(context: dg.OpExecutionContext) -> None:
        resource: SeeknalResource = getattr(context.resources, graph.resource_key)

        def report(outcome: Outcome) -> None:
            log = context.log.info if outcome.succeeded else context.log.error
            log(f"{outcome.node_id}: {outcome.status}. {outcome.error or ''}".strip())

        try:
            with (
                restore_run(resource.load(), context.op_config["run_id"], resource.params) as past,
                open_run(
                    past.bound, past.scope, environment=past.environment, launched_by=name
                ) as runner,
            ):
                outcomes = run_graph(runner, past.scope, report, log=context.log)
        except SeeknalError as error:
            raise dg.Failure(str(error)) from None
        if failed := [id for id, outcome in outcomes.items() if outcome.status == "failed"]:
            raise dg.Failure(f"These nodes failed in {past.environment}: {', '.join(failed)}.")
        context.log.info(f"Built into {past.environment}, which is ready to compare or promote.")

    @dg.job(
        name=name,
        description="Run a past run again, with the project as it was, in its own environment.",
        executor_def=dg.in_process_executor,
        config=dg.ConfigMapping(
            lambda config: {
                "ops": {rerun.name: {"config": {"run_id": config["run_id"]}}},
                "resources": {graph.resource_key: {"config": {"params": config["params"]}}},
            },
            {
                "run_id": run_id,
                "params": dg.Field(dict, default_value={}, description="Its secret parameters."),
            },
        ),
    )
    def rerun_job() -> None:
        rerun()

    return rerun_job
