"""The `seeknal-dagster` command."""

import logging
import sys
from collections.abc import Sequence

import typer

from seeknal_dagster.cli import (
    building,
    catalog,
    compiling,
    environments,
    explaining,
    inspecting,
    querying,
    setup,
)
from seeknal_dagster.cli.option_groups import spread
from seeknal_dagster.errors import BuildError, SeeknalError

app = typer.Typer(
    name="seeknal-dagster",
    help="Run a Seeknal project, and rebuild only what a change affects.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

for command in (
    setup.init,
    setup.dev,
    inspecting.parse,
    inspecting.diff,
    building.plan,
    building.run,
    building.dry_run,
    explaining.explain,
    catalog.catalog,
    compiling.compile,
    querying.query,
    environments.history,
    building.rerun,
    environments.environments,
    environments.compare,
    environments.promote,
    environments.gc,
    inspecting.schema,
):
    app.command()(spread(command))


def main(arguments: Sequence[str] | None = None) -> None:
    log = logging.getLogger("seeknal_dagster")
    log.setLevel(logging.INFO)
    log.addHandler(handler := logging.StreamHandler(sys.stderr))
    try:
        app(arguments, prog_name="seeknal-dagster")
    except (SeeknalError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1 if isinstance(error, BuildError) else 2)
    finally:
        log.removeHandler(handler)
