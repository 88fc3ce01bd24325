"""A rule: checks of its first input, which give a verdict and no data."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import AliasChoices, BeforeValidator, Field, NonNegativeFloat, model_validator

from seeknal_dagster.components.statistics import FRESHNESS
from seeknal_dagster.errors import BuildError, Fault
from seeknal_dagster.kinds.checks import row_checks
from seeknal_dagster.kinds.checks.row_checks import Finding
from seeknal_dagster.kinds.checks.thresholds import MetricCheck, check_profile
from seeknal_dagster.kinds.spec import NodeSpec, Output, Watch
from seeknal_dagster.kinds.sql.relation import Relation
from seeknal_dagster.kinds.sql.scripts import is_script, reference_faults, run_script
from seeknal_dagster.models import Lowered, Many, Section, Sql
from seeknal_dagster.project.node import Node
from seeknal_dagster.project.project import Project
from seeknal_dagster.sqltext import quote_identifier

if TYPE_CHECKING:
    from seeknal_dagster.kinds.context import BuildContext

CHECK_NAME = "verdict"

_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}

CheckType = Literal[
    "null", "range", "uniqueness", "freshness", "sql_assertion", "profile_check", "custom"
]
Bound = int | float | datetime | date | str


def _seconds(age: Any) -> Any:
    if not isinstance(age, str):
        return age
    if parts := re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*([smhd]?)\s*", age.lower()):
        return float(parts[1]) * _SECONDS[parts[2]]
    raise ValueError(f"Cannot read '{age}'. Give seconds, or a number with s, m, h or d.")


Age = Annotated[NonNegativeFloat, BeforeValidator(_seconds, json_schema_input_type=float | str)]


class Limits(Section):
    max_null_percentage: NonNegativeFloat = 0
    """The share of rows that may hold a NULL, as a fraction: 0.05 is 5%."""
    min_val: Bound | None = None
    max_val: Bound | None = None
    max_age: Age | None = None
    """Seconds, or a number with s, m, h or d. No row may be older."""


class Check(Section):
    type: Annotated[CheckType | None, Lowered] = None
    columns: Many[str] = ()
    column: str | None = None
    params: Limits = Field(default_factory=Limits)
    sql: Sql | None = None
    """A query for the rows that are wrong. The first input is `input_data`."""
    checks: Many[MetricCheck] = ()
    value: Sql | None = Field(None, validation_alias=AliasChoices("value", "condition"))
    """In place of a type: a condition that every row must meet."""

    @model_validator(mode="before")
    @classmethod
    def _as_meant(cls, check: Any) -> Any:
        if isinstance(check, str):
            return {"value": check}
        is_bare_null = isinstance(check, dict) and check.get("type", "") is None
        return {**check, "type": "null"} if is_bare_null else check

    @model_validator(mode="after")
    def _complete(self) -> Self:
        limits = self.params
        needs: dict[str | None, dict[str, Any]] = {
            None: {"`type`, or a condition as `value`": self.value},
            "null": {"`columns`": self._columns},
            "uniqueness": {"`columns`": self._columns},
            "range": {
                "`column`": self._columns,
                "`params.min_val` or `max_val`": (limits.min_val, limits.max_val) != (None, None),
            },
            "freshness": {
                "`column`": self._columns,
                "`params.max_age`": limits.max_age is not None,
            },
            "sql_assertion": {"`sql`": self.sql},
            "profile_check": {"`checks`": self.checks},
        }
        if missing := [key for key, given in needs.get(self.type, {}).items() if not given]:
            raise ValueError(f"The check needs {' and '.join(missing)}.")
        return self

    @property
    def _columns(self) -> tuple[str, ...]:
        return self.columns or ((self.column,) if self.column else ())

    @property
    def reads_clock(self) -> bool:
        metrics = [check.metric.lower() for check in self.checks]
        return self.type == "freshness" or FRESHNESS in metrics

    def evaluate(self, context: BuildContext) -> list[Finding]:
        if self.type == "custom":
            raise BuildError("A check of type custom cannot run. Write it as an sql_assertion.")
        if self.type == "sql_assertion":
            query = run_script(context, self.sql or "", _table_names(context))
            offenders = Relation(context, query, "The assertion's query")
            return [row_checks.none_of(offenders, "in its result")]
        rows = Relation.of_input(context)
        if self.type == "profile_check":
            return check_profile(rows, self.checks)
        return [self._of_rows(rows)]

    def _of_rows(self, rows: Relation) -> Finding:
        limits, column = self.params, self.column or next(iter(self.columns), "")
        match self.type:
            case "null":
                return row_checks.no_nulls(rows, self._columns, limits.max_null_percentage)
            case "uniqueness":
                return row_checks.no_repeats(rows, self._columns)
            case "range":
                return row_checks.within(rows, column, limits.min_val, limits.max_val)
            case "freshness":
                age = limits.max_age or 0
                oldest = rows.context.run.now.timestamp() - age
                moment = f"CAST({quote_identifier(rows.column(column).name)} AS TIMESTAMPTZ)"
                is_old = rows.expression(f"epoch({moment}) < {oldest}", "duckdb")
                which = f"whose {column} is more than {age / 3600:g} hours old"
                return row_checks.none_where(rows, is_old, which)
        is_unmet = f"{rows.expression(self.value or '')} IS NOT TRUE"
        return row_checks.none_where(rows, is_unmet, "outside the rule's condition")


class Rule(NodeSpec):
    is_gate = True
    reads_params = True

    rule: Annotated[Many[Check], Field(min_length=1)]
    """One check or a list, all of which must hold. `params.severity: warn` makes it a warning."""

    def build(self, context: BuildContext) -> Output:
        scripts = (check.sql for check in self.rule if check.sql)
        context.private_database = any(is_script(sql, context.dialect) for sql in scripts)
        finding = _worst([found for check in self.rule for found in check.evaluate(context)])
        if finding.verdict != "pass" and (message := self.params.get("error_message")):
            finding = replace(finding, message=str(message))
        result = finding.as_result(CHECK_NAME, only_warns=self.params.get("severity") == "warn")
        # Its readers get no data from it, so that it ran again is no reason to rebuild them.
        return Output(checks=(result,), version="holds")

    def faults(self, node: Node, specs: Mapping[str, NodeSpec]) -> Iterator[Fault]:
        for check in self.rule:
            yield from reference_faults(node, check.sql or "", self.dialect or "duckdb", ["rule"])

    def watch(self, node: Node, project: Project) -> Watch:
        reads_clock = any(check.reads_clock for check in self.rule)
        return Watch(volatile="it checks freshness" if reads_clock else None)

    @property
    def why_not_spark(self) -> str | None:
        return None

    def check_names(self) -> tuple[str, ...]:
        return (CHECK_NAME,)


def _table_names(context: BuildContext) -> dict[str, str]:
    tables = [id for id in context.node.inputs if id in context.tables]
    names = {re.sub(other, "_", id).lower(): id for other in (r"\W", r"\.") for id in tables}
    return names | ({"input_data": tables[0]} if tables else {})


def _worst(findings: Sequence[Finding]) -> Finding:
    """One finding that names every violation, with the sample of the gravest."""
    violated = [
        each for verdict in ("fail", "warn") for each in findings if each.verdict == verdict
    ]
    told = violated or findings
    return Finding(
        told[0].verdict,
        " ".join(each.message for each in told),
        sum(each.failing_rows for each in told),
        next((each.sample for each in told if each.sample), None),
    )
