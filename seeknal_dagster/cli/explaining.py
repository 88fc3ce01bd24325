"""The command that says where a node and its steps run."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from seeknal_dagster.cli import options
from seeknal_dagster.cli.display import print_json, print_table
from seeknal_dagster.cli.option_groups import Parameters

if TYPE_CHECKING:
    from seeknal_dagster.planning.tasks import BoundProject


def explain(
    given: Parameters,
    node: options.NodeName,
    format: options.Format = "text",
    engine: options.Engine = None,
) -> None:
    """Show a node's engine, and where each of its steps runs and why."""
    bound, node_id = given.load_node(node, engine=engine)
    report = _explanation(bound, node_id)
    if format == "json":
        print_json(report)
        return
    print(f"{node_id} runs on {report['engine']}. {report['reason']}")
    rows: list[tuple[str, ...]] = []
    for number, step in enumerate(report["steps"], 1):
        rows.append((f"{number}. {step['step']}", step["runs_in"], step["status"], step["reason"]))
        rows += [(f"     {name}", "", *use.values()) for name, use in step["functions"].items()]
    if rows:
        print_table(["step", "runs in", "in a database", "why"], rows)
    if report["sql"]:
        print(f"\nThe database runs:\n{report['sql']}")


def _explanation(bound: BoundProject, node_id: str) -> dict[str, Any]:
    from seeknal_dagster.execution.reading import open_access
    from seeknal_dagster.kinds.reading.placement import ENGINE, in_engine
    from seeknal_dagster.kinds.source import Source

    task, sql = bound.tasks[node_id], None
    spec = task.spec
    if isinstance(spec, Source):
        with open_access(bound) as access:
            placements, sql = spec.placements(access, task.dialect)
    else:
        why = "only a source's steps can run in a database"
        placements = [in_engine(step, why) for step in getattr(spec, "steps", ())]
    engine = spec.engine_in(bound.project)
    reason = "The node asks for it." if spec.engine else "It is the project's engine."
    if engine == "spark" and spec.why_not_spark:
        engine, reason = "duckdb", spec.why_not_spark
    elif engine == "spark" and not spec.engine:
        reason += " If its SQL cannot be translated, the build says so and uses DuckDB."
    steps = [
        {
            "step": each.step,
            "runs_in": engine if each.runs_in == ENGINE else each.runs_in,
            **asdict(each.verdict),
            "functions": {name: asdict(use) for name, use in each.functions.items()},
        }
        for each in placements
    ]
    sql = sql and bound.redactor.text(sql)
    return {"node": node_id, "engine": engine, "reason": reason, "steps": steps, "sql": sql}
