"""Turn a node's steps into one query."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from seeknal_dagster.components.column_names import no_such_column, unknown_column
from seeknal_dagster.components.steps.scope import Findings, Metric, StepContext
from seeknal_dagster.components.steps.set_aside import hide_in_side_table
from seeknal_dagster.components.steps.step import Step
from seeknal_dagster.components.steps.table import Table, refuse_repeated
from seeknal_dagster.errors import BuildError, NotOnSpark
from seeknal_dagster.results import CheckResult

WITHHELD = "It failed on a value. The details are withheld, since a later step masks."
# Errors that an engine raises before it has read a row.
_ABOUT_THE_QUERY = re.compile(r"(Binder|Parser|Catalog) Error|.*SQLSTATE: 42[^K]")


@dataclass(frozen=True)
class StepsResult:
    """Its queries may read temporary objects, so they last as long as the session."""

    query: str
    side_tables: dict[str, str]
    checks: list[CheckResult]
    metrics: dict[str, Metric]
    warnings: list[str]


def apply_steps(steps: Sequence[Step], query: str, context: StepContext) -> StepsResult:
    """Compile `steps` over the rows of `query`. Only steps that look at data run anything."""
    findings = Findings()
    is_input = query.strip() in {f"SELECT * FROM {view}" for view in context.inputs.values()}
    tables = [Table(query, context, findings, stable=is_input)]
    born: dict[str, int] = {}
    for position, step in enumerate(steps):
        findings.private = any(later.hides_input for later in steps[position:])
        place = f"{context.node_id}, step {position + 1} ({step.step_name})"
        findings.written.append(set())
        earlier = len(findings.warnings)
        tables.append(_apply(step, tables[-1], place))
        findings.warnings[earlier:] = [f"{place}: {text}" for text in findings.warnings[earlier:]]
        born |= dict.fromkeys(findings.side_tables.keys() - born.keys(), position)
    side_tables = {
        suffix: hide_in_side_table(suffix, steps[born[suffix] :], tables[born[suffix] :])
        for suffix in findings.side_tables
    }
    return StepsResult(
        tables[-1].query, side_tables, findings.checks, findings.metrics, findings.warnings
    )


def _apply(step: Step, table: Table, place: str) -> Table:
    known: list[str] = []
    try:
        known = table.names
        refuse_repeated(known)
        output = step.compile(table)
        result = table.then(output) if isinstance(output, str) else output
        refuse_repeated(result.names)
        if isinstance(output, str):
            table.findings.written[-1].update(name.lower() for name in result.names)
    except NotOnSpark as refusal:
        raise NotOnSpark(f"{place}: {refusal}", sql=refusal.sql) from None
    except BuildError as error:
        if name := unknown_column(error):
            known += [n for node in step.other_inputs() for n in table.input(node).names]
            raise BuildError(f"{place}: {no_such_column(name, known)}") from None
        if table.findings.private and may_quote_data(error):
            raise BuildError(f"{place}: {WITHHELD}") from None
        cause = None if table.findings.private else error
        raise BuildError(f"{place}: {error}", sql=None if cause is None else error.sql) from cause
    return result


def may_quote_data(error: BuildError) -> bool:
    """Errors of an engine or of a user's function may. Our own, and the translator's, do not."""
    if type(error) is not BuildError or (error.sql is None and error.__cause__ is None):
        return False
    return not _ABOUT_THE_QUERY.match(str(error))
