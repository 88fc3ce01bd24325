"""Schedules and the sensor, where nodes have partitions."""

from datetime import UTC, datetime

import dagster as dg
import pytest

from seeknal_dagster import build_definitions
from seeknal_dagster.orchestration.sensor import MOST_ATTEMPTS
from seeknal_dagster.planning import planner
from seeknal_dagster.planning.remembered import SAMPLED_PARTITIONS
from tests.dagster_runs import IDLE, Daemon, failures, key_of, stale_nodes

DAYS = {"by": "day", "start": "2025-01-30"}
DAILY = "SELECT DATE '{{ start_date }}' AS day, count(*) * {{ rules.weight }} AS n FROM input_0"
ALL = {"source.visits", "transform.daily", "transform.monthly", "transform.total"}


@pytest.fixture
def visits(project):
    """No partitions, then days, then months, then none."""
    project.rules(weight="1")
    project.write("seeknal.yml", "schedules: [{name: often, cron: '0 * * * *'}]")
    project.source("visits", "day\n2025-01-30\n2025-01-31\n2025-02-01\n")
    project.transform(
        "daily", DAILY + " WHERE day = '{{ start_date }}'", "source.visits", partitions=DAYS
    )
    months = DAYS | {"by": "month"}
    project.transform(
        "monthly", "SELECT sum(n)::INT AS n FROM input_0", "transform.daily", partitions=months
    )
    project.transform("total", "SELECT sum(n)::INT AS n FROM input_0", "transform.monthly")
    return project


def scheduled(project, moment, instance=None):
    defs = build_definitions(project.root)
    schedule = defs.resolve_schedule_def("often")
    context = dg.build_schedule_context(scheduled_execution_time=moment.replace(tzinfo=UTC))
    [request] = schedule.evaluate_tick(context).run_requests
    return defs.resolve_job_def(schedule.job_name).execute_in_process(
        request.run_config, tags=request.tags, instance=instance, raise_on_error=False
    )


def built(result):
    events = result.get_asset_materialization_events()
    return [(event.asset_key.path[1], event.materialization.partition) for event in events]


def test_a_schedule_builds_the_ended_partitions_and_then_their_readers(visits):
    instance = dg.DagsterInstance.ephemeral()
    assert built(scheduled(visits, datetime(2025, 2, 1), instance)) == [
        ("visits", None),
        ("daily", "2025-01-30"),
        ("daily", "2025-01-31"),
        ("monthly", "2025-01-01"),
        ("total", None),
    ]
    assert visits.rows("transform.total") == [(2,)]
    assert built(scheduled(visits, datetime(2025, 2, 2), instance)) == [("daily", "2025-02-01")]
    assert len(instance.get_materialized_partitions(key_of("transform.daily"))) == 3
    assert stale_nodes(build_definitions(visits.root), instance) == set()


def test_a_schedule_builds_hours_as_they_end_in_the_projects_zone(project):
    hours = {"by": "hour", "start": "2025-01-01"}
    project.transform("t", "SELECT '{{ start_date }}' AS hour", partitions=hours, tags=["x"])
    project.transform("untagged", "SELECT 1")
    project.write(
        "seeknal.yml",
        "timezone: Europe/Oslo\nschedules: [{name: often, cron: '0 * * * *', tags: [x]}]",
    )
    result = scheduled(project, datetime(2025, 1, 1, 1))
    assert built(result) == [("t", "2025-01-01-00:00"), ("t", "2025-01-01-01:00")]


def test_build_all_repeats_only_the_nodes_without_partitions(visits):
    visits.edit("seeknal.yml", "name: often", "name: often, build: all")
    instance = dg.DagsterInstance.ephemeral()
    scheduled(visits, datetime(2025, 2, 1), instance)
    again = scheduled(visits, datetime(2025, 2, 1), instance)
    assert built(again) == [("visits", None), ("total", None)]


def test_a_failed_partition_fails_the_run_and_blocks_its_readers(visits):
    visits.rules(weight="if('{{ start_date }}' = '2025-01-31', error('no'), 1)")
    result = scheduled(visits, datetime(2025, 2, 1))
    assert built(result) == [("visits", None), ("daily", "2025-01-30")]
    [message] = failures(result).values()
    assert "transform.daily: Partition 2025-01-31" in message
    assert "transform.total: transform.monthly is blocked" in message


def test_the_sensor_rebuilds_the_partitions_that_a_late_row_or_an_edit_affects(visits):
    visits.run("--date", "2025-02-01")
    daemon = Daemon(visits)
    assert daemon.tick() == IDLE
    visits.write("data/visits.csv", "day\n2025-01-30\n2025-01-30\n2025-01-31\n")
    assert daemon.tick() == ALL
    assert visits.rows("transform.total") == [(3,)]
    visits.rules(weight="10")
    assert daemon.tick() == ALL - {"source.visits"}
    assert visits.rows("transform.daily") == [("2025-01-30", 20), ("2025-01-31", 10)]
    assert visits.rows("transform.total") == [(30,)]
    assert daemon.tick() == IDLE


def test_the_sensor_keeps_each_partitions_parameters(project):
    project.rules(weight="1")
    sql = "SELECT {{ n }} * {{ rules.weight }} AS n"
    project.transform("t", sql, partitions=DAYS, params={"n": 1})
    for day, more in (("2025-01-30", ["--param", "n=2"]), ("2025-01-31", [])):
        project.run("--start-date", day, "--end-date", day, *more)
    daemon = Daemon(project)
    assert daemon.tick() == IDLE
    project.rules(weight="10")
    daemon.tick()
    assert project.rows("transform.t") == [(20,), (10,)]


def test_an_idle_tick_looks_at_few_partitions_but_finds_an_old_one_in_turn(project, monkeypatch):
    for day in range(1, 32):
        project.write(f"data/2025-01-{day:02}.csv", "n\n1\n")
    january = {"by": "day", "start": "2025-01-01", "end": "2025-02-01"}
    project.transform(
        "t", "SELECT n::INT AS n FROM 'data/{{ start_date }}.csv'", partitions=january
    )
    project.run()
    daemon, looked_at, observe = Daemon(project), [], planner.observe
    monkeypatch.setattr(planner, "observe", lambda *given: looked_at.append(1) or observe(*given))
    assert daemon.tick() == IDLE
    assert 0 < len(looked_at) <= 2 * SAMPLED_PARTITIONS

    project.write("data/2025-01-02.csv", "n\nwrong\n")
    ticks = [daemon.tick() for _ in range(8)]
    assert ticks.count({"transform.t"}) == MOST_ATTEMPTS
    assert "failed 3 times" in ticks[-1]
    project.write("data/2025-01-02.csv", "n\n70\n")
    assert daemon.tick() == {"transform.t"}
    assert project.rows("SELECT sum(n)::INT FROM transform.t") == [(100,)]
