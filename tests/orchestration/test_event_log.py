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
