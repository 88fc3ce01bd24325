"""The sensor that builds what changed."""

import json
import os
from collections.abc import Callable, Collection
from dataclasses import asdict, dataclass, field, replace
from urllib.parse import urlsplit

import dagster as dg

from seeknal_dagster.digests import digest
from seeknal_dagster.errors import SeeknalError
from seeknal_dagster.orchestration.asset_graph import AssetGraph, ProjectLike
from seeknal_dagster.orchestration.catch_up import build_catch_up_job, catch_up_config
from seeknal_dagster.orchestration.collector import collecting_rarely
from seeknal_dagster.orchestration.jobs import AssetJob, build_asset_job
from seeknal_dagster.orchestration.reporting import unreported
from seeknal_dagster.orchestration.resource import BUILD_TAG
from seeknal_dagster.orchestration.translator import SeeknalTranslator
from seeknal_dagster.planning.file_digests import FileDigests
from seeknal_dagster.planning.plan import make_plan
from seeknal_dagster.planning.planner import Planner
from seeknal_dagster.planning.remembered import Remembered, bind_as_last_built
from seeknal_dagster.project.project import Project
from seeknal_dagster.warehouse.runs import RunLog
from seeknal_dagster.warehouse.state import State
from seeknal_dagster.warehouse.warehouse import Warehouse, open_warehouse

MOST_ATTEMPTS = 3

_INTERVAL_SECONDS = 10
_RELOAD_TIMEOUT_SECONDS = 30
_UNFINISHED = [
    dg.DagsterRunStatus.NOT_STARTED,
    dg.DagsterRunStatus.QUEUED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
    dg.DagsterRunStatus.CANCELING,
]


def build_change_sensor(
    project: ProjectLike,
    *,
    translator: SeeknalTranslator | None = None,
    webserver_url: str | None = None,
    default_status: dg.DefaultSensorStatus = dg.DefaultSensorStatus.STOPPED,
) -> dg.SensorDefinition:
    """The sensor `seeknal_changes`, which launches one run of the assets that a change affects.

    Args:
        project: The project's folder, the path of a manifest, or its `SeeknalResource`.
        translator: The one that the assets were loaded with.
        webserver_url: Dagster's address, through which new nodes are loaded without a restart.
        default_status: Whether it runs before someone switches it on.
    """
    graph = AssetGraph.load(project, translator)
    jobs = build_asset_job(graph, "changed"), build_catch_up_job(graph)
    return sensor_for(graph, *jobs, webserver_url, default_status)


