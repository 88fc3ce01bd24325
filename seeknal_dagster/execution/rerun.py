"""Running a past run again, with the project as it was then."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seeknal_dagster.errors import UsageError
from seeknal_dagster.loading import load_project
from seeknal_dagster.planning.selection import Scope
from seeknal_dagster.planning.tasks import BoundProject, bind
from seeknal_dagster.project.parameters import RunParameters
from seeknal_dagster.project.project import Project
from seeknal_dagster.project.snapshot import unpack
from seeknal_dagster.warehouse.environments import rerun_environment
from seeknal_dagster.warehouse.runs import RunLog
from seeknal_dagster.warehouse.warehouse import open_warehouse


@dataclass(frozen=True)
class Rerun:
    bound: BoundProject
    scope: Scope
    environment: str
    """Its own, so that old code never overwrites production unasked."""


@contextmanager
def restore_run(today: Project, run_id: str, secrets: Mapping[str, Any]) -> Iterator[Rerun]:
    """`today` may be invalid: only its warehouse and its passwords are needed."""
    with open_warehouse(today.warehouse_folder, create=False) as warehouse:
        past, snapshot = RunLog(warehouse).find(run_id)
    if missing := [name for name in past.withheld if name not in secrets]:
        raise UsageError(
            f"The parameter `{missing[0]}` was a secret, so it was not recorded. "
            f"Give it again with --param {missing[0]}=VALUE."
        )
    with tempfile.TemporaryDirectory(prefix="seeknal-rerun-") as folder:
        code_root = Path(folder).resolve()
        unpack(snapshot, code_root, today)
        profile = Path(past.profile) if past.profile else None
        project = load_project(
            today.root, code_root=code_root, profile=profile, environment=past.environment
        ).with_settings(warehouse=today.settings.warehouse)
        bound = bind(project, RunParameters({**past.parameters, **secrets}, now=past.now))
        bound.check()
        asked = project.nodes.keys() if past.scope is None else project.nodes.keys() & past.scope
        forced = asked if past.forced is None else past.forced
        scope = Scope(frozenset(project.graph.with_ancestors(asked)), frozenset(forced))
        bound.check(scope.nodes)
        yield Rerun(bound, scope, rerun_environment(past.id))
