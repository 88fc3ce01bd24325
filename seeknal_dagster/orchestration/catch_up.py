"""The job through which schedules and the sensor build partitions.

An asset job's run has one partition of one definition, and a schedule cannot order several runs.
So this job has a single op, which builds the nodes in order as `run` does, and reports the builds.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import dagster as dg

from seeknal_dagster.errors import SeeknalError
from seeknal_dagster.execution.scheduler import run_graph
from seeknal_dagster.orchestration.asset_graph import AssetGraph
from seeknal_dagster.orchestration.metadata import check_fields
from seeknal_dagster.orchestration.reporting import Report, unreported
from seeknal_dagster.orchestration.resource import BUILD_TAG, BuildMode, SeeknalResource
from seeknal_dagster.planning.selection import Scope

_MODES: dict[str | None, BuildMode] = {"all": "all", "noticed": "noticed"}


def build_catch_up_job(graph: AssetGraph) -> dg.JobDefinition | None:
    """None for a project without partitions."""
    if not graph.partitioned(graph.specs):
        return None
    nodes = dg.Field([str], is_required=False, description="Their ids. By default, every node.")

    @dg.op(
        name=_op_name(graph),
        config_schema={"nodes": nodes},
        required_resource_keys={graph.resource_key},
        out={},
    )
    def catch_up(context: dg.OpExecutionContext) -> Iterator[Report]:
        try:
            yield from _execute(context, graph)
        except SeeknalError as error:
            raise dg.Failure(str(error)) from None

    @dg.job(
        name=f"{graph.resource_key}_catch_up",
        description="Execute the missing and out-of-date partitions, and the nodes around them.",
        executor_def=dg.in_process_executor,
    )
    def catch_up_job() -> None:
        catch_up()

    return catch_up_job


def catch_up_config(graph: AssetGraph, node_ids: Iterable[str]) -> dict[str, Any]:
    return {"ops": {_op_name(graph): {"config": {"nodes": sorted(node_ids)}}}}


def _op_name(graph: AssetGraph) -> str:
    return f"{graph.resource_key}_catch_up_nodes"


def _execute(context: dg.OpExecutionContext, graph: AssetGraph) -> Iterator[Report]:
    resource: SeeknalResource = getattr(context.resources, graph.resource_key)
    mode = _MODES.get(context.run.tags.get(BUILD_TAG), "changed")
    asked = frozenset(context.op_config.get("nodes", graph.specs))
    runner = resource.open_run(context.run.run_id, mode, lambda: asked).runner
    project = runner.bound.project
    if unknown := asked - (project.nodes.keys() & graph.specs.keys()):
        raise dg.Failure(f"There is no node {min(unknown)}. Check it, or reload the code location.")
    forced = frozenset(graph.unpartitioned(asked) if mode == "all" else ())
    errors = []
    for id in filter(asked.__contains__, project.graph.order):
        outcome = run_graph(runner, Scope(frozenset([id]), forced), log=context.log)[id]
        log = context.log.info if outcome.succeeded else context.log.error
        log(f"{id}: {outcome.status}. {outcome.error or '; '.join(outcome.reasons)}".strip())
        # Some partitions of a failed node may have been built all the same.
        if (outcome.succeeded or outcome.partitions) and (parts := runner.state.visible_parts(id)):
            yield from unreported(context.instance, graph, {id: parts})
        if not outcome.succeeded:
            errors.append(f"{id}: {outcome.error}")
            for check in outcome.checks:
                yield dg.AssetCheckEvaluation(**check_fields(check, graph.specs[id].key))
    if errors:
        raise dg.Failure("\n".join(errors))
