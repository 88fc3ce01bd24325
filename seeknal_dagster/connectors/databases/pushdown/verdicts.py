"""Whether a database can do a step, or a function in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

Status = Literal["available", "alternative syntax", "unavailable"]


@dataclass(frozen=True)
class Verdict:
    status: Status
    reason: str

    @classmethod
    def of(cls, name: str, respellings: Sequence[str]) -> Verdict:
        usual = (f"{name}(a)", f"(a {name} b)")
        if others := [form for form in dict.fromkeys(respellings) if form.lower() not in usual]:
            return cls("alternative syntax", f"written with {' and '.join(others)}")
        return cls("available", "the database gives the same result")

    def __str__(self) -> str:
        return f"{self.status}: {self.reason}"


def note(verdicts: dict[str, Verdict], name: str, verdict: Verdict) -> None:
    """Of several uses of one function, the one that fits worst is shown."""
    uses = (verdicts.get(name, verdict), verdict)
    verdicts[name] = max(uses, key=lambda use: get_args(Status).index(use.status))
