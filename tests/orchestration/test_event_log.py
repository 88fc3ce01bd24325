"""The pooled event log relies on Dagster's private names, so each release must pass this."""

import inspect
import threading

import dagster as dg
from dagster._core.storage.event_log import SqliteEventLogStorage

from seeknal_dagster.orchestration.event_log import PooledEventLogStorage
from tests.dagster_runs import key_of, run_job


def open_instance(project):
    project.cli("init")
    return dg.DagsterInstance.from_config(str(project.root))


def test_the_method_that_it_replaces_is_unchanged():
    assert list(inspect.signature(SqliteEventLogStorage._connect).parameters) == ["self", "shard"]
    source = inspect.getsource(SqliteEventLogStorage._connect)
    assert all(name in source for name in ("_db_lock", "_initialized_dbs", "_initdb", "begin()"))


def test_the_stock_storage_reads_what_it_wrote(project):
    project.transform("t", "SELECT 1")
    with open_instance(project) as instance:
        assert isinstance(instance.event_log_storage, PooledEventLogStorage)
        run_ids = [run_job(project.root, instance=instance).run_id for _ in range(10)]
        written = instance.all_logs(run_ids[0])
    (project.root / "dagster.yaml").unlink()
    with dg.DagsterInstance.from_config(str(project.root)) as stock:
        assert stock.all_logs(run_ids[0]) == written
        assert stock.get_latest_materialization_event(key_of("transform.t")).run_id == run_ids[-1]


def test_the_latest_materializations_are_those_that_the_stock_storage_finds(project):
    for name in ("built", "wiped", "failing"):
        project.transform(name, "SELECT gone" if name == "failing" else "SELECT 1")
    keys = built, wiped, _ = [key_of(f"transform.{name}") for name in ("built", "wiped", "failing")]
    with open_instance(project) as instance:
        stock = SqliteEventLogStorage(str(project.root / "history" / "runs"))
        for _ in range(2):
            run_id = run_job(project.root, instance=instance, succeeds=False).run_id
            instance.wipe_assets([wiped])
            instance.report_runless_asset_event(dg.AssetObservation(wiped))
            for asked in (keys, *([key] for key in keys)):
                assert instance.get_asset_records(asked) == stock.get_asset_records(asked)
            [record] = instance.get_asset_records([built])
            assert record.asset_entry.last_materialization.run_id == run_id
            [record] = instance.get_asset_records([wiped])
            assert record.asset_entry.last_materialization is None


def test_a_watcher_in_another_instance_sees_events_as_they_are_stored(project):
    project.transform("t", "SELECT 1")
    with open_instance(project) as writer, open_instance(project) as webserver:
        run = writer.get_run_by_id(run_job(project.root, instance=writer).run_id)
        seen = threading.Event()

        def on_event(event, cursor):
            if "still going" in event.message:
                seen.set()

        webserver.watch_event_logs(run.run_id, None, on_event)
        writer.report_engine_event("still going", run)
        assert seen.wait(20)
