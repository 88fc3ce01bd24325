"""The sensor, a schedule, re-execution and cancelling, with a real daemon."""

import dagster as dg
import pytest

from tests.live.server import dagster_dev, wait_for

pytestmark = pytest.mark.slow

SENSOR = "seeknal_changes"


def start_sensor(server):
    start = "mutation($s: SensorSelector!) { startSensor(sensorSelector: $s) { __typename } }"
    server.graphql(start, s=server.selector(sensorName=SENSOR))


@pytest.fixture
def shop(project):
    project.rules(big="amount > 10")
    project.source("orders", "id,amount\n1,10\n2,20\n")
    project.transform("big", "FROM input_0 WHERE {{ rules.big }}", "source.orders")
    project.transform("count", "SELECT count(*) AS n FROM input_0", "transform.big")
    project.transform("alone", "SELECT 1 AS one")
    return project


def test_the_sensor_and_a_schedule(shop):
    shop.transform("day", "SELECT '{{ run_date }}' AS day", tags=["clock"])
    shop.write(
        "seeknal.yml", "schedules: [{name: often, cron: '* * * * *', tags: [clock], build: all}]"
    )
    shop.run()
    with dagster_dev(shop.root) as server:
        seen = []

        def next_run():
            new = wait_for(lambda: server.runs(sensor_name=SENSOR)[len(seen) :], "the sensor")
            seen.append(server.finished(new[0].run_id))
            return seen[-1].is_success, {".".join(key.path) for key in seen[-1].asset_selection}

        start_sensor(server)
        with server.instance() as instance:
            wait_for(lambda: len(instance.get_asset_keys()) == 5, "the command line's builds")

        shop.rules(big="amount > 0")
        assert next_run() == (True, {"transform.big", "transform.count"})
        assert shop.rows("transform.count") == [(2,)]

        # It fails the first time only, and nothing that it depends on changes.
        marker = "CREATE TABLE seen AS FROM glob('tr' || 'ied'); COPY (SELECT 1) TO 'tried' (FORMAT csv);"
        shop.transform("new", f"{marker} SELECT if(count(*) = 0, error('no'), 7) FROM seen")
        assert next_run() == (False, {"transform.new"})
        assert next_run() == (True, {"transform.new"})
        assert shop.rows("transform.new") == [(7,)]

        scheduled = wait_for(lambda: server.runs(schedule_name="often"), "the schedule")[0]
        assert server.finished(scheduled.run_id).is_success
        assert server.steps(scheduled.run_id) == {"transform__day": "SUCCESS"}
        [(day,)] = shop.rows("transform.day")
        assert len(day) == len("2025-01-31")
        assert len(server.runs(sensor_name=SENSOR)) == len(seen)


def test_re_execution_and_cancelling(shop):
    shop.rules(big="nope")
    with dagster_dev(shop.root) as server:
        failed = server.launch("seeknal_all")
        assert not server.finished(failed).is_success
        shop.rules(big="amount > 0")
        again = "mutation($id: String!) { launchRunReexecution(reexecutionParams: {parentRunId: $id, strategy: FROM_FAILURE}) { ... on LaunchRunSuccess { run { id } } } }"
        rerun = server.graphql(again, id=failed)["launchRunReexecution"]["run"]["id"]
        assert server.finished(rerun).is_success
        assert server.steps(rerun).keys() == {"transform__big", "transform__count"}
        assert shop.rows("transform.count") == [(2,)]

        endless = "SELECT count(*) AS n FROM range(1_000_000_000_000_000) t(i) WHERE hash(i) = 1"
        shop.transform("count", f"COPY (SELECT 1) TO 'begun' (FORMAT csv); {endless}")
        stuck = server.launch("seeknal_changed")
        wait_for((shop.root / "begun").exists, "the query to begin")
        server.graphql(
            "mutation($id: String!) { terminateRun(runId: $id) { __typename } }", id=stuck
        )
        assert server.finished(stuck).status.value == "CANCELED"
        assert shop.rows("transform.count") == [(2,)]
        assert shop.cli("history", "--format", "json").json["runs"][0]["status"] == "interrupted"
        shop.transform("count", "SELECT 5 AS n")
        assert "transform.count" in shop.run().built


def test_a_backfill_whose_partitions_the_sensor_then_rebuilds(project):
    days = {"by": "day", "start": "2025-01-01", "end": "2025-01-04"}
    project.transform("days", "SELECT DATE '{{ start_date }}' AS day", partitions=days)
    project.transform(
        "next", "SELECT day + 1 AS day FROM input_0", "transform.days", partitions=days
    )
    project.transform("last", "SELECT max(day) AS day FROM input_0", "transform.next")
    with dagster_dev(project.root) as server:
        launch = "mutation($p: LaunchBackfillParams!) { launchPartitionBackfill(backfillParams: $p) { ... on LaunchBackfillSuccess { backfillId } } }"
        assets = [{"path": ["transform", name]} for name in ("days", "next")]
        chosen = {"assetSelection": assets, "partitionNames": ["2025-01-01", "2025-01-03"]}
        backfill = server.graphql(launch, p=chosen)["launchPartitionBackfill"]["backfillId"]
        wait_for(lambda: len(server.runs(backfill=backfill)) == 2, "a run for each partition")
        assert all(server.finished(run.run_id).is_success for run in server.runs(backfill=backfill))
        assert project.rows("transform.next") == [("2025-01-02",), ("2025-01-04",)]

        project.edit("seeknal/transform.next.yml", "day + 1", "day + 10")
        start_sensor(server)
        [run] = wait_for(lambda: server.runs(sensor_name=SENSOR), "the sensor")
        assert server.finished(run.run_id).is_success
        assert project.rows("transform.next") == [("2025-01-11",), ("2025-01-13",)]
        assert project.rows("transform.last") == [("2025-01-13",)]
        with server.instance() as instance:
            events = instance.fetch_materializations(dg.AssetKey(["transform", "next"]), 2).records
        assert {(event.run_id, event.partition_key) for event in events} == {
            (run.run_id, "2025-01-01"),
            (run.run_id, "2025-01-03"),
        }
