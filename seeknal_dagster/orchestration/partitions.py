"""A node's partitions, in Dagster's terms."""

from datetime import datetime
from functools import cache

import dagster as dg

from seeknal_dagster.project.partitions import Partitions


def partitions_definition(
    partitions: Partitions | None, timezone: str
) -> dg.TimeWindowPartitionsDefinition | None:
    if partitions is None:
        return None
    return _definition(partitions.by, partitions.first.start, partitions.end, timezone)


def partition_key(partitions: Partitions, start: str) -> str:
    return datetime.fromisoformat(start).strftime(_key_format(partitions.by))


@cache
def _definition(
    by: str, start: datetime, end: datetime | None, timezone: str
) -> dg.TimeWindowPartitionsDefinition:
    crons = {
        "hour": "0 * * * *",
        "day": "0 0 * * *",
        "week": f"0 0 * * {start.isoweekday() % 7}",
        "month": "0 0 1 * *",
    }
    form = _key_format(by)
    return dg.TimeWindowPartitionsDefinition(
        start=start.strftime(form),
        end=end and end.strftime(form),
        fmt=form,
        timezone=timezone,
        cron_schedule=crons[by],
    )


def _key_format(by: str) -> str:
    return "%Y-%m-%d-%H:%M" if by == "hour" else "%Y-%m-%d"
