"""The change sensor, one tick at a time."""

import dagster as dg
import pytest

from seeknal_dagster import build_change_sensor
from seeknal_dagster.orchestration.sensor import MOST_ATTEMPTS
from tests.dagster_runs import IDLE, Daemon, stale_nodes

PAID = "SELECT id, amount, '{{ label }}' AS label FROM input_0 WHERE {{ rules.big }}"


@pytest.fixture
def daemon(project):
    project.rules(big="amount > 10")
    project.source("orders", "id,amount\n1,10\n2,20\n")
    project.transform("big", PAID, "source.orders", params={"label": "own"})
    audits = [{"type": "row_count", "min": 0}]
    project.transform("ids", "SELECT id FROM input_0", "transform.big", audits=audits)
    project.transform("alone", "SELECT 1 AS one")
    daemon = Daemon(project)
    assert len(daemon.tick()) == 4
    return daemon


def test_one_run_of_just_the_affected_assets(daemon, project):
    assert daemon.tick() == IDLE
    for threshold in (5, 10, 5, 10, 5):
        project.rules(big=f"amount > {threshold}")
        assert daemon.tick() == {"transform.big", "transform.ids"}
    project.write("data/orders.csv", "id,amount\n3,30\n")
    assert daemon.tick() == {"source.orders", "transform.big", "transform.ids"}
    assert daemon.tick() == IDLE


def test_no_second_run_while_one_is_in_flight(daemon, project):
    project.rules(big="true")
    daemon.tick(launch=False)
    assert daemon.tick() == "Its last run has not finished."


def test_a_failure_is_retried_a_bounded_number_of_times(daemon, project):
    project.rules(big="nope")
    for _ in range(MOST_ATTEMPTS):
        assert daemon.tick() == {"transform.big", "transform.ids"}
    assert "transform.big failed 3 times" in daemon.tick()
    project.transform("alone", "SELECT 2 AS one")
    assert daemon.tick() == {"transform.alone"}
    project.rules(big="true")
    assert daemon.tick() == {"transform.big", "transform.ids"}
    assert daemon.tick() == IDLE


def test_it_never_undoes_a_run_with_parameters(daemon, project):
    project.run("--param", "label=given")
    assert daemon.tick() == IDLE
    project.rules(big="true")
    daemon.tick()
    assert project.rows("SELECT DISTINCT label FROM transform.big") == [("given",)]


def test_an_invalid_project_skips_with_the_reason(daemon, project):
    project.write("seeknal/half.yml", "kind: [")
    assert "seeknal/half.yml:" in daemon.tick()


def test_without_a_webserver_new_nodes_wait_for_a_reload(daemon, project):
    project.transform("new", "SELECT 1")
    project.transform("alone", "SELECT 2 AS one")
    assert daemon.tick() == {"transform.alone"}
    assert daemon.tick() == "Reload the code location to build transform.new."
    daemon.reload()
    assert daemon.tick() == {"transform.new"}


def test_what_cannot_be_watched_does_not_wake_it(daemon, project):
    project.transform("alone", "FROM read_csv('data/' || 'orders.csv')")
    assert daemon.tick() == {"transform.alone"}
    assert daemon.tick() == IDLE


def test_builds_from_the_command_line_are_reported_once(daemon, project):
    project.rules(big="true")
    project.run()
    daemon.reload()
    assert stale_nodes(daemon.defs, daemon.instance) == {"transform.big"}
    assert daemon.tick() == IDLE
    big, ids, check = daemon.last.asset_events
    assert (big.asset_key.path[1], big.metadata["dagster/row_count"].value) == ("big", 2)
    assert (ids.asset_key, check.passed) == (check.asset_key, True)
    assert stale_nodes(daemon.defs, daemon.instance) == set()
    daemon.tick()
    assert not daemon.last.asset_events


def test_a_child_skipped_by_column_is_not_left_stale(daemon, project):
    project.transform(
        "big",
        PAID.replace("id, amount", "id, -amount AS amount"),
        "source.orders",
        params={"label": "own"},
    )
    daemon.reload()
    assert daemon.tick() == {"transform.big"}
    assert daemon.tick() == IDLE
    assert stale_nodes(daemon.defs, daemon.instance) == set()


def test_partitions_built_from_the_command_line_are_reported(project):
    days = {"by": "day", "start": "2025-01-01", "end": "2025-01-03"}
    project.transform("t", "SELECT 1 AS n", partitions=days)
    project.transform("all", "FROM input_0", "transform.t")
    project.run()
    daemon = Daemon(project)
    assert daemon.tick() == IDLE
    key = dg.AssetKey(["transform", "t"])
    assert daemon.instance.get_materialized_partitions(key) == {"2025-01-01", "2025-01-02"}


def test_the_sensor_alone(project):
    project.transform("t", "SELECT 1")
    context = dg.build_sensor_context(dg.DagsterInstance.ephemeral())
    [request] = build_change_sensor(project.root)(context).run_requests
    assert request.asset_selection == [dg.AssetKey(["transform", "t"])]
