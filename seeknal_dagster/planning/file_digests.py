"""Digests of data files, remembered so that a large unchanged file is not read again."""

import json
import time
from contextlib import suppress
from pathlib import Path

from seeknal_dagster.atomic import replacing
from seeknal_dagster.digests import digest, digest_file

# Below this, reading a file costs about as much as remembering it.
_SMALL_BYTES = 64 * 1024
# A file may be written twice within one tick of a coarse clock, and look untouched.
_SETTLED_NANOSECONDS = 2 * 10**9


def file_signature(path: Path) -> tuple[int, ...]:
    """Changes with every write: programs can set the modification time, but not the change time."""
    status = path.stat()
    return status.st_size, status.st_ctime_ns, status.st_mtime_ns, status.st_ino


class FileDigests:
    def __init__(self, cache_folder: Path) -> None:
        self._path = cache_folder / "file-digests.json"
        self._saved: dict[str, list[str]] = {}
        with suppress(OSError, ValueError):
            self._saved = dict(json.loads(self._path.read_bytes()))
        self._known = dict(self._saved)

    def of(self, path: Path) -> str:
        signature = file_signature(path)
        size, changed_at = signature[:2]
        if size < _SMALL_BYTES:
            return digest_file(path)
        # A path may hold an environment value, so it is not written down.
        key, stamp = digest(str(path)), digest(signature)
        if (known := self._known.get(key)) and known[0] == stamp:
            return known[1]
        is_settled = time.time_ns() - changed_at > _SETTLED_NANOSECONDS
        content = digest_file(path)
        if is_settled:
            self._known[key] = [stamp, content]
        return content

    def save(self) -> None:
        if self._known != self._saved:
            with suppress(OSError), replacing(self._path) as draft:  # It is only a cache.
                draft.write_text(json.dumps(self._known))
            self._saved = dict(self._known)
