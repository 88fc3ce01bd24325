"""The command that writes a node as a standalone script."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from seeknal_dagster.cli import options
from seeknal_dagster.cli.option_groups import Parameters


def compile(
    given: Parameters,
    node: options.NodeName,
    engine: options.Engine = None,
    output: Annotated[Path | None, Option("--output", "-o", help="The file to write.")] = None,
) -> None:
    """Write a Python script that builds one node without seeknal-dagster."""
    from seeknal_dagster.atomic import replacing
    from seeknal_dagster.compiling.scripts import compile_node

    bound, node_id = given.load_node(node)
    engine = engine or bound.tasks[node_id].spec.engine_in(bound.project)
    script = compile_node(bound, node_id, engine, given.environment)
    for warning in script.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    if output is None:
        print(script.text, end="")
    else:
        with replacing(output) as draft:
            draft.write_text(script.text, encoding="utf-8")
