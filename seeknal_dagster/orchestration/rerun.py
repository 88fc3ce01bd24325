"""The job that runs a past run again."""

import dagster as dg

from seeknal_dagster.errors import SeeknalError
from seeknal_dagster.execution.outcome import Outcome
from seeknal_dagster.execution.rerun import restore_run
from seeknal_dagster.execution.runs import open_run
from seeknal_dagster.execution.scheduler import run_graph
from seeknal_dagster.orchestration.asset_graph import AssetGraph
from seeknal_dagster.orchestration.resource import SeeknalResource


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
