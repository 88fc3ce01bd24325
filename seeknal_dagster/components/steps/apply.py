"""Turn a node's steps into one query."""

from collections.abc import Sequence
from dataclasses import dataclass

from seeknal_dagster.components.steps.scope import Findings, Metric, StepContext
from seeknal_dagster.components.steps.step import Step
from seeknal_dagster.components.steps.table import Table
from seeknal_dagster.errors import BuildError
from seeknal_dagster.results import CheckResult


@dataclass(frozen=True)
class StepsResult:
    """Its queries may read temporary objects, so they last as long as the session."""

    query: str
    side_tables: dict[str, str]
    checks: list[CheckResult]
    metrics: dict[str, Metric]
    warnings: list[str]


def apply_steps(steps: Sequence[Step], query: str, context: StepContext) -> StepsResult:
    findings = Findings()
    table = Table(query, context, findings)
    for position, step in enumerate(steps, 1):
        try:
            output = step.compile(table)
            table = table.then(output) if isinstance(output, str) else output
            table.columns  # noqa: B018
        except BuildError as error:
            place = f"{context.node_id}, step {position} ({step.step_name})"
            raise BuildError(f"{place}: {error}", sql=error.sql) from error
    return StepsResult(
        table.query, findings.side_tables, findings.checks, findings.metrics, findings.warnings
    )
