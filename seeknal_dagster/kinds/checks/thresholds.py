"""Thresholds on the metrics of a profile."""

import math
import operator
import re
from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import AfterValidator, model_validator

from seeknal_dagster.components.column_types import NUMERAL
from seeknal_dagster.components.statistics import WHOLE_TABLE
from seeknal_dagster.errors import BuildError, did_you_mean
from seeknal_dagster.kinds.checks.row_checks import Finding
from seeknal_dagster.kinds.sql.relation import Relation
from seeknal_dagster.models import Section
from seeknal_dagster.results import Sample, Verdict

_COMPARISONS = {
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
}
_THRESHOLD = re.compile(
    rf"\s*(?:([<>=]=?|!=)\s*({NUMERAL})|between\s+({NUMERAL})\s+and\s+({NUMERAL}))\s*",
    re.IGNORECASE,
)


def _parse(threshold: str) -> re.Match[str]:
    if parts := _THRESHOLD.fullmatch(threshold):
        return parts
    raise ValueError(f"Cannot read '{threshold}'. Write it like '> 5' or 'between 1 and 9'.")


def _describes(threshold: str, value: float) -> bool:
    sign, limit, lowest, highest = _parse(threshold).groups()
    if sign:
        return bool(_COMPARISONS[sign](value, float(limit)))
    return float(lowest) <= value <= float(highest)


Threshold = Annotated[str, AfterValidator(lambda text: _parse(text).string)]


class MetricCheck(Section):
    metric: str
    column: str = WHOLE_TABLE
    warn: Threshold | None = None
    """The values that are bad enough to warn about, such as `> 5` or `between 1 and 9`."""
    fail: Threshold | None = None
    """The values that fail the rule."""

    @model_validator(mode="after")
    def _has_threshold(self) -> Self:
        if not (self.warn or self.fail):
            raise ValueError(f"The check of {self.metric} needs `warn`, `fail`, or both.")
        return self

    def evaluate(self, values: dict[str, str | None]) -> Finding:
        """`values` are the profile's, by `<column>.<metric>` in lower case."""
        name = f"{self.column}.{self.metric}"
        if name.lower() not in values:
            return Finding("fail", f"The profile has no {name}.{did_you_mean(name, values)}", 1)
        text = values[name.lower()]
        verdict, why = self._judge(text)
        message = f"{name} is {'NULL' if text is None else text}{why}."
        if verdict == "pass":
            return Finding(verdict, message)
        sample = Sample(("column_name", "metric", "value"), ((self.column, self.metric, text),))
        return Finding(verdict, message, 1, sample)

    def _judge(self, text: str | None) -> tuple[Verdict, str]:
        if text is None:
            return "fail" if self.fail else "warn", ""
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if math.isnan(value):
            return "fail", ", which is not a number"
        if self.fail and _describes(self.fail, value):
            return "fail", f", which is {self.fail}"
        if self.warn and _describes(self.warn, value):
            return "warn", f", which is {self.warn}"
        return "pass", ""


def check_profile(profile: Relation, checks: Sequence[MetricCheck]) -> list[Finding]:
    if not all(map(profile.find, ("column_name", "metric", "value"))):
        raise BuildError(f"{profile.label} is not a profile. List one first under `inputs`.")
    rows = profile.context.session.rows(f"SELECT column_name, metric, value FROM {profile.source}")
    values = {f"{column}.{metric}".lower(): value for column, metric, value in rows}
    return [check.evaluate(values) for check in checks]
