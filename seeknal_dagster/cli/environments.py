"""The commands about what the warehouse holds: runs, environments and old files."""

from dataclasses import asdict
from typing import Annotated, Any

from typer import Argument, Option

from seeknal_dagster.cli import options
from seeknal_dagster.cli.display import assignments, counted, print_json, print_records
from seeknal_dagster.errors import UsageError

EnvironmentName = Annotated[str, Argument(metavar="ENV")]


def history(
    path: options.ProjectPath = options.HERE,
    limit: Annotated[int, Option(min=1, help="How many runs to list.")] = 50,
    format: options.Format = "text",
) -> None:
    """List the runs of the last 30 days, newest first."""
    from seeknal_dagster.warehouse.runs import RunLog

    with options.stored(path) as (_, warehouse):
        runs: list[dict[str, Any]] = [
            {
                "run_id": run.record.id,
                "started_at": run.started_at,
                "status": run.status,
                "environment": run.record.environment,
                "launched_by": run.record.launched_by,
                "built": run.outcomes["built"],
                "failed": run.outcomes["failed"],
                "seconds": run.seconds and round(run.seconds, 2),
                "parameters": run.record.parameters,
            }
            for run in RunLog(warehouse).recent(limit)
        ]
    if format == "text":
        runs = [run | {"parameters": assignments(run["parameters"])} for run in runs]
    print_records("runs", runs, format)


def environments(path: options.ProjectPath = options.HERE, format: options.Format = "text") -> None:
    """List the environments beside production, and what each keeps."""
    from seeknal_dagster.warehouse.environments import summarize_environments

    with options.stored(path) as (_, warehouse):
        found = [asdict(each) for each in summarize_environments(warehouse)]
    print_records("environments", found, format)


def compare(
    environment: EnvironmentName,
    path: options.ProjectPath = options.HERE,
    format: options.Format = "text",
) -> None:
    """Show how an environment's tables differ from production's."""
    from seeknal_dagster.execution import comparison
    from seeknal_dagster.warehouse.environments import existing_environment

    with options.stored(path) as (settings, warehouse):
        state = existing_environment(warehouse.database, environment)
        differences = list(comparison.compare(settings, warehouse, state))
    if format == "json":
        print_json({"nodes": {each.table_id: asdict(each) for each in differences}})
        return
    for each in differences:
        print(
            f"{each.table_id} ({each.status}): {each.production_rows:,} -> "
            f"{counted(each.rows, 'row')}, {each.rows_added:,} added, {each.rows_removed:,} removed"
        )
        for sign, columns in (("+", each.columns_added), ("-", each.columns_removed)):
            for name, type in columns.items():
                print(f"  {sign} {name} {type}")
        for name, (was, now) in each.columns_retyped.items():
            print(f"  ~ {name} {was} -> {now}")
    print(f"{counted(len(differences), 'table')} with differences from production.")


def promote(environment: EnvironmentName, path: options.ProjectPath = options.HERE) -> None:
    """Switch production to an environment's builds, at once and with no recomputation."""
    from seeknal_dagster.warehouse import promotion
    from seeknal_dagster.warehouse.environments import existing_environment

    with options.stored(path) as (_, warehouse):
        moved = promotion.promote(warehouse, existing_environment(warehouse.database, environment))
    print(f"Promoted {counted(len(moved), 'node')}.", *(f"  - {id}" for id in moved), sep="\n")


def gc(
    path: options.ProjectPath = options.HERE,
    drop: Annotated[
        list[str] | None,
        Option(metavar="NODE", help="Forget a node that left the project, history included."),
    ] = None,
    drop_env: Annotated[list[str] | None, Option(metavar="ENV", help="Forget it.")] = None,
) -> None:
    """Remove the data files that nothing points to."""
    from seeknal_dagster.warehouse.garbage import collect_garbage, drop_stored

    if drop:
        bound = options.load(path)
        bound.check()
        if kept := sorted(bound.tasks.keys() & options.listed(drop)):
            raise UsageError(f"{kept[0]} is still in the project. To empty it, use `run --reset`.")
    with options.stored(path) as (_, warehouse):
        drop_stored(warehouse, options.listed(drop), options.listed(drop_env))
        collected = collect_garbage(warehouse)
    print(f"Removed {counted(collected.files, 'file')} ({collected.bytes / 1e6:,.1f} MB).")
