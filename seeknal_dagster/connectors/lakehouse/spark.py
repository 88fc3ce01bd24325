"""A table that Spark reads and writes itself. What it cannot do exactly raises `NotOnSpark`."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING

from seeknal_dagster.connectors.lakehouse.changes import Change
from seeknal_dagster.engines.datatypes import backticked, parse_type
from seeknal_dagster.engines.spark.session import SparkSqlSession, spark_errors
from seeknal_dagster.errors import NotOnSpark

if TYPE_CHECKING:
    from pyspark.sql import DataFrame


@dataclass(frozen=True)
class TableOnSpark(ABC):
    session: SparkSqlSession
    name: str
    """For SQL."""

    def at(self, version: int | None) -> str:
        return f"SELECT * FROM {self.name}" + f" VERSION AS OF {version}" * (version is not None)

    def write(self, change: Change) -> None:
        from seeknal_dagster.dialects.translate import translate_query

        self._check(change)
        rows = change.first_rows if change.is_first else change.rows
        rows = translate_query(rows, dialect="duckdb", session=self.session)
        replaced = None
        if not change.is_first:
            if change.is_merge:
                return self.execute(self._merge(rows, change), change.token)
            if change.mode == "overwrite":
                replaced = "true"
            elif change.mode == "insert_overwrite":
                replaced = change.partitions(backticked, self._literal)
                if replaced is None:
                    return None
        with spark_errors(None):
            return self._insert(self.session.frame(rows), change, replaced)

    def execute(self, statement: str, token: str) -> None:
        settings, conf = self._commit_settings(token), self.session.spark.conf
        for key, value in settings.items():
            conf.set(key, value)
        try:
            self.session.execute(statement)
        finally:
            for key in settings:
                conf.unset(key)

    @abstractmethod
    def _check(self, change: Change) -> None:
        """Refuse what only the format's library can do."""

    @abstractmethod
    def _insert(self, rows: DataFrame, change: Change, replaced: str | None) -> None:
        """`replaced` holds for the rows that give way."""

    @abstractmethod
    def _commit_settings(self, token: str) -> dict[str, str]:
        """What puts the token in the commit of an SQL statement."""

    def _literal(self, text: str, type: str) -> str:
        """Typed, since Spark would compare a decimal with a text as doubles."""
        return f"CAST({self.session.string(text)} AS {parse_type(type, 'duckdb').spark})"

    def _merge(self, rows: str, change: Change) -> str:
        clauses = [
            f"MERGE {'WITH SCHEMA EVOLUTION ' * bool(change.added)}INTO {self.name} AS target",
            f"USING ({rows}) AS source ON {change.matches(backticked)}",
        ]
        if change.updated:
            values = ", ".join(f"{n} = source.{n}" for n in map(backticked, change.updated))
            clauses.append(f"WHEN MATCHED AND {self._needs_update(change)}")
            clauses.append(f"THEN UPDATE SET {values}")
        if change.inserts:
            names = [backticked(name) for name, _ in change.columns]
            values = ", ".join(f"source.{name}" for name in names)
            clauses.append(f"WHEN NOT MATCHED THEN INSERT ({', '.join(names)}) VALUES ({values})")
        if change.deletes:
            clauses.append("WHEN NOT MATCHED BY SOURCE THEN DELETE")
        return "\n".join(clauses)

    def _needs_update(self, change: Change) -> str:
        if change.compares_maps and set(change.compared) != set(change.updated):
            raise NotOnSpark("Spark cannot compare the maps in `compare_columns`.")
        if change.condition and change.added:
            raise NotOnSpark("A merge's condition on Spark cannot see a new column.")
        condition = change.condition_for(self.session)
        if change.condition and change.dialect != "spark":
            names = [backticked(name) for name, _ in change.columns]
            source, target = (
                f"array(struct({', '.join(f'{row}.{name}' for name in names)}))"
                for row in ("source", "target")
            )
            condition = f"zip_with({source}, {target}, (source, target) -> {condition})[0]"
        # Setting a row to the values that it has changes nothing.
        return f"{'true' if change.compares_maps else change.differs(backticked)} AND {condition}"


def require_extension(session: SparkSqlSession, format: str) -> None:
    if format not in str(session.spark.conf.get("spark.sql.extensions", "")):
        raise NotOnSpark(f"`spark.sql.extensions` lacks {format}'s.")
