"""Digests of data files, remembered so that a large unchanged file is not read again."""

import time
from pathlib import Path

from seeknal_dagster.digests import digest, digest_file
from seeknal_dagster.planning.cache import Cache

# Below this, reading a file costs about as much as remembering it.
_SMALL_BYTES = 64 * 1024
# A file may be written twice within one tick of a coarse clock, and look untouched.
_SETTLED_NANOSECONDS = 2 * 10**9


def file_signature(path: Path) -> tuple[int, ...]:
    """Changes with every write: programs can set the modification time, but not the change time."""
    status = path.stat()
    return status.st_size, status.st_ctime_ns, status.st_mtime_ns, status.st_ino


class FileDigests(Cache):
    def __init__(self, cache_folder: Path) -> None:
        super().__init__(cache_folder / "file-digests.json")

    def of(self, path: Path) -> str:
        signature = file_signature(path)
        size, changed_at = signature[:2]
        if size < _SMALL_BYTES:
            return digest_file(path)
        # A path may hold an environment value, so it is not written down.
        name, stamp = digest(str(path)), digest(signature)
        if known := self.get(name, stamp):
            return str(known)
        is_settled = time.time_ns() - changed_at > _SETTLED_NANOSECONDS
        content = digest_file(path)
        if is_settled:
            self.put(name, stamp, content)
        return content
