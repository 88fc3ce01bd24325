"""Results that are slow to work out, kept in `target/` between runs. Losing them is harmless."""

import json
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from seeknal_dagster.atomic import replacing


class Cache:
    """One value for each name, which counts only while its stamp is the same."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._is_changed = False

    @cached_property
    def _entries(self) -> dict[str, Any]:
        with suppress(OSError, ValueError, TypeError):
            return dict(json.loads(self._path.read_bytes()))
        return {}

    def get(self, name: str, stamp: str) -> Any:
        match self._entries.get(name):
            case [saved_stamp, value] if saved_stamp == stamp:
                return value
        return None

    def put(self, name: str, stamp: str, value: Any) -> None:
        self._entries[name] = [stamp, value]
        self._is_changed = True

    def save(self) -> None:
        if self._is_changed:
            with suppress(OSError), replacing(self._path) as draft:
                draft.write_text(json.dumps(self._entries))
            self._is_changed = False
