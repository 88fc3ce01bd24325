"""Binding each node to the parameters of its last build, as the change sensor does."""

from dataclasses import dataclass, replace

from seeknal_dagster.planning.tasks import BoundProject, bind
from seeknal_dagster.project.parameters import RunParameters
from seeknal_dagster.project.project import Project
from seeknal_dagster.warehouse.state import State

SAMPLED_PARTITIONS = 10


@dataclass(frozen=True)
class Remembered:
    bound: BoundProject
    """Of a partitioned node, it covers only the partitions that have been built."""
    unrepeatable: frozenset[str]
    """Nodes that were built with a secret parameter, or that cannot run here without one."""

    def sampled(self, turn: int) -> BoundProject:
        """The same with few partitions: each node's newest, and a share of the rest in turn.

        An edit or a change of a whole input shows in every partition, and so in these.
        """
        few = {}
        for id, runs in (self.bound.chosen_parts or {}).items():
            parts = list(runs.items())
            older, newest = parts[:-SAMPLED_PARTITIONS], parts[-SAMPLED_PARTITIONS:]
            shares = len(older) // SAMPLED_PARTITIONS + 1
            few[id] = dict(older[turn % shares :: shares] + newest)
        return replace(self.bound, chosen_parts=few)


def bind_as_last_built(project: Project, run: RunParameters, state: State) -> Remembered:
    state = state.frozen()
    stored = {id: builds for id in project.nodes if (builds := state.visible_parts(id))}
    last = {id: max(builds, key=lambda build: build.built_at) for id, builds in stored.items()}
    bound = bind(project, run, {id: b.parameters for id, b in last.items() if b.parameters})
    chosen = {
        id: {
            window: replace(run, values=build.parameters or run.values)
            for build in stored.get(id, ())
            if build.parameters is not None and (window := partitions.window_of(build.partition))
        }
        for id, task in bound.tasks.items()
        if (partitions := task.spec.partitions)
    }
    withheld = {id for id, build in last.items() if build.parameters is None}
    incomplete = {id for id, task in bound.tasks.items() if task.missing_parameters}
    return Remembered(replace(bound, chosen_parts=chosen), frozenset(withheld | incomplete))
