"""Aggregating, for each period, the rows of another stretch of time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from seeknal_dagster.components.metrics.definitions import Grain, MetricDefinition

# Rows are first reduced to one for each group and day, since each may count in many periods.
_IN_TWO_STAGES = {
    "sum": ("sum(__value) AS part", "sum(part)"),
    "count": ("count(__value) AS part", "CAST(sum(part) AS BIGINT)"),
    "min": ("min(__value) AS part", "min(part)"),
    "max": ("max(__value) AS part", "max(part)"),
    "avg": ("sum(__value) AS part, count(__value) AS n", "sum(part) / NULLIF(sum(n), 0)"),
    "count_distinct": ("__value AS part", "count(DISTINCT part)"),
}


@dataclass(frozen=True)
class Lookback:
    offsets: tuple[str, ...] = ()
    cumulative: MetricDefinition | None = None

    def shifted(self, offset: str | None) -> Lookback:
        return replace(self, offsets=(*self.offsets, offset)) if offset else self

    @property
    def needs_time(self) -> bool:
        """With no time dimension, a plain running total is the total."""
        metric = self.cumulative
        return bool(self.offsets or (metric and (metric.grain_to_date or metric.window)))

    def condition(self, time: str, period: str, grain: Grain) -> str:
        """Whether a row at `time` counts in the period that starts at `period`."""
        shift = "".join(f" - INTERVAL '{offset}'" for offset in self.offsets)
        start, length = f"({period}{shift})", f"INTERVAL '1 {grain}'"
        # Months differ in length, so their ends are shifted; shorter periods keep their length.
        is_in_months = grain in ("month", "quarter", "year")
        end = f"({period} + {length}{shift})" if is_in_months else f"({start} + {length})"
        starts = [start]
        if metric := self.cumulative:
            starts = [f"{end} - INTERVAL '{metric.window}'"] if metric.window else []
            if metric.grain_to_date:
                starts.append(f"date_trunc('{metric.grain_to_date}', {end} - INTERVAL '1 second')")
        return " AND ".join([f"{time} < {end}", *(f"{time} >= {each}" for each in starts)])

    def step(self, grain: Grain) -> str:
        """A unit of time so short that no stretch begins or ends within one."""
        metric = self.cumulative
        spans = [grain, *self.offsets, *((metric.window, metric.grain_to_date) if metric else ())]
        units = {span.split()[-1] for span in spans if span}
        return next((unit for unit in ("second", "minute", "hour") if unit in units), "day")


def over_periods(
    function: str,
    rows: str,
    periods: str,
    keys: Sequence[str],
    shared_keys: Sequence[str],
    time_key: str,
    grain: Grain,
    back: Lookback,
) -> str:
    """`periods` has the `keys`. `rows` has the `shared_keys`, `__time` and `__value`."""
    first_stage, second_stage = _IN_TWO_STAGES[function]
    time = f"date_trunc('{back.step(grain)}', CAST(__time AS TIMESTAMP)) AS moment"
    parts = f"SELECT {', '.join([*shared_keys, time, first_stage])} FROM (\n{rows}\n) GROUP BY ALL"
    matches = [f"periods.{key} IS NOT DISTINCT FROM parts.{key}" for key in shared_keys]
    matches.append(back.condition("moment", f"CAST(periods.{time_key} AS TIMESTAMP)", grain))
    by = ", ".join(f"periods.{key}" for key in keys)
    return f"""SELECT {by}, {second_stage} AS __value
FROM (SELECT DISTINCT {", ".join(keys)} FROM (\n{periods}\n)) AS periods
JOIN ({parts}) AS parts ON {" AND ".join(matches)}
GROUP BY {by}"""
