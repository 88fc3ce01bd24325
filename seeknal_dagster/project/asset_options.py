"""A node's `dagster:` block, which shapes its asset and changes no data."""

from typing import Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from seeknal_dagster.models import Many, StrictModel
from seeknal_dagster.project.timing import Cron, TimeZone


class OnCron(StrictModel):
    cron: Cron
    timezone: TimeZone = "UTC"


class Freshness(StrictModel):
    fail_after_hours: PositiveFloat
    """How long after its last materialization the asset counts as too old."""
    warn_after_hours: PositiveFloat | None = None

    @model_validator(mode="after")
    def _warns_first(self) -> Self:
        if self.warn_after_hours and self.warn_after_hours >= self.fail_after_hours:
            raise ValueError("`warn_after_hours` must be less than `fail_after_hours`.")
        return self


class AssetOptions(StrictModel):
    group: str | None = Field(default=None, pattern=r"^[A-Za-z0-9_]+(/[A-Za-z0-9_]+)*$")
    deps: Many[str] = ()
    """Keys of other Dagster assets to build first, as in `ingest/orders`."""
    automation: Literal["eager", "on_missing"] | OnCron | None = None
    freshness: Freshness | None = None
