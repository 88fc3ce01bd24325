"""Making what a build reports fit to be stored and shown."""

from collections.abc import Mapping
from dataclasses import replace

from seeknal_dagster.components.steps.apply import WITHHELD, may_quote_data
from seeknal_dagster.errors import BuildError, missing_table
from seeknal_dagster.kinds.context import BuildContext
from seeknal_dagster.planning.tasks import BoundProject
from seeknal_dagster.project.secrets import Redactor
from seeknal_dagster.results import CheckResult

Metrics = dict[str, int | float | str]


def redact_check(check: CheckResult, redactor: Redactor) -> CheckResult:
    sample = check.sample and redactor.sample(check.sample)
    return replace(check, message=redactor.text(check.message), sample=sample)


def redact_values(metrics: Mapping[str, int | float | str], redactor: Redactor) -> Metrics:
    return {k: redactor.text(v) if isinstance(v, str) else v for k, v in metrics.items()}


def explain_failure(
    error: Exception, context: BuildContext | None, bound: BoundProject
) -> tuple[str, str | None]:
    """The message and the SQL of a failed build."""
    message = bound.redactor.error(str(error))
    is_masking = context and bound.tasks[context.node.id].spec.hides_input
    if is_masking and isinstance(error, BuildError) and may_quote_data(error):
        message = WITHHELD
    if context and missing_table(message) is not None:
        listed = ", ".join(context.node.inputs) or "none"
        message += f"\nA node sees only the tables listed under its `inputs` ({listed})."
    sql = (context and context.sql) or (error.sql if isinstance(error, BuildError) else None)
    return message, sql and bound.redactor.text(sql)
