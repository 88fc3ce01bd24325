"""A connector's work, done by DuckDB on one of Spark's executors."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, chdir
from dataclasses import replace
from pathlib import Path
from tempfile import NamedTemporaryFile

from seeknal_dagster.connectors.connector import Access
from seeknal_dagster.engines.duckdb import DuckDBEngine
from seeknal_dagster.engines.spark.session import SparkSqlSession
from seeknal_dagster.engines.spark.tasks import run_in_task
from seeknal_dagster.project.project import Project


def on_executor[T](
    spark: SparkSqlSession,
    access: Access,
    work: Callable[[Access], T],
    visible: Sequence[Path] = (),
    variable_prefixes: tuple[str, ...] = (),
) -> T:
    """As `run_in_task`. `work` gets a session of its own, and the same folders as `access`."""
    project = _for_connectors(access.project, variable_prefixes)
    scratch, locks = access.scratch, access.locks

    def in_task() -> T:
        settings = project.settings
        with ExitStack() as resources:
            if project.root.is_dir():
                resources.enter_context(chdir(project.root))
            engine = DuckDBEngine(settings.timezone, settings.duckdb, scratch)
            session = resources.enter_context(engine.session(private=True))
            return work(Access(session, project, scratch, resources, locks))

    return run_in_task(spark, in_task, scratch, visible)


def write_on_executor(
    spark: SparkSqlSession, access: Access, write: Callable[[Access], None], file: Path | None
) -> None:
    if file is None:
        return on_executor(spark, access, write)
    file.parent.mkdir(parents=True, exist_ok=True)
    # A worker that does not share the folder would write to its own disk, and nobody would know.
    with NamedTemporaryFile(dir=file.parent, prefix=".seeknal-") as proof:
        return on_executor(spark, access, write, [Path(proof.name)])


def _for_connectors(project: Project, prefixes: tuple[str, ...]) -> Project:
    """Without its nodes, and without the environment values that the work cannot need."""
    profiles = str(project.profiles.model_dump())
    variables = {
        name: value
        for name, value in project.variables.items()
        if name in profiles or name.startswith(prefixes)
    }
    return replace(project, nodes={}, variables=variables, faults=(), warnings=())
