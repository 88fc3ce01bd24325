"""Seeknal's `materializations`: copies of a table outside the warehouse."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from seeknal_dagster.errors import BuildError
from seeknal_dagster.kinds.spec import Target
from seeknal_dagster.models import OpenModel
from seeknal_dagster.project.settings import PRODUCTION
from seeknal_dagster.warehouse.records import Build

if TYPE_CHECKING:
    from seeknal_dagster.kinds.context import BuildContext


class Materialization(OpenModel):
    type: str = "iceberg"
    table: str | None = None
    """Without one, the entry is no target: a feature group keeps its own options here."""
    enabled: bool = True
    event_time_col: str | None = None
    """For a feature group: the column that says when each row became true."""
    ttl_days: int | None = None
    """For a feature group: how old a row may be and still answer a point-in-time read."""

    def target(self, environment: str) -> Target | None:
        if self.enabled and self.table and environment == PRODUCTION:
            return _UnsupportedTarget(self.type, self.table)
        return None


@dataclass(frozen=True)
class _UnsupportedTarget(Target):
    type: str
    table: str

    @property
    def name(self) -> str:
        return f"{self.type} table {self.table}"

    def deliver(self, context: "BuildContext", build: Build) -> None:
        raise BuildError(
            f"Materializations of type '{self.type}' are not supported. "
            "Set `enabled: false` on the entry to build without it."
        )