def sensor_for(
    graph: AssetGraph,
    job: AssetJob,
    catch_up: dg.JobDefinition | None,
    webserver_url: str | None,
    status: dg.DefaultSensorStatus,
) -> dg.SensorDefinition:
    name = f"{graph.resource_key}_changes"
    url = (
        webserver_url
        or graph.bound.project.settings.webserver_url
        or os.environ.get("SEEKNAL_WEBSERVER_URL")
    )

    def request(node_ids: Collection[str]) -> dg.RunRequest:
        tags = {BUILD_TAG: "noticed"}
        if catch_up and graph.partitioned(node_ids):
            config = catch_up_config(graph, node_ids)
            return dg.RunRequest(job_name=catch_up.name, run_config=config, tags=tags)
        keys = graph.keys(sorted(node_ids))
        return dg.RunRequest(job_name=job.name, asset_selection=keys, tags=tags)

    @dg.sensor(
        name=name,
        jobs=[job, catch_up] if catch_up else [job],
        minimum_interval_seconds=_INTERVAL_SECONDS,
        default_status=status,
        description="Builds the nodes that an edit or new data affects.",
    )
    def watch(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        cursor = _Cursor(**json.loads(context.cursor or "{}"))
        tick = _Tick(context, graph, name, url, cursor, request)
        try:
            with collecting_rarely():
                result = tick.evaluate()
        except SeeknalError as error:  # A half-saved project is no failure of the sensor.
            result = dg.SensorResult(skip_reason=str(error))
        context.update_cursor(json.dumps(asdict(cursor)))
        return result

    return watch


@dataclass
class _Cursor:
    reloaded_for: str | None = None
    """The definitions for which a reload was last asked, so that it is asked once."""
    reported: str | None = None
    turn: int = 0
    """Counts ticks, so that each looks at other old partitions."""
    attempts: dict[str, tuple[str, int]] = field(default_factory=dict)
    """For each node that started a run: what it looked like, and how many runs it has had."""


@dataclass
class _Tick:
    context: dg.SensorEvaluationContext
    loaded: AssetGraph
    name: str
    webserver_url: str | None
    cursor: _Cursor
    request: Callable[[Collection[str]], dg.RunRequest]

    def evaluate(self) -> dg.SensorResult:
        own_runs = dg.RunsFilter(tags={"dagster/sensor_name": self.name}, statuses=_UNFINISHED)
        if self.context.instance.get_run_records(own_runs, limit=1):
            return dg.SensorResult(skip_reason="Its last run has not finished.")
        project = self.loaded.resource.load()
        with open_warehouse(project.warehouse_folder, create=False) as warehouse:
            if RunLog(warehouse).is_running():
                return dg.SensorResult(skip_reason="Another run is building the project.")
            return self._compare(project, warehouse)

    def _compare(self, project: Project, warehouse: Warehouse) -> dg.SensorResult:
        resource = self.loaded.resource
        state = State(warehouse.database, resource.environment_name).frozen()
        remembered = bind_as_last_built(project, resource.run_parameters(), state)
        remembered.bound.check()
        is_as_loaded = _definitions(project) == _definitions(self.loaded.bound.project)
        if is_as_loaded:
            self.cursor.reloaded_for = None
        elif self._reload(project):
            return dg.SensorResult(skip_reason="The project changed, so its location was reloaded.")

        digests = FileDigests(project.cache_folder)
        planner = Planner(remembered.bound, warehouse, state, digests, refresh=False)
        planned = self._plan(planner, remembered)
        notes = []
        if unknown := self._needing_reload(project, planned):
            notes.append(f"Reload the code location to build {_some(unknown)}.")
        to_build = planned.keys() - project.graph.with_descendants(unknown)
        if given_up := self._count_attempts(planner, to_build):
            notes.append(f"{_some(given_up)} failed {MOST_ATTEMPTS} times, and waits for a change.")
        to_build -= project.graph.with_descendants(given_up)
        digests.save()

        standing = self.loaded.specs.keys() - planned.keys()
        current = {id: parts for id in standing if (parts := state.visible_parts(id))}
        marker = digest([sorted(b.id for parts in current.values() for b in parts), is_as_loaded])
        reports = []
        if marker != self.cursor.reported:
            reports = list(unreported(self.context.instance, self.loaded, current))
            self.cursor.reported = marker

        if not to_build:
            skip_reason = " ".join(notes) or "Nothing is out of date."
            return dg.SensorResult(skip_reason=skip_reason, asset_events=list(reports))
        for note in notes:
            self.context.log.warning(note)
        return dg.SensorResult([self.request(to_build)], asset_events=list(reports))

    def _plan(self, planner: Planner, remembered: Remembered) -> dict[str, list[str]]:
        """An idle tick looks at a few partitions of each node, and any other tick at all."""
        scope = planner.bound.tasks.keys() - remembered.unrepeatable
        if planner.bound.chosen_parts and not self.cursor.attempts:
            self.cursor.turn += 1
            if not make_plan(replace(planner, bound=remembered.sampled(self.cursor.turn)), scope):
                return {}
        return make_plan(planner, scope)

    def _reload(self, project: Project) -> bool:
        wanted = digest(repr(_definitions(project)))
        location = self.context.code_location_origin
        if not (self.webserver_url and location) or self.cursor.reloaded_for == wanted:
            return False
        from dagster_graphql import DagsterGraphQLClient, DagsterGraphQLClientError

        url = urlsplit(self.webserver_url)
        try:
            client = DagsterGraphQLClient(
                url.netloc + url.path.rstrip("/"),
                use_https=url.scheme == "https",
                timeout=_RELOAD_TIMEOUT_SECONDS,
            )
            result = client.reload_repository_location(location.location_name)
        except DagsterGraphQLClientError as error:
            self.context.log.warning(f"Cannot reload through {url.hostname}: {error}")
            return False
        self.cursor.reloaded_for = wanted
        if result.message:
            self.context.log.warning(f"The location did not reload: {result.message}")
        return True

    def _needing_reload(self, project: Project, planned: Collection[str]) -> list[str]:
        """The nodes that the loaded location lacks, or would run in the wrong order."""
        known = self.loaded.bound.project.nodes
        return [
            id
            for id in planned
            if id not in known
            or ("partitions" in project.nodes[id].config) != ("partitions" in known[id].config)
            or set(project.nodes[id].upstream).difference(known[id].upstream).intersection(planned)
        ]

    def _count_attempts(self, planner: Planner, to_build: Collection[str]) -> list[str]:
        """Count one more run for each node that starts it, and return those that had enough."""
        nodes, attempts, given_up = planner.bound.project.nodes, {}, []
        for id in to_build:
            if not any(parent in to_build for parent in nodes[id].upstream):
                inputs = map(planner.state.visible_build, nodes[id].upstream)
                seen = [asdict(planner.observe(t).fingerprint) for t in planner.bound.parts(id)]
                looks = digest([seen, [build and build.version for build in inputs]])
                looked, count = self.cursor.attempts.get(id, (looks, 0))
                count = count if looked == looks else 0
                attempts[id] = looks, min(count + 1, MOST_ATTEMPTS)
                given_up += [id] if count == MOST_ATTEMPTS else []
        self.cursor.attempts = attempts
        return given_up


def _definitions(project: Project) -> tuple[object, ...]:
    return project.nodes, project.common.keys, project.settings.model_dump()


def _some(node_ids: list[str]) -> str:
    extra = len(node_ids) - 3
    return ", ".join(sorted(node_ids)[:3]) + (f" and {extra} more" if extra > 0 else "")
