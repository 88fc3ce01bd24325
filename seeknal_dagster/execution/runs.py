"""A run: the warehouse held open, the run recorded, and old files cleared away afterwards."""

import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from seeknal_dagster.execution.runner import Runner
from seeknal_dagster.kinds.watching.step_code import module_files
from seeknal_dagster.planning.file_digests import FileDigests
from seeknal_dagster.planning.planner import Planner
from seeknal_dagster.planning.selection import Scope
from seeknal_dagster.planning.tasks import BoundProject
from seeknal_dagster.project.secrets import is_secret_name
from seeknal_dagster.project.settings import PRODUCTION
from seeknal_dagster.project.snapshot import Snapshot
from seeknal_dagster.warehouse.database import WarehouseError
from seeknal_dagster.warehouse.environments import create_environment
from seeknal_dagster.warehouse.garbage import collect_garbage
from seeknal_dagster.warehouse.runs import RunLog, RunRecord
from seeknal_dagster.warehouse.state import State
from seeknal_dagster.warehouse.warehouse import open_sandbox, open_warehouse

LOG = logging.getLogger("seeknal_dagster")


@contextmanager
def open_planner(bound: BoundProject, environment: str = PRODUCTION) -> Iterator[Planner]:
    """For looking only: nothing is created, and nothing stored."""
    digests = FileDigests(bound.project.cache_folder)
    with open_warehouse(bound.project.warehouse_folder, create=False) as warehouse:
        yield Planner(bound, warehouse, State(warehouse.database, environment).frozen(), digests)
    digests.save()


@contextmanager
def open_trial(bound: BoundProject, environment: str = PRODUCTION) -> Iterator[Runner]:
    """A run whose builds are thrown away, and which delivers nothing."""
    digests = FileDigests(bound.project.cache_folder)
    with open_sandbox(bound.project.warehouse_folder) as warehouse:
        planner = Planner(bound, warehouse, State(warehouse.database, environment), digests)
        with closing(Runner(planner, deliver=False)) as runner:
            yield runner


@contextmanager
def open_run(
    bound: BoundProject,
    scope: Scope,
    *,
    environment: str = PRODUCTION,
    launched_by: str = "command line",
    profile: Path | None = None,
    refresh: bool = True,
    join: bool = False,
) -> Iterator[Runner]:
    """With `join`, this process does only a part of the run, beside others."""
    project, run = bound.project, bound.run
    code_files = {
        file for task in bound.tasks.values() for file in task.spec.code_files(task.node, project)
    }
    snapshot = Snapshot(project, code_files.union(module_files(project.settings.plugins, project)))
    record = RunRecord(
        id=run.run_id,
        now=run.now,
        environment=environment,
        launched_by=launched_by,
        parameters={name: value for name, value in run.values.items() if not is_secret_name(name)},
        withheld=tuple(filter(is_secret_name, run.values)),
        scope=None if len(scope.nodes) == len(project.nodes) else tuple(scope.nodes),
        forced=None if scope.forced == scope.nodes else tuple(scope.forced),
        profile=str(profile.resolve()) if profile else None,
    )
    digests = FileDigests(project.cache_folder)
    with open_warehouse(project.warehouse_folder) as warehouse:
        runs = RunLog(warehouse)
        with warehouse.database.transaction():
            state = create_environment(warehouse, environment)
            runs.begin(record, snapshot.digest, snapshot.pack, join)
        planner = Planner(bound, warehouse, state, digests, refresh)
        with closing(Runner(planner, forced=scope.forced)) as runner:
            yield runner
        digests.save()
        try:
            if not runner.was_interrupted:
                runs.finish(run.run_id)
            collect_garbage(warehouse)
        except (WarehouseError, OSError) as error:  # The builds stand, so the run has not failed.
            LOG.warning(f"Could not tidy the warehouse after the run. {error}")
