"""Binding each node to the parameters of its last build, as the change sensor does."""

from dataclasses import dataclass

from seeknal_dagster.planning.tasks import BoundProject, bind
from seeknal_dagster.project.parameters import RunParameters
from seeknal_dagster.project.project import Project
from seeknal_dagster.warehouse.records import Build


@dataclass(frozen=True)
class Remembered:
    bound: BoundProject
    unrepeatable: frozenset[str]
    """Nodes that were built with a secret parameter, or that cannot run here without one."""


def bind_as_last_built(
    project: Project, run: RunParameters, builds: dict[str, Build]
) -> Remembered:
    values = {id: build.parameters for id, build in builds.items() if build.parameters}
    bound = bind(project, run, values)
    withheld = {id for id, build in builds.items() if build.parameters is None}
    incomplete = {id for id, task in bound.tasks.items() if task.missing_parameters}
    return Remembered(bound, frozenset(withheld | incomplete))
