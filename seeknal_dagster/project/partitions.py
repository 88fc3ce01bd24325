"""Dividing a node's table into windows of time."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BeforeValidator, NaiveDatetime, model_validator

from seeknal_dagster.models import Lowered, StrictModel

MOST_PARTITIONS = 100_000

_LENGTHS = {"hour": timedelta(hours=1), "day": timedelta(days=1), "week": timedelta(weeks=1)}


def _moment(value: Any) -> Any:
    return datetime.fromisoformat(str(value)) if isinstance(value, str | date) else value


Moment = Annotated[NaiveDatetime, BeforeValidator(_moment)]


class Window(NamedTuple):
    start: datetime
    end: datetime
    """Exclusive."""

    def overlaps(self, other: Window) -> bool:
        return self.start < other.end and other.start < self.end


class Partitions(StrictModel):
    by: Annotated[Literal["hour", "day", "week", "month"], Lowered]
    start: Moment
    """The first partition is the one that holds this. Weeks begin on its weekday."""
    end: Moment | None = None
    """Exclusive. Without it, a partition is added whenever one has ended."""
    column: str | None = None
    """Each partition keeps the rows whose value here is in its window."""

    @model_validator(mode="after")
    def _sensible(self) -> Self:
        if self.end and self.end <= self.start:
            raise ValueError("`end` must come after `start`.")
        span = (self.end or datetime.now()) - self.start
        if span / _LENGTHS.get(self.by, timedelta(days=28)) > MOST_PARTITIONS:
            raise ValueError(
                f"That is over {MOST_PARTITIONS:,} partitions. Choose a later `start`."
            )
        return self

    @property
    def first(self) -> Window:
        start = self.start.replace(minute=0, second=0, microsecond=0)
        start = start if self.by == "hour" else start.replace(hour=0)
        return self.window_at(start.replace(day=1) if self.by == "month" else start)

    @property
    def scheme(self) -> str:
        """Windows of one scheme never overlap in part."""
        return f"week{self.first.start.isoweekday()}" if self.by == "week" else self.by

    def window_at(self, start: datetime) -> Window:
        if self.by == "month":
            return Window(start, (start + timedelta(days=32)).replace(day=1))
        return Window(start, start + _LENGTHS[self.by])

    def windows(self, within: Window) -> Iterator[Window]:
        window = self.first
        while window.start < within.end and not (self.end and window.end > self.end):
            if window.overlaps(within):
                yield window
            window = self.window_at(window.end)

    def text(self, moment: datetime) -> str:
        return moment.isoformat(" ") if self.by == "hour" else moment.date().isoformat()

    def label(self, window: Window) -> str:
        """The name under which the warehouse keeps a partition."""
        return f"{self.scheme}:{self.text(window.start)}"

    def window_of(self, label: str) -> Window | None:
        """None for a partition that was stored under another definition."""
        scheme, _, start = label.partition(":")
        if scheme != self.scheme:
            return None
        window = self.window_at(datetime.fromisoformat(start))
        is_inside = window.start >= self.first.start and not (self.end and window.end > self.end)
        return window if is_inside else None
