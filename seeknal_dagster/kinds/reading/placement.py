"""Where each of a node's steps runs, and why."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from seeknal_dagster.components.steps import Step
from seeknal_dagster.connectors.databases.pushdown.verdicts import Verdict

ENGINE = "the engine"


@dataclass(frozen=True)
class Placement:
    step: str
    runs_in: str
    verdict: Verdict
    """Whether a database could run it."""
    functions: Mapping[str, Verdict] = field(default_factory=dict)


def in_engine(step: Step, reason: str) -> Placement:
    return Placement(step.step_name, ENGINE, Verdict("unavailable", reason))


def placement_metrics(placements: Sequence[Placement]) -> dict[str, int | float | str]:
    metrics: dict[str, int | float | str] = {}
    for number, placement in enumerate(placements, 1):
        label = f"step {number} ({placement.step})"
        metrics[label] = f"runs in {placement.runs_in}; {placement.verdict}"
        metrics |= {f"{label}: {name}": str(use) for name, use in placement.functions.items()}
    return metrics
