"""The command that writes a node as a standalone script."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from seeknal_dagster.cli import options


def compile(
    node: Annotated[str, Argument(help="A node's id, name or file.")],
    path: options.ProjectPath = options.HERE,
    engine: options.Engine = None,
    output: Annotated[Path | None, Option("--output", "-o", help="The file to write.")] = None,
    param: options.Param = None,
    params: options.Params = None,
    date: options.Date = None,
    start_date: options.StartDate = None,
    end_date: options.EndDate = None,
    profile: options.Profile = None,
    env: options.Environment = None,
) -> None:
    """Write a Python script that builds one node without seeknal-dagster."""
    from seeknal_dagster.atomic import replacing
    from seeknal_dagster.compiling.scripts import compile_node
    from seeknal_dagster.planning.selection import find_node
    from seeknal_dagster.warehouse.environments import environment_name

    values = options.run_values(param, params, date, start_date, end_date)
    bound = options.load(path, values, profile=profile, environment=env)
    bound.check()
    node_id = find_node(bound.project, node)
    bound.check([node_id])
    engine = engine or bound.tasks[node_id].spec.engine_in(bound.project)
    script = compile_node(bound, node_id, engine, environment_name(env))
    for warning in script.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    if output is None:
        print(script.text, end="")
    else:
        with replacing(output) as draft:
            draft.write_text(script.text, encoding="utf-8")
