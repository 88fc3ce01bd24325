"""What a step is given besides its input, and where it leaves what it finds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from seeknal_dagster.engines.session import Dialect, Session
from seeknal_dagster.errors import BuildError
from seeknal_dagster.results import CheckResult

Metric = int | float | str


class StepError(BuildError):
    """A step cannot do what it was asked. The message holds no value that a mask would hide."""


@dataclass(frozen=True)
class StepContext:
    session: Session
    dialect: Dialect
    """What the user's expressions are written in."""
    inputs: Mapping[str, str]
    """Each input's node id and the SQL name of its view, in the node's order."""
    node_id: str
    run_id: str
    now: datetime
    user: str


@dataclass
class Findings:
    """Everything that a node's steps give besides rows."""

    private: bool = False
    """Whether a later step hides values, so that none may be shown."""
    side_tables: dict[str, str] = field(default_factory=dict)
    checks: list[CheckResult] = field(default_factory=list)
    metrics: dict[str, Metric] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    written: list[set[str]] = field(default_factory=list)
    """For each step so far, the columns that it may have computed, in lower case."""
    variables: dict[str, Mapping[Any, Any]] = field(default_factory=dict)
    """Broadcast variables, for later Python functions."""
