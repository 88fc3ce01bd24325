"""The commands about what the warehouse holds: runs, environments and old files."""

from dataclasses import asdict
from typing import Annotated, Any

from typer import Argument, Option

from seeknal_dagster.cli import options
from seeknal_dagster.cli.display import assignments, counted, print_json, print_table
from seeknal_dagster.errors import UsageError, did_you_mean

EnvironmentName = Annotated[str, Argument(metavar="ENV")]


def history(
    path: options.ProjectPath = options.HERE,
    limit: Annotated[int, Option(min=1, help="How many runs to list.")] = 50,
    format: options.Format = "text",
) -> None:
    """List the runs of the last 30 days, newest first."""
    from seeknal_dagster.warehouse.runs import RunLog
    from seeknal_dagster.warehouse.warehouse import open_warehouse

    with open_warehouse(options.locate_warehouse(path)[1], create=False) as warehouse:
        runs: list[dict[str, Any]] = [
            {
                "run_id": run.record.id,
                "started_at": run.started_at.isoformat(timespec="seconds"),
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
    if format == "json":
        print_json({"runs": runs})
    elif runs:
        shown = [run | {"parameters": assignments(run["parameters"])} for run in runs]
        cells = [["" if value is None else value for value in run.values()] for run in shown]
        print_table([key.replace("_", " ") for key in runs[0]], cells)
    else:
        print("No runs yet.")


def compare(
    environment: EnvironmentName,
    path: options.ProjectPath = options.HERE,
    format: options.Format = "text",
) -> None:
    """Show how an environment's tables differ from production's."""
    from seeknal_dagster.execution import comparison
    from seeknal_dagster.warehouse.environments import environment_name, existing_environment
    from seeknal_dagster.warehouse.warehouse import open_warehouse

    settings, folder = options.locate_warehouse(path)
    with open_warehouse(folder, create=False) as warehouse:
        state = existing_environment(warehouse.database, environment_name(environment))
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
    from seeknal_dagster.warehouse import environments
    from seeknal_dagster.warehouse.warehouse import open_warehouse

    with open_warehouse(options.locate_warehouse(path)[1], create=False) as warehouse:
        name = environments.environment_name(environment)
        state = environments.existing_environment(warehouse.database, name)
        moved = environments.promote(warehouse, state)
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
    from seeknal_dagster.warehouse import environments
    from seeknal_dagster.warehouse.garbage import collect_garbage
    from seeknal_dagster.warehouse.state import State
    from seeknal_dagster.warehouse.warehouse import open_warehouse

    with open_warehouse(options.locate_warehouse(path)[1], create=False) as warehouse:
        database = warehouse.database
        with database.transaction():
            for name in options.listed(drop_env):
                name = environments.environment_name(name)
                environments.drop_environment(environments.existing_environment(database, name))
            if drop:
                bound = options.load(path)
                bound.check()
                state = State(database)
                removed = state.visible_builds().keys() - bound.tasks.keys()
                for node_id in options.listed(drop):
                    if node_id not in removed:
                        raise UsageError(
                            f"{node_id} is not a stored node that has left the project. To empty "
                            f"one that is in it, use `run --reset`.{did_you_mean(node_id, removed)}"
                        )
                    for slot in state.heads(node_id):
                        state.forget(slot)
        collected = collect_garbage(warehouse)
    print(f"Removed {counted(collected.files, 'file')} ({collected.bytes / 1e6:,.1f} MB).")
