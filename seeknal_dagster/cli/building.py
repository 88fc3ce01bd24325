"""The commands that plan and build nodes."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from seeknal_dagster.cli import options
from seeknal_dagster.cli.display import (
    counted,
    print_json,
    print_run,
    print_table,
    progress,
    results_only,
)
from seeknal_dagster.cli.option_groups import Parameters, Run
from seeknal_dagster.errors import BuildError, UsageError

if TYPE_CHECKING:
    from seeknal_dagster.planning.selection import Scope
    from seeknal_dagster.planning.tasks import BoundProject


def plan(
    given: Run,
    environment: Annotated[str | None, Argument(metavar="[ENV]", show_default=False)] = None,
    format: options.Format = "text",
) -> None:
    """Show what `run` would build, and why."""
    from seeknal_dagster.execution.runs import open_planner
    from seeknal_dagster.planning.plan import make_plan

    if environment and given.env and environment != given.env:
        raise UsageError("Name the environment once.")
    given.env = given.env or environment
    bound, scope = given.load_scope()
    with open_planner(bound, given.environment) as planner:
        planned = make_plan(planner, scope.nodes, scope.forced)
    if format == "json":
        print_json({"nodes": {id: {"reasons": reasons} for id, reasons in planned.items()}})
        return
    width = max(map(len, planned), default=0)
    for id, reasons in planned.items():
        print(f"{id:<{width}}  {'; '.join(reasons)}")
    print(f"{len(planned) or 'None'} of {counted(len(scope.nodes), 'node')} to build.")


def run(
    given: Run,
    format: options.Format = "text",
    workers: Annotated[int | None, Option(min=1, help="Nodes to build side by side.")] = None,
) -> None:
    """Build what is out of date."""
    _build(*given.load_scope(), given.environment, format, profile=given.profile, workers=workers)


def rerun(
    run_id: Annotated[str, Argument(help="A run's id from `history`, or the start of it.")],
    path: options.ProjectPath = options.HERE,
    param: options.Param = None,
    format: options.Format = "text",
) -> None:
    """Run a past run again, with the project as it was then, in an environment of its own."""
    from seeknal_dagster.execution.rerun import restore_run
    from seeknal_dagster.loading import load_project

    with restore_run(load_project(path), run_id, options.given_parameters(param)) as past:
        _build(past.bound, past.scope, past.environment, format)
    print(f"Next: `compare {past.environment}` or `promote {past.environment}`.", file=sys.stderr)


def dry_run(
    given: Parameters,
    node: options.NodeName,
    limit: Annotated[int, Option(min=0, help="How many rows to show.")] = 10,
) -> None:
    """Show a node's resolved SQL and a preview of its rows. Stores nothing."""
    from seeknal_dagster.execution.runs import open_trial
    from seeknal_dagster.execution.scheduler import run_graph
    from seeknal_dagster.planning.selection import Scope

    bound, node_id = given.load_node(node)
    scope = Scope(frozenset(bound.project.graph.with_ancestors([node_id])), frozenset([node_id]))
    bound.check(scope.nodes)
    with open_trial(bound, given.environment) as runner:
        outcomes = run_graph(runner, scope)
        outcome = outcomes[node_id]
        if sql := outcome.sql or (outcome.build and outcome.build.sql):
            print(sql.strip(), end="\n\n")
        for check in outcome.checks:
            print(f"{check.verdict}: {check.message}")
        if failed := [each for each in outcomes.values() if each.status == "failed"]:
            raise BuildError(f"{failed[0].node_id} failed: {failed[0].error}")
        if outcome.build and (table := outcome.build.table):
            preview = runner.preview(table, limit)
            print_table(preview.columns, preview.rows)
            print(f"{len(preview.rows):,} of {counted(table.rows, 'row')}. Nothing was stored.")


def _build(
    bound: BoundProject,
    scope: Scope,
    environment: str,
    format: str,
    *,
    profile: Path | None = None,
    workers: int | None = None,
) -> None:
    from seeknal_dagster.execution.runs import open_run
    from seeknal_dagster.execution.scheduler import run_graph

    with (
        open_run(bound, scope, environment=environment, profile=profile) as runner,
        results_only(),
        progress(len(scope.nodes)) as report,
    ):
        outcomes = run_graph(runner, scope, report, workers)
    print_run(bound.run.run_id, outcomes, format, environment=environment)
    if not all(outcome.succeeded for outcome in outcomes.values()):
        raise Exit(1)
