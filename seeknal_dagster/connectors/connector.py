"""What a type of source or target is. Each is one class, with one line in `registry.py`.

Connectors are imported and asked on every plan, so they import engines and drivers only inside
the methods that read or write. Validators raise `ValueError`; the methods raise `BuildError`.
"""

from abc import abstractmethod
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from seeknal_dagster.engines.session import Dialect
from seeknal_dagster.models import OpenModel
from seeknal_dagster.project.project import Project

if TYPE_CHECKING:
    from seeknal_dagster.engines.duckdb import DuckDBSession
    from seeknal_dagster.engines.spark.session import SparkSqlSession


@dataclass(frozen=True)
class Signs:
    """What shows, cheaply, whether a source's data has changed."""

    files: tuple[Path, ...] = ()
    """Compared by content."""
    version: str | None = None
    """Such as a snapshot's id."""
    volatile: str | None = None
    """Why the source must be read on every run, if nothing cheaper can tell."""


@dataclass(frozen=True)
class Mark:
    """How far an incremental source has been read."""

    column: str
    type: str
    """As DuckDB spells it."""
    value: str
    """As DuckDB casts it to text."""


@dataclass(frozen=True)
class Access:
    """What a connector is given while it reads or writes."""

    session: DuckDBSession
    project: Project
    scratch: Path
    """A folder for temporary files."""
    resources: ExitStack
    """Closed, like `scratch`, when the node's build ends."""
    locks: Path | None = None
    """A folder that the nodes of a run share, in whichever process they work."""


@dataclass(frozen=True)
class Delivery:
    query: str
    """The rows, for the session. It may be run more than once."""
    token: str
    """Unique to this delivery, and the same on every retry of it.

    A write that is not idempotent stores the token in the same commit as its rows, and does
    nothing if it is already there.
    """
    dialect: Dialect = "duckdb"
    """What the node's SQL is written in."""
    spark: Callable[[], SparkSqlSession] | None = None
    """If the node's engine is Spark. Calling it starts Spark."""
    spark_query: Callable[[], str] | None = None
    """The same rows, for that session."""

    def send(self, access: Access, write: Callable[[Access], None], to: Path | None = None) -> None:
        """Call `write` on an executor if the node's engine is Spark. `to` is the file it writes."""
        if self.spark is None:
            return write(access)
        from seeknal_dagster.connectors.executor import write_on_executor

        return write_on_executor(self.spark(), access, write, to)


class SourceConnector(OpenModel):
    """A source's `params`, together with its type and `table`."""

    is_incremental: ClassVar[bool] = False
    """Whether `freshness.time_column` makes each build read only the new rows."""
    variable_prefixes: ClassVar[tuple[str, ...]] = ()
    """Of the environment values that `read` needs, besides those that a profile names."""

    type: str
    table: str | None = None
    table_param: Any = None
    """`params.table`, which the node's own `table` hides."""

    @abstractmethod
    def signs(self, project: Project) -> Signs:
        """Called on every plan, so it starts no engine."""

    @abstractmethod
    def read(self, access: Access, since: Mark | None = None) -> str:
        """A query for the session, which may be run more than once.

        With `since`, only the rows whose column is at or above the mark, or NULL, are needed.
        The caller drops any others, so a connector may give more.
        """

    def address(self, project: Project) -> str | None:
        """Where the data is, if the node's own keys do not settle that. It holds no password."""
        return None

    @property
    def label(self) -> str:
        """The technology to show on the asset."""
        return self.type

    @property
    def has_row_order(self) -> bool:
        """False when the same rows may come in another order, which is then no change."""
        return True


class TargetConnector(OpenModel):
    """An entry of `materializations`, or the `params` of a `database` exposure."""

    type: str
    table: str

    @abstractmethod
    def write(self, access: Access, delivery: Delivery) -> None:
        """Write all the rows or none, by column name, with every value exact."""

    def in_environment(self, environment: str) -> Self:
        """The same target for another environment than production, never the same table."""
        *outer, name = self.table.split(".")
        schema = outer.pop() if outer else "main"
        table = ".".join([*outer, f"{environment}_{schema}", name])
        return self.model_copy(update={"table": table})

    def address(self, project: Project) -> str | None:
        """Where the table is, if the entry's own keys do not settle that. It holds no password."""
        return None

    def is_intact(self, project: Project) -> bool:
        """False when it is cheap to see that an earlier delivery is gone."""
        return True
