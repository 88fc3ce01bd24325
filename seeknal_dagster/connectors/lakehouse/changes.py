"""One write, with its options settled and its rows checked, for any engine to carry out."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Self

from seeknal_dagster.connectors.lakehouse.fitting import Batch
from seeknal_dagster.engines.datatypes import parse_type
from seeknal_dagster.engines.session import Dialect, Session
from seeknal_dagster.errors import BuildError
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import quote_identifier

Mode = Literal["append", "overwrite", "upsert", "merge", "insert_overwrite"]
Quote = Callable[[str], str]


@dataclass(frozen=True)
class Change:
    """In its SQL, `source` is a row of the batch and `target` is one of the table."""

    mode: Mode
    batch: Batch
    """With all of the table's columns."""
    token: str
    is_first: bool
    """Whether it makes the table."""
    added: tuple[Column, ...]
    """Those that an existing table does not have yet."""
    keys: tuple[str, ...]
    partition_by: tuple[str, ...]
    updated: tuple[str, ...]
    """The columns that a merge sets. Those that the batch lacks keep their values."""
    compared: tuple[str, ...]
    condition: str | None
    dialect: Dialect
    """Of the condition."""
    inserts: bool
    deletes: bool

    @property
    def is_merge(self) -> bool:
        return self.mode in ("upsert", "merge")

    @property
    def rows(self) -> str:
        return self.batch.query

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.batch.columns

    @property
    def does_nothing(self) -> bool:
        """As a merge of keys alone does, if it skips the new ones."""
        return not (self.is_first or self.updated or self.inserts or self.deletes)

    def checked(self) -> Self:
        keys = ", ".join(map(quote_identifier, self.keys))
        repeats = f"SELECT 1 FROM ({self.rows}) AS batch GROUP BY {keys} HAVING count(*) > 1"
        if keys and (count := self.batch.session.count(repeats)):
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

    @property
    def compares_maps(self) -> bool:
        """Only DuckDB can."""
        return any("MAP(" in type for name, type in self.columns if name in self.compared)

    def differs(self, quote: Quote) -> str:
        added = dict(self.added)
        tests = [
            f"source.{quote(name)} IS NOT NULL"
            if name in added
            else f"target.{quote(name)} IS DISTINCT FROM source.{quote(name)}"
            for name in self.compared
        ]
        return _any_of(tests)

    def condition_for(self, session: Session) -> str:
        """Once translated, it takes `source` and `target` for structs."""
        from seeknal_dagster.dialects.translate import translate_expression

        if not self.condition:
            return "true"
        fields = ", ".join(f"{quote_identifier(name)} {type}" for name, type in self.columns)
        row = f"STRUCT({fields})"
        if session.dialect == "spark":
            row = parse_type(row, "duckdb").spark
        rows = [Column("source", row), Column("target", row)]
        sql = translate_expression(
            self.condition, dialect=self.dialect, session=session, columns=rows
        )
        return f"({sql}\n)"

    def needs_update(self) -> str:
        """For DuckDB."""
        return f"{self.differs(quote_identifier)} AND {self.condition_for(self.batch.session)}"

    def as_target(self, stored: str) -> str:
        """What to write after FROM in DuckDB, for a query of the table's rows."""
        nulls = (f", CAST(NULL AS {type}) AS {quote_identifier(name)}" for name, type in self.added)
        return f"(SELECT *{''.join(nulls)} FROM ({stored})) AS target"

    def partitions(self, quote: Quote, literal: Callable[[str, str], str]) -> str | None:
        """A condition that holds in the batch's partitions. `literal` takes a text and a type."""
        names, types = self.partition_by, dict(self.columns)
        texts = ", ".join(f"CAST({quote_identifier(name)} AS VARCHAR)" for name in names)
        tests = [
            " AND ".join(
                f"{quote(name)} {'IS NULL' if text is None else f'= {literal(text, types[name])}'}"
                for name, text in zip(names, row, strict=True)
            )
            for row in self.batch.session.rows(f"SELECT DISTINCT {texts} FROM ({self.rows}) AS b")
        ]
        return _any_of(tests) if tests else None


def _any_of(tests: list[str]) -> str:
    """Balanced, since a chain of a thousand ORs overflows a planner's stack."""
    if half := len(tests) // 2:
        return f"({_any_of(tests[:half])} OR {_any_of(tests[half:])})"
    return f"({tests[0]})" if tests else "false"
