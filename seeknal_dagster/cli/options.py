"""The options that several commands share, and the project that they describe."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from seeknal_dagster.errors import UsageError

if TYPE_CHECKING:
    from seeknal_dagster.planning.tasks import BoundProject
    from seeknal_dagster.project.settings import Settings
    from seeknal_dagster.warehouse.warehouse import Warehouse

HERE = Path()

ProjectPath = Annotated[Path, Option("--path", help="The project's folder, or a manifest.")]
Format = Annotated[Literal["text", "json"], Option("--format", help="How to print the result.")]
Environment = Annotated[str | None, Option("--env", help="An environment beside production.")]
Profile = Annotated[Path | None, Option(help="A profiles file to use instead of profiles.yml.")]
Engine = Annotated[Literal["duckdb", "spark"] | None, Option(help="The engine for this run.")]
NodeName = Annotated[str, Argument(help="A node's id, name or file.")]
Param = Annotated[list[str] | None, Option(metavar="KEY=VALUE", help="A run parameter.")]


def listed(values: Sequence[str] | None) -> list[str]:
    """An option may be repeated, or hold several values with commas between them."""
    return [item.strip() for value in values or () for item in value.split(",") if item.strip()]


def given_parameters(param: Sequence[str] | None, params: str | None = None) -> dict[str, Any]:
    try:
        values = json.loads(params or "{}")
    except json.JSONDecodeError as error:
        raise UsageError(f"--params is not valid JSON: {error}.") from None
    if not isinstance(values, dict):
        raise UsageError("""--params must be a JSON object, as in '{"region": "north"}'.""")
    for pair in param or ():
        name, equals, value = pair.partition("=")
        if not (name.strip() and equals):
            raise UsageError("Write each --param as KEY=VALUE.")
        values[name.strip()] = value
    return values


def load(
    path: Path,
    values: dict[str, Any] | None = None,
    *,
    profile: Path | None = None,
    environment: str | None = None,
    engine: str | None = None,
) -> BoundProject:
    from seeknal_dagster.loading import load_project
    from seeknal_dagster.planning.tasks import bind
    from seeknal_dagster.project.parameters import RunParameters
    from seeknal_dagster.warehouse.environments import environment_name

    values = values or {}
    run = RunParameters(values)
    if "run_id" in values:
        run = replace(run, run_id=str(values["run_id"]))
    project = load_project(path, profile=profile, environment=environment_name(environment))
    bound = bind(project.with_settings(engine=engine) if engine else project, run)
    for warning in bound.warnings():
        print(f"Warning: {warning}", file=sys.stderr)
    return bound


@contextmanager
def stored(path: Path) -> Iterator[tuple[Settings, Warehouse]]:
    """For commands that need only what is stored, and so work while a node is half edited."""
    from seeknal_dagster.project.settings import project_root, read_settings
    from seeknal_dagster.warehouse.warehouse import open_warehouse

    root = project_root(path)
    settings = read_settings(root)
    if not any(folder.is_dir() for folder in (root / "seeknal", root / settings.warehouse)):
        raise UsageError(f"{root} is not a Seeknal project. Give the project's folder with --path.")
    with open_warehouse(root / settings.warehouse, create=False) as warehouse:
        yield settings, warehouse
