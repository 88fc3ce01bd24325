"""One asset and one op for each node."""

from collections.abc import Iterator
from contextlib import chdir
from functools import partial
from typing import Any

import dagster as dg

from seeknal_dagster.errors import SeeknalError
from seeknal_dagster.execution.outcome import Outcome
from seeknal_dagster.execution.scheduler import FIRST_RETRY_SECONDS, interruptibly
from seeknal_dagster.orchestration import markdown
from seeknal_dagster.orchestration.asset_graph import AssetGraph, ProjectLike
from seeknal_dagster.orchestration.collector import exempt_long_lived
from seeknal_dagster.orchestration.metadata import (
    build_metadata,
    check_fields,
    column_lineage,
    row_counts,
)
from seeknal_dagster.orchestration.names import identifier, op_name
from seeknal_dagster.orchestration.resource import BUILD_TAG, BuildMode, OpenRun, SeeknalResource
from seeknal_dagster.orchestration.translator import SeeknalTranslator
from seeknal_dagster.planning.column_sources import column_sources
from seeknal_dagster.project.partitions import Window
from seeknal_dagster.warehouse.records import Build

Event = dg.MaterializeResult[Any] | dg.AssetCheckResult

_MODES: dict[str | None, BuildMode] = {"changed": "changed", "noticed": "noticed"}


def load_seeknal_assets(
    project: ProjectLike, *, translator: SeeknalTranslator | None = None
) -> list[dg.AssetsDefinition]:
    """The assets and checks of a project, for use in your own `Definitions`.

    They need a `SeeknalResource` under the key `seeknal`, or `<prefix>_seeknal` when the
    translator has a key prefix.

    Args:
        project: The project's folder, the path of a manifest, or its `SeeknalResource`.
        translator: Decides each asset's key, group and other attributes.
    """
    return build_assets(AssetGraph.load(project, translator))


def build_assets(graph: AssetGraph) -> list[dg.AssetsDefinition]:
    assets = [_build_asset(graph, node_id) for node_id in graph.specs]
    exempt_long_lived("loading")
    return assets


def _build_asset(graph: AssetGraph, node_id: str) -> dg.AssetsDefinition:
    spec, node_spec = graph.specs[node_id], graph.bound.tasks[node_id].spec
    checks = [identifier(name) for name in node_spec.check_names()]
    retry_policy = dg.RetryPolicy(node_spec.retries, FIRST_RETRY_SECONDS, dg.Backoff.EXPONENTIAL)

    @dg.multi_asset(
        name=op_name(list(spec.key.path)),
        specs=[spec],
        check_specs=[dg.AssetCheckSpec(name, asset=spec.key, blocking=True) for name in checks],
        required_resource_keys={graph.resource_key},
        retry_policy=retry_policy if node_spec.retries else None,
    )
    def build_node(context: dg.AssetExecutionContext) -> Iterator[Event]:
        yield from _execute(context, graph, node_id, checks)

    return build_node


def _execute(
    context: dg.AssetExecutionContext, graph: AssetGraph, node_id: str, declared_checks: list[str]
) -> Iterator[Event]:
    mode = _MODES.get(context.run.tags.get(BUILD_TAG), "all")
    resource: SeeknalResource = getattr(context.resources, graph.resource_key)
    try:
        run = resource.open_run(context.run.run_id, mode, lambda: _selected(context, graph))
    except SeeknalError as error:
        raise dg.Failure(str(error), allow_retries=False) from None
    project = run.runner.bound.project
    if node_id not in project.nodes:
        message = f"{node_id} is no longer in the project. Reload the code location."
        raise dg.Failure(message, allow_retries=False)

    key, within = graph.specs[node_id].key, None
    if graph.specs[node_id].partitions_def:
        within = Window(*(bound.replace(tzinfo=None) for bound in context.partition_time_window))
    with chdir(project.root):
        work = partial(
            run.runner.execute, node_id, force=mode == "all", log=context.log, within=within
        )
        is_quick = run.lookahead.has_drafted(node_id)
        outcome = work() if is_quick else interruptibly(run.runner, work)
    run.lookahead.after(node_id)
    whole = outcome.build
    if outcome.succeeded and len(outcome.partitions) == 1:
        [outcome] = outcome.partitions.values()
    if outcome.succeeded and outcome.build:
        build = outcome.build
        # Given with the result, it would also be stored in the op's output event.
        context.add_asset_metadata(_metadata(run, graph, outcome, build) | row_counts(build, whole))
        yield dg.MaterializeResult(asset_key=key, data_version=dg.DataVersion(build.version))
    for check in outcome.checks:
        if identifier(check.name) in declared_checks:
            yield dg.AssetCheckResult(**check_fields(check, key))
    if not outcome.succeeded:
        sql = {"sql": markdown.sql(outcome.sql)} if outcome.sql else {}
        message = f"{outcome.error}" + (f"\n\nSQL:\n{outcome.sql}" if outcome.sql else "")
        raise dg.Failure(message, metadata=sql, allow_retries=not outcome.is_final)


def _selected(context: dg.AssetExecutionContext, graph: AssetGraph) -> frozenset[str]:
    keys = context.job_def.asset_layer.executable_asset_keys
    return frozenset(id for id, spec in graph.specs.items() if spec.key in keys)


def _metadata(run: OpenRun, graph: AssetGraph, outcome: Outcome, build: Build) -> dict[str, Any]:
    task = run.runner.bound.tasks[outcome.node_id]
    reason = "; ".join(outcome.reasons) or "nothing changed, so it was not executed"
    metadata = build_metadata(task.node, build, reason) | {"status": outcome.status}
    if outcome.delivered:
        metadata["delivered to"] = ", ".join(outcome.delivered)
    if build.table:
        metadata["preview"] = markdown.table(run.lookahead.preview(build.table))
        if sources := column_sources(task, build, outcome.input_tables, run.lineage):
            keys = {id: graph.specs[id].key for id in task.node.upstream if id in graph.specs}
            metadata["dagster/column_lineage"] = column_lineage(sources, keys)
    return metadata
