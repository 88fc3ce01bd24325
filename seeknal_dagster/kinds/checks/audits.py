"""Audits: checks of a node's own rows, made before they are published."""

import re
import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import AliasChoices, Field, model_validator

from seeknal_dagster.components.check_names import numbered
from seeknal_dagster.errors import BuildError, NotOnSpark
from seeknal_dagster.kinds.checks import row_checks
from seeknal_dagster.kinds.checks.row_checks import Finding
from seeknal_dagster.kinds.sql.relation import Relation
from seeknal_dagster.kinds.sql.scripts import is_script, run_script
from seeknal_dagster.models import Lowered, Many, Section, Sql
from seeknal_dagster.results import CheckResult
from seeknal_dagster.sqltext import code_tokens
from seeknal_dagster.warehouse.records import Table

if TYPE_CHECKING:
    from seeknal_dagster.kinds.context import BuildContext

_NEEDS = {
    "not_null": ("columns",),
    "unique": ("columns",),
    "accepted_values": ("columns", "values"),
    "custom_sql": ("sql",),
}
# As long as `__THIS__`, so that the engine's excerpt of the SQL still lines up.
_OWN_ROWS = "__rows__"


class Audit(Section):
    type: Annotated[
        Literal["not_null", "unique", "accepted_values", "row_count", "custom_sql"], Lowered
    ]
    name: str | None = None
    """The check's name. By default it is made from the type and the columns."""
    severity: Annotated[Literal["error", "warn", "warning"], Lowered] = "error"
    """A failed `error` audit keeps the new rows from being published."""
    columns: Many[str] = Field((), validation_alias=AliasChoices("columns", "column"))
    values: Many[Any] = ()
    """The accepted values of the first column. NULL is always accepted."""
    min: int | None = None
    """The fewest rows."""
    max: int | None = None
    sql: Sql | None = None
    """A query for the rows that are wrong, in which `__THIS__` is the node's new rows."""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        for key in _NEEDS.get(self.type, ()):
            if not getattr(self, key):
                raise ValueError(f"An audit of type {self.type} needs `{key}`.")
        if self.type == "row_count" and self.min is None and self.max is None:
            raise ValueError("An audit of type row_count needs `min`, `max`, or both.")
        return self

    @property
    def check_name(self) -> str:
        default = ["audit", self.type, *self.columns]  # A quality step has the same types.
        words = unicodedata.normalize("NFKD", self.name or "_".join(default))
        return re.sub(r"\W+", "_", words.encode("ascii", "ignore").decode()).strip("_") or "audit"

    def evaluate(self, rows: Relation, count: int) -> Finding:
        match self.type:
            case "not_null":
                return row_checks.no_nulls(rows, self.columns)
            case "unique":
                return row_checks.no_repeats(rows, self.columns)
            case "accepted_values":
                return row_checks.among(rows, self.columns[0], self.values)
            case "custom_sql":
                offenders = Relation(rows.context, _offenders(rows, self.sql or ""), rows.label)
                return row_checks.none_of(offenders, "that the audit's SQL selects")
        has = f"{rows.label} has {row_checks.counted(count)}"
        if self.min is not None and count < self.min:
            return Finding("fail", f"{has}, and needs at least {self.min:,}.")
        if self.max is not None and count > self.max:
            return Finding("fail", f"{has}, and may have at most {self.max:,}.")
        return Finding("pass", f"{has}.")


def audit_names(audits: Sequence[Audit]) -> list[str]:
    return list(numbered(audit.check_name for audit in audits))


def run_audits(audits: Sequence[Audit], context: BuildContext, table: Table) -> list[CheckResult]:
    if not audits:
        return []
    context.session.create_view(_OWN_ROWS, context.scan(table))
    rows = Relation(context, f"SELECT * FROM {_OWN_ROWS}", context.node.id)
    results, own_sql = [], context.sql
    for name, audit in zip(audit_names(audits), audits, strict=True):
        context.sql = None
        try:
            finding = audit.evaluate(rows, table.rows)
        except BuildError as error:
            failure = NotOnSpark if isinstance(error, NotOnSpark) else BuildError
            raise failure(f"The check {name} cannot run. {error}", sql=error.sql) from error
        results.append(finding.as_result(name, only_warns=audit.severity != "error"))
    context.sql = own_sql
    return results


def _offenders(rows: Relation, sql: str) -> str:
    context = rows.context
    if is_script(sql, context.dialect):
        raise BuildError("Its `sql` must be one query. Use WITH in place of several statements.")
    tokens = code_tokens(sql, context.dialect)
    for token in reversed(tokens):
        if token.name == "__this__":
            sql = sql[: token.start] + _OWN_ROWS + sql[token.end :]
    if {context.node.kind, context.node.name.lower()} <= {token.name for token in tokens}:
        context.session.create_node_view(context.node.id, rows.query)
    return run_script(context, sql)
