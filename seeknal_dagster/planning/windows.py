"""Which partitions a run covers."""

from collections.abc import Mapping
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from seeknal_dagster.errors import UsageError
from seeknal_dagster.project.parameters import RunParameters, parse_moment
from seeknal_dagster.project.partitions import Partitions, Window
from seeknal_dagster.project.project import Project


def windows_of_run(
    partitions: Mapping[str, Partitions], project: Project, run: RunParameters
) -> dict[str, list[Window]]:
    """Those between the run's dates, or with no end date all that have ended by the run's time."""
    zone = ZoneInfo(project.settings.timezone)
    now = run.now.astimezone(zone).replace(tzinfo=None)
    start, end = (
        parse_moment(run.values[name], f"`{name}`") if name in run.values else None
        for name in ("start_date", "end_date")
    )
    if start and end and end < start:
        raise UsageError("The end date is before the start date.")
    if end and end == start:  # The end is exclusive, but nobody asks for no partition at all.
        end += timedelta(days=1) if end.time() == time() else timedelta(seconds=1)
    if run.scheduled_at:
        ended_by = run.scheduled_at.astimezone(zone).replace(tzinfo=None)
    else:
        ended_by = datetime.combine(run.given_day, time()) if run.given_day else now
    asked = Window(start or datetime.min, min(end or ended_by, now))

    windows: dict[str, list[Window]] = {}
    for id in reversed(project.graph.order):
        if id in partitions:
            own = [w for w in partitions[id].windows(asked) if end or w.end <= ended_by]
            # A month needs all of its days, also when only one of them was asked for.
            for child in project.graph.children[id]:
                if read := windows.get(child):
                    own += partitions[id].windows(Window(read[0].start, min(read[-1].end, now)))
            windows[id] = sorted(set(own))
    return windows
