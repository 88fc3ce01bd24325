"""The rows between two steps: a query that has not run, and ways to build on it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from seeknal_dagster.components.steps.scope import Findings, StepContext, StepError
from seeknal_dagster.engines.session import Session
from seeknal_dagster.errors import did_you_mean
from seeknal_dagster.results import Column


@dataclass(frozen=True)
class Table:
    query: str
    context: StepContext
    findings: Findings

    @property
    def session(self) -> Session:
        return self.context.session

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        return self.session.columns(self.query)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def source(self) -> str:
        """The query as it stands after FROM."""
        return f"(\n{self.query}\n)"

    def column(self, name: str) -> Column:
        for column in self.columns:
            if column.name.lower() == name.lower():
                return column
        raise StepError(f"There is no column '{name}'.{did_you_mean(name, self.names)}")

    def expression(self, sql: str) -> str:
        return f"({sql}\n)"

    def then(self, query: str) -> "Table":
        return Table(query, self.context, self.findings)

    def keep(self, names: Iterable[str]) -> "Table":
        return self.project({name: self.session.identifier(name) for name in names})

    def project(self, columns: Mapping[str, str]) -> "Table":
        quote = self.session.identifier
        items = ", ".join(f"{sql} AS {quote(name)}" for name, sql in columns.items())
        return self.then(f"SELECT {items} FROM {self.source}")
