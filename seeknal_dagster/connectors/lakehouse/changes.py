"""One write, with its options settled and its rows checked, for any engine to carry out."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Self

from seeknal_dagster.engines.session import Session
from seeknal_dagster.errors import BuildError
from seeknal_dagster.results import Column

Mode = Literal["append", "overwrite", "upsert", "merge", "insert_overwrite"]
Quote = Callable[[str], str]


@dataclass(frozen=True)
class Change:
    """In its SQL, `source` is a row of the batch and `target` is one of the table."""

    mode: Mode
    rows: str
    """A DuckDB query with all of the table's columns."""
    token: str
    columns: tuple[Column, ...]
    added: tuple[Column, ...]
    """Those that an existing table does not have yet."""
    keys: tuple[str, ...]
    partition_by: tuple[str, ...]
    updated: tuple[str, ...]
    """The columns that a merge sets. Those that the batch lacks keep their values."""
    compared: tuple[str, ...]
    condition: str | None
    inserts: bool
    deletes: bool

    @property
    def is_merge(self) -> bool:
        return self.mode in ("upsert", "merge")

    def checked(self, session: Session) -> Self:
        keys = ", ".join(map(session.identifier, self.keys))
        repeats = f"SELECT 1 FROM ({self.rows}) AS batch GROUP BY {keys} HAVING count(*) > 1"
        if keys and (count := session.count(repeats)):
            raise BuildError(
                f"The batch repeats {count} of its keys ({', '.join(self.keys)}). "
                "Keep one row for each, as the `deduplicate` step does."
            )
        return self

    @property
    def first_rows(self) -> str:
        """What a new table starts with."""
        return self.rows if self.inserts else f"{self.rows} LIMIT 0"

    def matches(self, quote: Quote) -> str:
        names = map(quote, self.keys if self.is_merge else self.partition_by)
        return " AND ".join(f"(target.{n} IS NOT DISTINCT FROM source.{n})" for n in names)

    def needs_update(self, quote: Quote, *, compares_maps: bool = False) -> str:
        types, added = dict(self.columns), dict(self.added)
        tests = [
            f"(source.{quote(name)} IS NOT NULL)"
            if name in added
            else f"(target.{quote(name)} IS DISTINCT FROM source.{quote(name)})"
            if compares_maps or "MAP(" not in types[name]
            else "true"
            for name in self.compared
        ]
        differs = " OR ".join(tests) or "false"
        return f"({differs}) AND ({self.condition}\n)" if self.condition else differs

    def partitions(self, session: Session, quote: Quote, string: Quote) -> str:
        """A condition that holds in the partitions that the batch has rows for."""
        texts = ", ".join(f"CAST({session.identifier(n)} AS VARCHAR)" for n in self.partition_by)
        tests = [
            " AND ".join(
                f"{quote(name)} IS NULL" if value is None else f"{quote(name)} = {string(value)}"
                for name, value in zip(self.partition_by, values, strict=True)
            )
            for values in session.rows(f"SELECT DISTINCT {texts} FROM ({self.rows}) AS batch")
        ]
        return _any_of(tests) if tests else "false"


def _any_of(tests: list[str]) -> str:
    """Balanced, since a chain of a thousand ORs overflows a planner's stack."""
    half = len(tests) // 2
    return f"({_any_of(tests[:half])} OR {_any_of(tests[half:])})" if half else f"({tests[0]})"
