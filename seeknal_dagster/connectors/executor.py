"""A connector's work, done by DuckDB on one of Spark's executors."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, chdir, closing
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from seeknal_dagster.connectors.connector import Access
from seeknal_dagster.engines.duckdb import DuckDBEngine
from seeknal_dagster.engines.spark_session import SparkSqlSession
from seeknal_dagster.engines.spark_tasks import run_in_task
from seeknal_dagster.project.project import Project

T = TypeVar("T")


def on_executor(
    spark: SparkSqlSession,
    access: Access,
    work: Callable[[Access], T],
    visible: Sequence[Path] = (),
) -> T:
    """As `run_in_task`. `work` gets a session of its own, and the same folders as `access`."""
    project, scratch, locks = _for_connectors(access.project), access.scratch, access.locks

    def in_task() -> T:
        settings = project.settings
        with ExitStack() as resources:
            if project.root.is_dir():
                resources.enter_context(chdir(project.root))
            engine = DuckDBEngine(settings.timezone, settings.duckdb, scratch)
            session = resources.enter_context(resources.enter_context(closing(engine)).session())
            return work(Access(session, project, scratch, resources, locks))

    return run_in_task(spark, in_task, scratch, visible)


def _for_connectors(project: Project) -> Project:
    """Without its nodes, and without the environment values that no profile names."""
    profiles = str(project.profiles.model_dump())
    variables = {name: value for name, value in project.variables.items() if name in profiles}
    return replace(project, nodes={}, variables=variables, faults=(), warnings=())
