"""What became of one node in a run."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from seeknal_dagster.errors import BuildError
from seeknal_dagster.planning.reasons import by_partition
from seeknal_dagster.planning.tasks import Task
from seeknal_dagster.results import CheckResult, Verdict
from seeknal_dagster.warehouse.database import WarehouseError
from seeknal_dagster.warehouse.records import Build, Table

FAILURES = (BuildError, WarehouseError, OSError)
"""What fails one node. Anything else ends the run."""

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
    partitions: Mapping[str, Outcome] = field(default_factory=dict)
    """By the start of each. `build` is then all the partitions that are stored."""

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


def unchanged(build: Build) -> Outcome:
    return Outcome(build.node_id, "unchanged", build, checks=build.checks)


def merged(task: Task, parts: Mapping[Task, Outcome], whole: Build | None) -> Outcome:
    """The outcome of a partitioned node: the worst of its partitions'."""
    worst_first: tuple[Status, ...] = ("failed", "blocked", "built", "unchanged")
    partitions = {part.slot.start: outcome for part, outcome in parts.items()}
    if not partitions:
        return Outcome(task.node.id, "unchanged", whole)
    start, worst = min(partitions.items(), key=lambda item: worst_first.index(item[1].status))
    checks = [check for outcome in partitions.values() for check in outcome.checks]
    checks.sort(key=lambda check: ("pass", "warn", "fail").index(check.verdict))
    return replace(
        worst,
        build=whole if worst.succeeded else None,
        reasons=tuple(by_partition({part: outcome.reasons for part, outcome in parts.items()})),
        checks=tuple({check.name: check for check in checks}.values()),
        error=worst.error and f"Partition {start}: {worst.error}",
        partitions=partitions,
    )
