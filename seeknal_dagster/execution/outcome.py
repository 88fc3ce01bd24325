"""What became of one node in a run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from seeknal_dagster.results import CheckResult, Verdict
from seeknal_dagster.warehouse.records import Build, Table

Status = Literal["built", "unchanged", "failed", "blocked"]


@dataclass(frozen=True)
class Outcome:
    """Its texts hold no secret."""

    node_id: str
    status: Status
    build: Build | None = None
    reasons: tuple[str, ...] = ()
    seconds: float = 0.0
    checks: tuple[CheckResult, ...] = ()
    delivered: tuple[str, ...] = ()
    error: str | None = None
    sql: str | None = None
    is_final: bool = False
    """Whether trying again cannot help, as after a failed check."""
    input_tables: Mapping[str, Table] = field(default_factory=dict)

    @property
    def succeeded(self) -> bool:
        return self.status in ("built", "unchanged")

    @property
    def rows(self) -> int | None:
        return self.build.table.rows if self.build and self.build.table else None

    @property
    def verdict(self) -> Verdict | None:
        """The worst verdict of its checks."""
        verdicts: tuple[Verdict, ...] = ("fail", "warn", "pass")
        return next((v for v in verdicts if any(c.verdict == v for c in self.checks)), None)
