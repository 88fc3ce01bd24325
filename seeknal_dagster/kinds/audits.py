"""Audits: checks of a node's own rows, made before they are published."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import model_validator

from seeknal_dagster.errors import BuildError
from seeknal_dagster.models import Lowered, Many, OpenModel, Sql
from seeknal_dagster.results import CheckResult
from seeknal_dagster.warehouse.records import Table

if TYPE_CHECKING:
    from seeknal_dagster.kinds.context import BuildContext

_NEEDS = {
    "not_null": ("columns",),
    "unique": ("columns",),
    "accepted_values": ("columns", "values"),
    "custom_sql": ("sql",),
}


class Audit(OpenModel):
    type: Annotated[
        Literal["not_null", "unique", "accepted_values", "row_count", "custom_sql"], Lowered
    ]
    severity: Annotated[Literal["error", "warn"], Lowered] = "error"
    columns: Many[str] = ()
    values: Many[Any] = ()
    min: int | None = None
    max: int | None = None
    sql: Sql | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        for key in _NEEDS.get(self.type, ()):
            if not getattr(self, key):
                raise ValueError(f"An audit of type {self.type} needs `{key}`.")
        return self


def audit_names(audits: Sequence[Audit]) -> list[str]:
    return [f"{audit.type}_{at}" for at, audit in enumerate(audits)]


def run_audits(audits: Sequence[Audit], context: "BuildContext", table: Table) -> list[CheckResult]:
    if audits:
        raise BuildError("Audits are not supported.")
    return []
