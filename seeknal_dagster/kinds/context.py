"""What a node is given while it is built."""

import logging
import tempfile
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from seeknal_dagster.connectors.connector import Access
from seeknal_dagster.engines.session import Dialect, Session
from seeknal_dagster.engines.spark.session import view_name
from seeknal_dagster.errors import BuildError
from seeknal_dagster.project.node import Node
from seeknal_dagster.project.parameters import RunParameters
from seeknal_dagster.project.partitions import Window
from seeknal_dagster.project.project import Project
from seeknal_dagster.warehouse.records import Build, Table
from seeknal_dagster.warehouse.tables import scan, write_table
from seeknal_dagster.warehouse.versions import Comparison, with_versions
from seeknal_dagster.warehouse.warehouse import Warehouse

if TYPE_CHECKING:
    from seeknal_dagster.engines.duckdb import DuckDBEngine, DuckDBSession
    from seeknal_dagster.engines.spark.engine import SparkEngine
    from seeknal_dagster.engines.spark.session import SparkSqlSession
    from seeknal_dagster.kinds.spec import NodeSpec
    from seeknal_dagster.warehouse.spark_tables import SparkTables


@dataclass(frozen=True)
class Load:
    """What identifies a load into a table that keeps history. The node's code is no part of it."""

    data: str | None
    """A digest of the inputs and the files read; None when only the rows themselves can tell."""
    parameters: dict[str, str]
    """Digests of the run parameters, variables and date that the node uses, by name."""


@dataclass
class BuildContext:
    node: Node
    project: Project
    run: RunParameters
    environment: str
    dialect: Dialect
    """What the node's SQL is written in."""
    inputs: Mapping[str, Build]
    """The build of each upstream node. A node sees nothing else."""
    window: Window | None
    """The time that the partition being built stands for."""
    log: logging.Logger
    warehouse: Warehouse
    engine: DuckDBEngine
    spark_engine: SparkEngine
    resources: ExitStack
    """Closed when the build ends."""
    specs: Mapping[str, NodeSpec] = field(default_factory=dict)
    """Every node's keys, of which a node may read those in its `definitions_used`."""
    previous: Build | None = None
    """The node's last successful build, unless there is none or it is being reset."""
    load: Load = field(default_factory=lambda: Load(None, {}))
    sql: str | None = None
    """The SQL to show for this build, or for its failure."""
    private_database: bool = False
    """Set before the first use of `session` by a node that runs a script."""
    delivery_token: str = ""
    """Names the delivery to an outside target that is under way, across retries."""
    redact: Callable[[str], str] = str
    """Hides the run's secrets in a text."""
    function_state: dict[str, Any] = field(default_factory=dict)
    """What a Python function left in `ctx.state`."""
    engine_name: Dialect = "duckdb"
    """The engine behind `session`, `view`, `scan` and `store`. Deliveries start on DuckDB."""
    has_fallen_back: bool = False
    """Whether it is on DuckDB because Spark refused the node."""
    stored: dict[str, Table] = field(default_factory=dict)
    """Queries whose rows are in the warehouse already, so that `store` need not copy them."""
    reads_in_order: bool = True
    """Whether the order of the inputs' rows can show in the result. Keeping it slows Spark."""
    new_files: list[str] = field(default_factory=list)
    _views: set[str] = field(default_factory=set)

    @property
    def session(self) -> Session:
        return self.spark if self.engine_name == "spark" else self.duckdb

    @cached_property
    def duckdb(self) -> DuckDBSession:
        return self.resources.enter_context(self.engine.session(private=self.private_database))

    @cached_property
    def spark(self) -> SparkSqlSession:
        """The first use in a run starts Spark."""
        return self.resources.enter_context(self.spark_engine.session(self.node.id))

    @cached_property
    def spark_tables(self) -> SparkTables:
        from seeknal_dagster.connectors.executor import on_executor
        from seeknal_dagster.warehouse.spark_tables import SparkTables

        def in_task(work: Callable[[Session], Table]) -> Table:
            return on_executor(self.spark, self.access, lambda access: work(access.session))

        footers = self.resources.enter_context(self.engine.session())
        return SparkTables(self.spark, footers, self.warehouse, in_task)

    @property
    def as_duckdb(self) -> Session:
        """For SQL that we write in DuckDB's dialect alone. It runs on the node's engine."""
        if self.engine_name == "duckdb":
            return self.duckdb
        from seeknal_dagster.dialects.to_spark.translating_session import TranslatingSession

        return TranslatingSession(self.spark)

    def from_duckdb(self, query: str) -> str:
        """A query for `as_duckdb`, as one for `session`."""
        if self.engine_name == "duckdb":
            return query
        from seeknal_dagster.dialects.translate import translate_query

        return translate_query(query, dialect="duckdb", session=self.spark)

    def use_engine(self, name: Dialect) -> None:
        if name != self.engine_name:
            self.engine_name = name
            self._views.clear()

    @cached_property
    def scratch(self) -> Path:
        """A folder for temporary files, removed when the build ends."""
        folder = tempfile.TemporaryDirectory(dir=self.warehouse.scratch_folder)
        return Path(self.resources.enter_context(folder))

    @cached_property
    def tables(self) -> dict[str, Table]:
        """Every table of the upstream nodes, by id."""
        return {id: table for build in self.inputs.values() for id, table in build.tables.items()}

    @property
    def access(self) -> Access:
        locks = self.warehouse.scratch_folder
        return Access(self.duckdb, self.project, self.scratch, self.resources, locks)

    def relay(self, level: int, message: str) -> None:
        """Log what users' code prints."""
        self.log.log(level, self.redact(message))

    def input_table(self, table_id: str) -> Table:
        if table_id in self.tables:
            return self.tables[table_id]
        if table_id in self.inputs:
            raise BuildError(f"{table_id} has no table for {self.node.id} to read.")
        listed = ", ".join(self.inputs) or "none"
        raise BuildError(f"{table_id} is not an input of {self.node.id}. Its inputs: {listed}.")

    def first_input(self) -> str:
        """The id of the first input that has a table, passing over rules that only guard it."""
        for table_id in self.node.inputs:
            if table_id in self.tables:
                return table_id
        raise BuildError(f"{self.node.id} needs a table to read. List one under `inputs`.")

    def view(self, table_id: str, name: str | None = None) -> str:
        """Make an input reachable in the session, and return what to write after FROM."""
        name = name or table_id
        if self.engine_name == "spark":
            name = view_name(name)
        if name not in self._views:
            self.session.create_view(name, self.scan(self.input_table(table_id)))
            self._views.add(name)
        return self.session.identifier(name)

    def scan(self, table: Table) -> str:
        """A query that gives a stored table."""
        if self.engine_name == "spark":
            return self.spark_tables.scan(table, in_order=self.reads_in_order)
        return scan(self.warehouse, table)

    def with_versions(self, new: Table, old: Table | None, comparison: Comparison) -> Table:
        """`new`, with the versions of `old` wherever it holds the same data."""
        if self.engine_name == "spark":
            return self.spark_tables.with_versions(new, old, comparison)
        return with_versions(self.duckdb, self.warehouse, new, old, comparison)

    def new_file(self, suffix: str = ".parquet") -> str:
        """A name in the warehouse. The file is removed again unless the output refers to it."""
        self.new_files.append(self.warehouse.new_file(self.node.id, suffix))
        return self.new_files[-1]

    def store(self, query: str) -> Table:
        if query in self.stored:
            return self.stored[query]
        if self.engine_name == "spark":
            return self.spark_tables.write(query, self.scratch, self.new_file)
        return write_table(self.duckdb, self.warehouse, query, self.new_file())
