"""The command that reads built nodes."""

import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from seeknal_dagster.cli import options
from seeknal_dagster.cli.display import counted, print_table
from seeknal_dagster.errors import BuildError, UsageError, did_you_mean, missing_table

if TYPE_CHECKING:
    from seeknal_dagster.connectors.exports import ExportFormat
    from seeknal_dagster.engines.session import Session
    from seeknal_dagster.warehouse.state import State

_FORMAT_BY_SUFFIX: dict[str, ExportFormat] = {
    ".parquet": "parquet",
    ".csv": "csv",
    ".json": "json",
    ".jsonl": "jsonl",
}
_MOST_ROWS_IN_A_TABLE = 1000


def query(
    sql: Annotated[str, Argument(help="SQL in which a node is named <kind>.<name>.")] = "",
    metrics: Annotated[
        list[str] | None, Option(help="Metrics or measures to compute, in place of SQL.")
    ] = None,
    dimensions: Annotated[
        list[str] | None, Option(help="What to group them by, such as order_date__month.")
    ] = None,
    filter: Annotated[
        list[str] | None, Option(help="An SQL condition on their dimensions or columns.")
    ] = None,
    path: options.ProjectPath = options.HERE,
    format: Annotated[Literal["table", "csv", "json"], Option()] = "table",
    output: Annotated[Path | None, Option(help="A .parquet, .csv or .json file to write.")] = None,
    env: options.Environment = None,
) -> None:
    """Run SQL over the built nodes, or compute metrics from them."""
    from seeknal_dagster.connectors.exports import export
    from seeknal_dagster.execution.reading import open_reader
    from seeknal_dagster.warehouse.environments import existing_environment

    if output and output.suffix.lower() not in _FORMAT_BY_SUFFIX:
        raise UsageError(f"--output must end in one of {', '.join(_FORMAT_BY_SUFFIX)}.")
    request = None
    if metrics and sql:
        raise UsageError("Give SQL or --metrics, not both.")
    if metrics:
        from seeknal_dagster.execution.metric_requests import MetricRequest

        names = options.listed(metrics), options.listed(dimensions)
        request = MetricRequest(options.load(path, environment=env), *names, filter or ())
    elif dimensions or filter:
        raise UsageError("--dimensions and --filter need --metrics.")
    with options.stored(path) as (settings, warehouse):
        state = existing_environment(warehouse.database, env)
        try:
            needed = request.table_names if request else sql
            with open_reader(settings, warehouse, state, only_for=needed) as session:
                result = request.sql(session) if request else _last_query(session, sql)
                if output:
                    export(session, result, output, _FORMAT_BY_SUFFIX[output.suffix.lower()])
                    print(f"Wrote {output}.", file=sys.stderr)
                elif format == "table":
                    _print_rows(session, result)
                else:
                    export(session, result, file := warehouse.scratch_folder / "result", format)
                    with file.open(encoding="utf-8", newline="") as text:
                        shutil.copyfileobj(text, sys.stdout)
        except BuildError as error:
            raise UsageError(_explained(str(error), state)) from error


def _last_query(session: Session, sql: str) -> str:
    from seeknal_dagster.sqltext import statements

    *setup, last = statements(sql) or [""]
    if not last:
        raise UsageError("Give a query, as in: query 'SELECT * FROM source.orders'")
    for statement in setup:
        session.execute(statement)
    return f"SELECT * FROM (\n{last}\n)"


def _print_rows(session: Session, query: str) -> None:
    sample = session.sample(query, _MOST_ROWS_IN_A_TABLE + 1)
    print_table(sample.columns, sample.rows[:_MOST_ROWS_IN_A_TABLE])
    if len(sample.rows) > _MOST_ROWS_IN_A_TABLE:
        shown = counted(_MOST_ROWS_IN_A_TABLE, "row")
        print(f"Only the first {shown} are shown. --format csv gives all.", file=sys.stderr)


def _explained(message: str, state: State) -> str:
    missing = missing_table(message)
    if not missing:
        return message
    built = [id for build in state.visible_builds().values() for id in build.tables]
    named = [id for id in built if id.partition(".")[2] == missing]
    hint = did_you_mean(named[0] if named else missing, built)
    return f"No built table is named {missing}.{hint or ' Build it with `run`.'}"
