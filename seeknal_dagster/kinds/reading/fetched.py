"""A source's rows, when fetching them has already done a part of the node's work."""

from dataclasses import dataclass, field
from typing import Any

from seeknal_dagster.components.steps import Step


@dataclass(frozen=True)
class Reading:
    query: str
    """For the DuckDB session."""
    steps: tuple[Step, ...] | None = None
    """What to apply in place of the node's own steps."""
    remote_sql: str | None = None
    metrics: dict[str, int | float | str] = field(default_factory=dict)
    artifacts: dict[str, str] = field(default_factory=dict)
    memory: dict[str, Any] = field(default_factory=dict)
