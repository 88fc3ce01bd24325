"""Removing the data files that nothing points to."""

import re
import shutil
import time
from collections.abc import Sequence
from typing import NamedTuple

from seeknal_dagster.errors import UsageError, did_you_mean
from seeknal_dagster.project.settings import PRODUCTION
from seeknal_dagster.warehouse.environments import (
    drop_environment,
    drop_expired_environments,
    existing_environment,
)
from seeknal_dagster.warehouse.leases import live_leases
from seeknal_dagster.warehouse.locks import without_writers
from seeknal_dagster.warehouse.runs import RunLog
from seeknal_dagster.warehouse.state import State
from seeknal_dagster.warehouse.warehouse import Warehouse

_LEASE_IN_NAME = re.compile(r"\w*\.([0-9a-f]+_[0-9a-f]{8})\.[0-9a-f]{8}\b")


class Collected(NamedTuple):
    files: int
    bytes: int


def drop_stored(warehouse: Warehouse, node_ids: Sequence[str], environments: Sequence[str]) -> None:
    """Forget some of production's nodes and some environments: all of them, or none."""
    production = State(warehouse.database)
    states = [existing_environment(warehouse.database, name) for name in environments]
    changing = [state.environment for state in states] + ([PRODUCTION] if node_ids else [])
    with without_writers(warehouse, changing):
        for state in states:
            drop_environment(warehouse, state)
        for node_id in dict.fromkeys(node_ids):
            if not (slots := production.heads(node_id)):
                hint = did_you_mean(node_id, production.visible_builds())
                raise UsageError(f"{node_id} is not a stored node.{hint}")
            for slot in slots:
                production.forget(slot)


def collect_garbage(warehouse: Warehouse) -> Collected:
    """Remove what no pointer leads to and no other user of the warehouse can be reading.

    The order of the steps is what makes this safe beside other processes. The caller must have
    finished with the files that it wrote or looked up.
    """
    database = warehouse.database
    files = list(warehouse.data_folder.iterdir())
    scratch = list(warehouse.scratch_folder.parent.glob("*"))
    with database.transaction():
        drop_expired_environments(warehouse)
        RunLog(warehouse).forget_old_runs()
        database.query(
            "UPDATE builds SET retired_at = ?"
            " WHERE retired_at IS NULL AND id NOT IN (SELECT build_id FROM heads)",
            (time.time_ns(),),
        )
        leases = live_leases(warehouse.lease_folder)
        leases.pop(warehouse.lease, None)
        # Whoever came after a build was retired has never seen it.
        database.query(
            "DELETE FROM builds WHERE retired_at <= ? AND id NOT IN (SELECT build_id FROM heads)",
            (min(leases.values(), default=time.time_ns()),),
        )
        kept = {file for (file,) in database.query("SELECT value FROM builds, json_each(files)")}

    removed = size = 0
    for path in files:
        ours = _LEASE_IN_NAME.match(path.name)
        if ours and ours[1] not in leases and f"data/{path.name}" not in kept:
            try:
                size += path.stat().st_size
                path.unlink()
            except FileNotFoundError:  # Another collector was first.
                continue
            removed += 1
    for folder in scratch:
        if folder.name not in leases and folder.name != warehouse.lease:
            shutil.rmtree(folder, ignore_errors=True)
    return Collected(removed, size)
