"""The commands that plan and build nodes."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Exit, Option

from seeknal_dagster.cli import options
from seeknal_dagster.cli.display import (
    counted,
    print_json,
    print_run,
    print_table,
    progress,
    results_only,
)
from seeknal_dagster.errors import BuildError, UsageError

if TYPE_CHECKING:
    from seeknal_dagster.planning.selection import Scope
    from seeknal_dagster.planning.tasks import BoundProject


def plan(
    context: Context,
    environment: Annotated[str | None, Argument(metavar="[ENV]", show_default=False)] = None,
    path: options.ProjectPath = options.HERE,
    full: options.Full = False,
    nodes: options.Nodes = None,
    tags: options.Tags = None,
    exclude_tags: options.ExcludeTags = None,
    types: options.Types = None,
    reset: options.Reset = None,
    param: options.Param = None,
    params: options.Params = None,
    date: options.Date = None,
    start_date: options.StartDate = None,
    end_date: options.EndDate = None,
    run_id: options.RunId = None,
    profile: options.Profile = None,
    env: options.Environment = None,
    engine: options.Engine = None,
    format: options.Format = "text",
) -> None:
    """Show what `run` would build, and why."""
    from seeknal_dagster.execution.runs import open_planner
    from seeknal_dagster.planning.plan import make_plan

    if environment and env and environment != env:
        raise UsageError("Name the environment once.")
    bound, scope, name = _prepare(context, environment or env)
    with open_planner(bound, name) as planner:
        planned = make_plan(planner, scope.nodes, scope.forced)
    if format == "json":
        print_json({"nodes": {id: {"reasons": reasons} for id, reasons in planned.items()}})
        return
    width = max(map(len, planned), default=0)
    for id, reasons in planned.items():
        print(f"{id:<{width}}  {'; '.join(reasons)}")
    print(f"{len(planned) or 'None'} of {counted(len(scope.nodes), 'node')} to build.")


def run(
    context: Context,
    path: options.ProjectPath = options.HERE,
    full: options.Full = False,
    nodes: options.Nodes = None,
    tags: options.Tags = None,
    exclude_tags: options.ExcludeTags = None,
    types: options.Types = None,
    reset: options.Reset = None,
    param: options.Param = None,
    params: options.Params = None,
    date: options.Date = None,
    start_date: options.StartDate = None,
    end_date: options.EndDate = None,
    run_id: options.RunId = None,
    profile: options.Profile = None,
    env: options.Environment = None,
    engine: options.Engine = None,
    format: options.Format = "text",
    workers: Annotated[int | None, Option(min=1, help="Nodes to build side by side.")] = None,
) -> None:
    """Build what is out of date."""
    bound, scope, environment = _prepare(context, env)
    _build(bound, scope, environment, format, profile=profile, workers=workers)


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
    node: Annotated[str, Argument(help="A node's id, name or file.")],
    path: options.ProjectPath = options.HERE,
    limit: Annotated[int, Option(min=0, help="How many rows to show.")] = 10,
    param: options.Param = None,
    params: options.Params = None,
    date: options.Date = None,
    start_date: options.StartDate = None,
    end_date: options.EndDate = None,
    profile: options.Profile = None,
    env: options.Environment = None,
) -> None:
    """Show a node's resolved SQL and a preview of its rows. Stores nothing."""
    from seeknal_dagster.execution.runs import open_trial
    from seeknal_dagster.execution.scheduler import run_graph
    from seeknal_dagster.planning.selection import Scope, find_node
    from seeknal_dagster.warehouse.environments import environment_name

    values = options.run_values(param, params, date, start_date, end_date)
    bound = options.load(path, values, profile=profile, environment=env)
    bound.check()
    node_id = find_node(bound.project, node)
    scope = Scope(frozenset(bound.project.graph.with_ancestors([node_id])), frozenset([node_id]))
    bound.check(scope.nodes)
    with open_trial(bound, environment_name(env)) as runner:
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


def _prepare(context: Context, env: str | None) -> tuple["BoundProject", "Scope", str]:
    """Read the options that `plan` and `run` share."""
    from seeknal_dagster.planning.selection import select
    from seeknal_dagster.warehouse.environments import environment_name

    given = context.params
    values = options.run_values(
        given["param"], given["params"], given["date"], given["start_date"], given["end_date"]
    )
    bound = options.load(
        Path(given["path"]),
        values,
        run_id=given["run_id"],
        profile=given["profile"] and Path(given["profile"]),
        environment=env,
        engine=given["engine"],
    )
    names = ("nodes", "tags", "exclude_tags", "types", "reset")
    selectors = {name: options.listed(given[name]) for name in names}
    bound.check(() if any(selectors.values()) else bound.tasks)
    scope = select(bound.project, full=given["full"], **selectors)
    bound.check(scope.nodes)
    return bound, scope, environment_name(env)


def _build(
    bound: "BoundProject",
    scope: "Scope",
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
