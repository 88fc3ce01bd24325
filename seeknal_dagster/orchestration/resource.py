"""The resource through which assets build and read a project."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import dagster as dg
from pydantic import Field, PrivateAttr

from seeknal_dagster.execution.lookahead import Lookahead
from seeknal_dagster.execution.runner import Runner
from seeknal_dagster.execution.runs import open_run
from seeknal_dagster.extras import import_extra
from seeknal_dagster.loading import load_project
from seeknal_dagster.orchestration.collector import collecting_rarely, exempt_long_lived
from seeknal_dagster.orchestration.duckdb_connection import with_duckdb_resource
from seeknal_dagster.planning.cache import Cache
from seeknal_dagster.planning.remembered import bind_as_last_built
from seeknal_dagster.planning.selection import Scope
from seeknal_dagster.planning.tasks import BoundProject, bind
from seeknal_dagster.project.parameters import RunParameters, parameter_values
from seeknal_dagster.project.project import Project
from seeknal_dagster.project.settings import flat_config, project_root, read_settings
from seeknal_dagster.warehouse.environments import environment_name
from seeknal_dagster.warehouse.state import State
from seeknal_dagster.warehouse.warehouse import open_warehouse

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

BUILD_TAG = "seeknal/build"

BuildMode = Literal["all", "changed", "noticed"]
"""`noticed` is the sensor's: like `changed`, but with each node's last parameters."""


@dataclass(frozen=True)
class OpenRun:
    runner: Runner
    lineage: Cache
    lookahead: Lookahead


def _unset() -> None:
    """With a plain default, run config that sets one field would reset all of the others."""


class SeeknalResource(dg.ConfigurableResource["SeeknalResource"]):
    """A Seeknal project and its warehouse. Its fields are also the run's parameters."""

    project_dir: str = Field(
        default_factory=str, description="The project's folder, or the path of a manifest."
    )
    root: str | None = Field(
        default_factory=_unset,
        description="With a manifest: the project's folder, if not above target/.",
    )
    params: dict[str, Any] = Field(
        default_factory=dict, description="Run parameters, for {{ name }}."
    )
    date: str | None = Field(default_factory=_unset, description="The day that the run stands for.")
    scheduled_at: str | None = Field(default_factory=_unset, description="Set by schedules.")
    start_date: str | None = Field(default_factory=_unset, description="The parameter start_date.")
    end_date: str | None = Field(default_factory=_unset, description="The parameter end_date.")
    engine: str | None = Field(
        default_factory=_unset, description="duckdb or spark, for nodes that do not choose."
    )
    profile: str | None = Field(
        default_factory=_unset, description="A file to use instead of profiles.yml."
    )
    environment: str | None = Field(default_factory=_unset, description="Production, unless named.")
    pyspark: dg.ResourceDependency[Any] = None  # type: ignore[assignment]
    """A resource of dagster-pyspark, whose config is laid over the project's `spark`."""
    duckdb: dg.ResourceDependency[Any] = None  # type: ignore[assignment]
    """A resource of dagster-duckdb, which becomes the connection named `duckdb`."""

    _open: ExitStack = PrivateAttr(default_factory=ExitStack)
    _run: OpenRun | None = PrivateAttr(default=None)

    def __init__(self, project_dir: str | Path, **fields: Any) -> None:
        paths = {"project_dir": project_dir, **{k: fields.get(k) for k in ("root", "profile")}}
        # Absolute, since a run may start in another folder than the one that defined it.
        absolute = {k: _absolute(path) for k, path in paths.items() if path is not None}
        super().__init__(**fields | absolute)

    @classmethod
    def of(cls, project: str | Path | SeeknalResource) -> SeeknalResource:
        return project if isinstance(project, SeeknalResource) else cls(project)

    @contextmanager
    def get_connection(self) -> Iterator[DuckDBPyConnection]:
        """A DuckDB connection on which every built node is a view named `<kind>.<name>`.

        It sees the builds as they were when it was opened, whatever runs meanwhile.
        """
        from seeknal_dagster.execution.reading import open_reader

        root = project_root(self.project_dir, self.root)
        settings = read_settings(root)
        with open_warehouse(root / settings.warehouse, create=False) as warehouse:
            state = State(warehouse.database, self.environment_name)
            with open_reader(settings, warehouse, state) as session:
                session.execute("SET python_enable_replacements = true")
                yield session.connection

    @property
    def environment_name(self) -> str:
        return environment_name(self.environment)

    def load(self) -> Project:
        """The project as it is now."""
        project = load_project(
            self.project_dir,
            root=self.root,
            profile=Path(self.profile) if self.profile else None,
            environment=self.environment_name,
        )
        if self.duckdb is not None:
            project = with_duckdb_resource(project, self.duckdb)
        if self.pyspark is not None:
            config = flat_config(self.pyspark.spark_config)
            project = project.with_settings(spark=project.settings.spark | config)
        return project.with_settings(engine=self.engine) if self.engine else project

    def checked(self) -> BoundProject:
        """The project as it is now, with this resource's parameters. Its faults are raised."""
        bound = bind(self.load(), self.run_parameters())
        bound.check()
        return bound

    def run_parameters(self, run_id: str | None = None) -> RunParameters:
        values = parameter_values(
            self.params, day=self.date, start_date=self.start_date, end_date=self.end_date
        )
        scheduled_at = datetime.fromisoformat(self.scheduled_at) if self.scheduled_at else None
        run = RunParameters(values, scheduled_at=scheduled_at)
        return replace(run, run_id=run_id) if run_id else run

    def open_run(
        self, run_id: str, mode: BuildMode, find_selected: Callable[[], frozenset[str]]
    ) -> OpenRun:
        """Read the project once for all the ops that this process runs."""
        if self._run is None:
            exempt_long_lived("running")
            self._open.enter_context(collecting_rarely())
            project, run = self.load(), self.run_parameters(run_id)
            if mode == "noticed":
                with open_warehouse(project.warehouse_folder, create=False) as warehouse:
                    state = State(warehouse.database, self.environment_name)
                    bound = bind_as_last_built(project, run, state).bound
            else:
                bound = bind(project, run)
            bound.check()
            selected = find_selected()
            scope = Scope(selected, selected if mode == "all" else frozenset())
            opening = open_run(
                bound,
                scope,
                environment=self.environment_name,
                launched_by="sensor" if mode == "noticed" else "Dagster",
                profile=Path(self.profile) if self.profile else None,
                refresh=mode != "noticed",
                join=True,
            )
            lineage = Cache(project.cache_folder / "column-lineage.json")
            self._open.callback(lineage.save)
            runner = self._open.enter_context(opening)
            lookahead = self._open.enter_context(closing(Lookahead(runner, scope)))
            self._run = OpenRun(runner, lineage, lookahead)
            self._run.runner.spark.launch = self._spark_session
        return self._run

    def _spark_session(self, config: dict[str, str]) -> Any:
        if self.pyspark is None:
            lazy = import_extra("dagster_pyspark", "spark").LazyPySparkResource
            return lazy(spark_config=config).spark_session
        return self.pyspark.model_copy(update={"spark_config": config}).spark_session

    def teardown_after_execution(self, context: dg.InitResourceContext) -> None:
        self._run = None
        self._open.close()


def _absolute(path: Any) -> Any:
    is_literal = isinstance(path, str | os.PathLike) and not isinstance(path, dg.EnvVar)
    return str(Path(path).expanduser().resolve()) if is_literal else path
