"""The history of runs, with what it takes to run one again."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

from pydantic import TypeAdapter

from seeknal_dagster.errors import UsageError
from seeknal_dagster.warehouse.leases import live_leases
from seeknal_dagster.warehouse.warehouse import Warehouse

KEPT_FOR = timedelta(days=30)

_ENVIRONMENT = "json_extract(record, '$.environment')"


@dataclass(frozen=True)
class RunRecord:
    id: str
    now: datetime
    environment: str
    launched_by: str
    parameters: dict[str, Any]
    withheld: tuple[str, ...]
    """The names of parameters that were secrets, and so were not recorded."""
    scope: tuple[str, ...] | None
    """The nodes that it was asked for; None for all."""
    forced: tuple[str, ...] | None
    """The nodes that it had to execute, changed or not; None for all in its scope."""
    profile: str | None = None


@dataclass(frozen=True)
class PastRun:
    record: RunRecord
    started_at: datetime
    seconds: float | None
    status: Literal["succeeded", "failed", "running", "interrupted"]
    outcomes: Counter[str]


_RECORD_FORMAT = TypeAdapter(RunRecord)


class RunLog:
    def __init__(self, warehouse: Warehouse) -> None:
        self._warehouse = warehouse
        self._database = warehouse.database

    def begin(self, run: RunRecord, snapshot: str, pack: Callable[[], bytes], join: bool) -> None:
        """Record a run. With `join`, another process of the same run may have done so already."""
        with self._database.transaction():
            if not self._database.query("SELECT 1 FROM snapshots WHERE digest = ?", (snapshot,)):
                self._database.query("INSERT INTO snapshots VALUES (?, ?)", (snapshot, pack()))
            if not join:
                self._database.query("DELETE FROM runs WHERE id = ?", (run.id,))
            record = _RECORD_FORMAT.dump_json(run).decode()
            self._database.query(
                "INSERT INTO runs VALUES (?, ?, NULL, ?, ?, ?)"
                " ON CONFLICT DO UPDATE SET finished_at = NULL, lease = excluded.lease",
                (run.id, time.time(), self._warehouse.lease, snapshot, record),
            )

    def note(self, run_id: str, node_id: str, status: str) -> None:
        sql = "INSERT OR REPLACE INTO outcomes SELECT id, ?, ? FROM runs WHERE id = ?"
        self._database.query(sql, (node_id, status, run_id))

    def finish(self, run_id: str) -> None:
        self._database.query("UPDATE runs SET finished_at = ? WHERE id = ?", (time.time(), run_id))

    def recent(self, limit: int) -> list[PastRun]:
        live = live_leases(self._warehouse.lease_folder)
        runs = []
        for id, started, finished, lease, record in self._database.query(
            "SELECT id, started_at, finished_at, lease, record FROM runs"
            " ORDER BY started_at DESC LIMIT ?",
            (limit,),
        ):
            sql = "SELECT status, count(*) FROM outcomes WHERE run_id = ? GROUP BY 1"
            outcomes = Counter(dict(self._database.query(sql, (id,))))
            ended = "failed" if outcomes["failed"] or outcomes["blocked"] else "succeeded"
            status: Any = ended if finished else "running" if lease in live else "interrupted"
            began = _local(started)
            seconds = finished and finished - started
            runs.append(
                PastRun(_RECORD_FORMAT.validate_json(record), began, seconds, status, outcomes)
            )
        return runs

    def is_running(self, environment: str | None = None) -> bool:
        """Whether any run is building now, wherever it was launched."""
        unfinished = self._database.query(
            f"SELECT lease, {_ENVIRONMENT} FROM runs WHERE finished_at IS NULL"
        )
        live = live_leases(self._warehouse.lease_folder) if unfinished else {}
        return any(lease in live and environment in (None, name) for lease, name in unfinished)

    def ids(self) -> list[str]:
        return [id for (id,) in self._database.query("SELECT id FROM runs")]

    def last_started(self) -> dict[str, datetime]:
        """When each environment last had a run."""
        sql = f"SELECT {_ENVIRONMENT}, max(started_at) FROM runs GROUP BY 1"
        return {name: _local(started) for name, started in self._database.query(sql)}

    def find(self, run_id: str) -> tuple[RunRecord, bytes]:
        """A run and its project, by the run's id or the start of it."""
        rows = self._database.query(
            "SELECT id, record, content FROM runs JOIN snapshots ON digest = snapshot"
            " WHERE instr(id, ?) = 1 AND started_at >= ? ORDER BY length(id) LIMIT 2",
            (run_id, time.time() - KEPT_FOR.total_seconds()),
        )
        if not rows:
            raise UsageError(
                f"No run of the last {KEPT_FOR.days} days has the id '{run_id}'. "
                "`history` lists them."
            )
        if len(rows) > 1 and rows[0][0] != run_id:
            raise UsageError(f"Several runs have an id that starts with '{run_id}'. Give more.")
        return _RECORD_FORMAT.validate_json(rows[0][1]), rows[0][2]

    def forget_old_runs(self) -> None:
        oldest = time.time() - KEPT_FOR.total_seconds()
        with self._database.transaction():
            self._database.query("DELETE FROM runs WHERE started_at < ?", (oldest,))
            self._database.query(
                "DELETE FROM snapshots WHERE digest NOT IN (SELECT snapshot FROM runs)"
            )


def _local(timestamp: float) -> datetime:
    return datetime.fromtimestamp(timestamp).astimezone()
