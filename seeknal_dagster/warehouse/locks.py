"""Keeping writers apart: one for each slot, and none while pointers are moved wholesale.

A writer takes its slot's lock first and the state's second. A move of pointers holds the state's,
and so never waits for a slot's.
"""

import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from seeknal_dagster.digests import digest
from seeknal_dagster.warehouse.records import Slot
from seeknal_dagster.warehouse.warehouse import Warehouse

LOG = logging.getLogger("seeknal_dagster")

_POLL_SECONDS = 0.01


@contextmanager
def writer_lock(warehouse: Warehouse, environment: str, slot: Slot) -> Iterator[None]:
    """Nobody else moves the slot's pointer during the block."""
    path = warehouse.lock_folder / f"{digest(environment)}.{digest(slot)}"
    with FileLock(path, poll_interval=_POLL_SECONDS):
        with warehouse.database.transaction():
            pass  # A move that found this lock free has now been committed.
        yield


@contextmanager
def without_writers(warehouse: Warehouse, environments: Collection[str]) -> Iterator[None]:
    """A transaction that begins once no build of these environments is in flight."""
    has_said_so = False
    while True:
        with warehouse.database.transaction():
            if (held := _held_lock(warehouse, environments)) is None:
                yield
                return
        if not has_said_so:
            LOG.info("Waiting for a build that is in flight.")
            has_said_so = True
        with FileLock(held, poll_interval=_POLL_SECONDS):
            pass


def _held_lock(warehouse: Warehouse, environments: Collection[str]) -> Path | None:
    """One at a time, since there may be more slots than a process may have open files."""
    for environment in environments:
        for path in warehouse.lock_folder.glob(f"{digest(environment)}.*"):
            try:
                FileLock(path).acquire(blocking=False).lock.release()
            except Timeout:
                return path
    return None
