"""A source's rows, and the part of the node's work that fetching them has already done."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from seeknal_dagster.components.steps import Step
from seeknal_dagster.connectors.connector import Access
from seeknal_dagster.warehouse.records import Table


@dataclass(frozen=True)
class Reading:
    query: str
    table: Table | None = None
    """The same rows, if they are in the warehouse already."""
    done: tuple[Step, ...] = ()
    """What to apply in place of as many of the node's first steps."""
    sql: str | None = None
    """What to show for the build, in place of the engine's SQL."""
    metrics: dict[str, int | float | str] = field(default_factory=dict)
    artifacts: dict[str, str] = field(default_factory=dict)
    memory: dict[str, Any] = field(default_factory=dict)


Fetch = Callable[[Access], Reading]
"""Its query is for DuckDB. It may be called on an executor, so it holds no `BuildContext`."""
