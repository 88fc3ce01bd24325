"""What varies from one run to the next."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

from seeknal_dagster.errors import UsageError


def _local_now() -> datetime:
    return datetime.now().astimezone()


@dataclass(frozen=True)
class RunParameters:
    values: Mapping[str, Any] = field(default_factory=dict)
    run_id: str = field(default_factory=lambda: str(uuid.uuid4()))
    now: datetime = field(default_factory=_local_now)
    """When the run began, in the local time zone. Every node of a run sees the same instant."""
    scheduled_at: datetime | None = None
    """Set by a schedule, whose loads become true then and not at midnight of their day."""

    def __post_init__(self) -> None:
        if "today" in self.values:
            parse_date(self.values["today"], "The parameter `today`")

    @property
    def given_day(self) -> date | None:
        """The day that the run was told to stand for."""
        return parse_date(self.values["today"], "today") if "today" in self.values else None

    @property
    def day(self) -> date:
        return self.given_day or self.now.date()


def parameter_values(
    params: Mapping[str, Any],
    *,
    day: str | None = None,
    start_date: str | None = None,
    end_date: str | None = None,
) -> dict[str, Any]:
    """The parameters that a run's options stand for."""
    values = dict(params)
    if day:
        values |= dict.fromkeys(("today", "date", "run_date"), str(parse_date(day, "The date")))
    for name, value in (("start_date", start_date), ("end_date", end_date)):
        if value:
            parse_date(value, f"`{name}`")
            values[name] = value
    return values


def parse_date(value: object, what: str) -> date:
    return parse_moment(value, what).date()


def parse_moment(value: object, what: str) -> datetime:
    try:
        return datetime.fromisoformat(str(value)).replace(tzinfo=None)
    except ValueError:
        raise UsageError(f"{what} must be written as YYYY-MM-DD, not '{value}'.") from None
