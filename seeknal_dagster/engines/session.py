"""What the rest of the package needs from an engine."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Literal

from seeknal_dagster.results import Column, Sample

Dialect = Literal["duckdb", "spark"]

SAMPLE_ROWS = 5
SAMPLE_CELL_WIDTH = 200


class Session(ABC):
    """One node's private view of an engine. Every failure is a `BuildError` with its SQL."""

    dialect: ClassVar[Dialect]

    @abstractmethod
    def execute(self, sql: str) -> None:
        """Run a statement for its effect."""

    @abstractmethod
    def rows(self, query: str) -> list[tuple[Any, ...]]:
        """Fetch a small result, such as a count. Table data never goes through here."""

    @abstractmethod
    def columns(self, query: str) -> tuple[Column, ...]:
        """The columns that a query would give, without running it."""

    @abstractmethod
    def create_view(self, name: str, query: str) -> None:
        """Name a query for as long as the session lasts."""

    @abstractmethod
    def create_node_view(self, table_id: str, query: str) -> None:
        """Make a query reachable for SQL that names it `<kind>.<name>`."""

    @abstractmethod
    def create_table(self, name: str, query: str) -> None:
        """Run a query now, and keep its rows for as long as the session lasts."""

    @staticmethod
    @abstractmethod
    def identifier(name: str) -> str:
        """Quote a column or table name."""

    @staticmethod
    @abstractmethod
    def string(text: str) -> str:
        """Quote a text literal."""

    def count(self, query: str) -> int:
        return int(self.rows(f"SELECT count(*) FROM (\n{query}\n) AS counted")[0][0])

    def sample(
        self, query: str, limit: int = SAMPLE_ROWS, columns: tuple[Column, ...] = ()
    ) -> Sample:
        names = tuple(column.name for column in columns or self.columns(query))
        aliases = [f"c{position}" for position in range(len(names))]
        cells = ", ".join(
            f"left(CAST({alias} AS STRING), {SAMPLE_CELL_WIDTH})" for alias in aliases
        )
        sampled = f"(\n{query}\n) AS sampled({', '.join(aliases)})"
        return Sample(names, tuple(self.rows(f"SELECT {cells} FROM {sampled} LIMIT {limit}")))
