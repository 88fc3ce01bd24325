"""Who is using the warehouse now, so that no file is removed from under them.

A lease is a locked file. The system lets go of the lock when its process dies, however it dies.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout


@contextmanager
def hold_lease(folder: Path) -> Iterator[str]:
    name = f"{time.time_ns():x}_{os.urandom(4).hex()}"
    lock = FileLock(folder / name, thread_local=False)
    with _registry(folder):
        lock.acquire()
    try:
        yield name
    finally:
        with _registry(folder):
            lock.release()
            (folder / name).unlink(missing_ok=True)


def live_leases(folder: Path) -> dict[str, int]:
    """When each lease that is still held was taken. Those of dead processes are cleared away."""
    live = {}
    with _registry(folder):
        for path in folder.glob("*_*"):
            try:
                FileLock(path).acquire(blocking=False).lock.release()
            except Timeout:
                live[path.name] = int(path.name.partition("_")[0], 16)
            else:
                path.unlink(missing_ok=True)
    return live


def _registry(folder: Path) -> FileLock:
    # Otherwise a lease that exists but is not locked yet would look like a dead one.
    return FileLock(folder / "registry", poll_interval=0.002)
