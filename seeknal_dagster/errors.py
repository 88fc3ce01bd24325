"""The errors that a user can act on. Anything else that escapes is a bug of ours."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches

_MISSING_TABLE = re.compile(
    r'Table with name "?([^"\s]+)"? does not exist|TABLE_OR_VIEW_NOT_FOUND[^`]*(\S*)'
)


class SeeknalError(Exception):
    """A problem whose message names the cause and the remedy."""


@dataclass(frozen=True)
class Fault:
    """One thing that is wrong with a project, and where it is."""

    message: str
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        return f"{place}: {self.message}" if place else self.message


class ProjectError(SeeknalError, ValueError):
    """The project is invalid, so nothing ran."""

    def __init__(self, faults: Iterable[Fault]) -> None:
        self.faults = tuple(
            sorted(dict.fromkeys(faults), key=lambda fault: (fault.file or "", fault.line or 0))
        )
        super().__init__(self.faults)

    def __str__(self) -> str:
        count = "1 fault" if len(self.faults) == 1 else f"{len(self.faults)} faults"
        return "\n".join([f"The project has {count}:", *(f"  {fault}" for fault in self.faults)])


class UsageError(SeeknalError):
    """The call is invalid, so nothing ran."""


class BuildError(SeeknalError):
    """A node could not be built."""

    def __init__(self, message: str, *, sql: str | None = None) -> None:
        super().__init__(message)
        self.sql = sql


class NotOnSpark(BuildError):
    """Spark cannot give the result that DuckDB would, so the node may run on DuckDB instead."""


def did_you_mean(name: str, known: Iterable[str], *, cutoff: float = 0.6) -> str:
    """A sentence to append to a message, or nothing when no known name is close.

    >>> did_you_mean("amont", ["amount", "id"])
    ' Did you mean: amount?'
    """
    close = get_close_matches(name, list(known), n=3, cutoff=cutoff)
    return f" Did you mean: {', '.join(close)}?" if close else ""


def missing_table(message: str) -> str | None:
    """The table that an engine's error says does not exist."""
    found = _MISSING_TABLE.search(message)
    return found[1] or found[2] if found else None
