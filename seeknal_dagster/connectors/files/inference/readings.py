"""A reading is one way to take a column of text: as whole numbers, as day-first dates, ..."""

import re
from dataclasses import dataclass

from seeknal_dagster.sqltext import quote_string

CELL = "{cell}"


@dataclass(frozen=True)
class Reading:
    """Applies to a column only if every one of its values fits."""

    pattern: str
    """What a value looks like, in the syntax that Python and DuckDB share."""
    value: str = CELL
    """SQL for the typed value."""
    check: str = ""
    """SQL for what the pattern cannot say, such as that February has no 30th."""
    longest: int | None = None
    doubt: str = ""
    """Set if the column is ambiguous when read this way: the cause and the remedy."""
    decimal_mark: str | None = None
    """The decimal mark that such a column proves its file to use."""

    def may_fit(self, text: str) -> bool:
        if self.longest is not None and len(text) > self.longest:
            return False
        return re.fullmatch(self.pattern, text, re.ASCII) is not None

    def fits(self, cell: str) -> str:
        """The whole test, as an SQL condition."""
        conditions = [f"regexp_full_match({cell}, {quote_string(self.pattern)})"]
        if self.longest is not None:
            conditions.append(f"strlen({cell}) <= {self.longest}")
        if self.check:
            conditions.append(self.check.replace(CELL, cell))
        return " AND ".join(conditions)


def cast(sql_type: str, text: str = CELL) -> str:
    return f"TRY_CAST({text} AS {sql_type})"


def checked(pattern: str, value: str) -> Reading:
    """A reading that also needs its conversion to succeed."""
    return Reading(pattern, value, f"{value} IS NOT NULL")


TEXT = Reading("(?s:.*)")
NO_VALUES = Reading("")
BOOLEANS = (
    Reading("NO"),  # Norway, as likely as not.
    Reading("(?i:true|false|yes|no)", cast("BOOLEAN")),
)
