"""Partitioned nodes, from the command line and through Dagster."""

import dagster as dg
import pytest

from seeknal_dagster import build_definitions
from tests.dagster_runs import key_of, materializations, run_job

SALES = "sold_on,amount\n2025-01-30,1\n2025-01-31,2\n2025-01-31,3\n2025-02-01,4\n"
DAYS = {"by": "day", "column": "sold_on", "start": "2025-01-30", "end": "2025-03-01"}
MONTHS = {"by": "month", "start": "2025-01-01", "end": "2025-03-01"}


@pytest.fixture
def shop(project):
    project.source("sales", SALES)
    project.transform("days", "FROM input_0", "source.sales", partitions=DAYS)
    doubled = "SELECT sold_on, amount * 2 AS amount FROM input_0"
    project.transform("doubled", doubled, "transform.days", partitions=DAYS)
    monthly = (
        "SELECT '{{ start_date }}' AS first, '{{ end_date }}' AS next, sum(amount) FROM input_0"
    )
    project.transform("months", monthly, "transform.doubled", partitions=MONTHS)
    project.transform("total", "SELECT sum(amount) FROM input_0", "transform.days")
    return project


def built_partitions(result):
    return {
        id: [start for start, status in node["partitions"].items() if status == "built"]
        for id, node in result.nodes.items()
        if "partitions" in node
    }


def test_a_run_without_dates_builds_every_missing_partition(shop):
    assert len(built_partitions(shop.run())["transform.days"]) == 30
    assert shop.rows("transform.months") == [
        ("2025-01-01", "2025-02-01", 12),
        ("2025-02-01", "2025-03-01", 8),
    ]
    assert shop.plan() == {}


def test_a_changed_day_rebuilds_only_the_matching_partitions(shop):
    shop.run()
    shop.write("data/sales.csv", SALES.replace(",4", ",40"))
    built = built_partitions(shop.run())
    assert built["transform.doubled"] == built["transform.months"] == ["2025-02-01"]
    assert shop.rows("transform.total") == [(46,)]


def test_dates_narrow_a_run_and_replace_only_those_partitions(shop):
    shop.run()
    shop.write("data/sales.csv", "sold_on,amount\n2025-01-30,100\n2025-01-31,200\n")
    dates = "--start-date", "2025-01-31", "--end-date", "2025-02-01"
    shop.run("--nodes", "days", "--types", "transform", *dates)
    assert shop.rows("SELECT amount FROM transform.days WHERE sold_on > '2025-01-30'") == [
        (200,),
        (4,),
    ]
    [reason] = shop.plan()["transform.months"]
    assert reason.endswith("(partition 2025-02-01)")


def test_a_failed_partition_blocks_only_its_readers(shop):
    sql = "FROM input_0, range(if('{{ start_date }}' = '2025-02-03', error('no'), 1))"
    shop.transform("days", sql, "source.sales", partitions=DAYS)
    nodes = shop.run(code=1).nodes
    assert nodes["transform.days"]["error"].startswith("Partition 2025-02-03")
    assert nodes["transform.months"]["partitions"] == {
        "2025-01-01": "built",
        "2025-02-01": "blocked",
    }
    assert nodes["transform.total"]["status"] == "blocked"
    assert shop.plan()["transform.days"] == ["its last build failed (partition 2025-02-03)"]


@pytest.mark.parametrize(
    ("partitions", "total"),
    [({**DAYS, "by": "week"}, 10), ({**DAYS, "start": "2025-01-31"}, 9), (None, 10)],
)
def test_a_new_definition_leaves_no_row_twice(shop, partitions, total):
    for name in ("months", "doubled"):
        (shop.root / f"seeknal/transform.{name}.yml").unlink()
    shop.run()
    shop.transform("days", "FROM input_0", "source.sales", partitions=partitions)
    shop.run()
    assert (
        shop.rows("transform.total")
        == shop.rows("SELECT sum(amount) FROM transform.days")
        == [(total,)]
    )


def test_partitions_of_two_schemas_keep_their_values(project):
    days = {"by": "day", "start": "2025-01-01", "end": "2025-01-03"}
    project.transform("t", "SELECT 1.5::DOUBLE AS x, 'old' AS gone", partitions=days)
    project.run()
    project.transform("t", "SELECT 2 AS x", partitions=days)
    project.run("--start-date", "2025-01-02")
    assert project.rows("transform.t") == [(1.5, "old"), (2, None)]


def test_hours_up_to_the_runs_day(project):
    hours = {"by": "hour", "start": "2025-01-01 22:00"}
    project.transform("t", "SELECT '{{ start_date }}' AS at", partitions=hours)
    project.run("--date", "2025-01-02")
    assert project.rows("transform.t") == [("2025-01-01 22:00:00",), ("2025-01-01 23:00:00",)]


def test_an_environment_changes_one_partition_and_promotes_it(shop):
    shop.run()
    shop.write("data/sales.csv", SALES.replace(",4", ",40"))
    shop.run("--env", "dev")
    assert shop.rows("transform.total") == [(10,)]
    shop.cli("promote", "dev")
    assert shop.rows("SELECT sum(amount) FROM transform.doubled") == [(92,)]
    assert shop.plan() == {}


def test_dagster_has_a_job_for_each_definition(shop):
    defs = build_definitions(shop.root)
    dg.Definitions.validate_loadable(defs)
    days = defs.resolve_job_def("seeknal_by_day_2025_01_30_2025_03_01")
    assert days.partitions_def.get_partition_keys()[:2] == ["2025-01-30", "2025-01-31"]
    everything = defs.resolve_job_def("seeknal_all").asset_layer.executable_asset_keys
    assert everything == {key_of("source.sales"), key_of("transform.total")}

    run_job(defs, nodes=["source.sales"])
    for day, rows, total in [("2025-01-31", 2, 2), ("2025-01-30", 1, 3), ("2025-01-31", 2, 3)]:
        shown = materializations(days.execute_in_process(partition_key=day))["transform.doubled"]
        assert (shown["dagster/partition_row_count"], shown["dagster/row_count"]) == (rows, total)
    run_job(defs)
    assert shop.rows("transform.total") == [(6,)]
    assert "2025-01-31" not in built_partitions(shop.run())["transform.doubled"]
