"""Small values that describe data: columns, sample rows and the verdicts of checks."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Verdict = Literal["pass", "warn", "fail"]


class Column(NamedTuple):
    name: str
    type: str
    """As the engine that holds the column spells it."""


@dataclass(frozen=True)
class Sample:
    """A few rows as text, for people to read."""

    columns: tuple[str, ...]
    rows: tuple[tuple[str | None, ...], ...]


@dataclass(frozen=True)
class CheckResult:
    name: str
    verdict: Verdict
    message: str
    failing_rows: int = 0
    sample: Sample | None = None
