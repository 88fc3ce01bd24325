"""Sending what users' code prints and logs to the node's log."""

import logging
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO, cast

from seeknal_dagster.pipeline.runtime.importing import PACKAGE_FOLDER, Workspace

Log = Callable[[int, str], None]
"""Takes a level and a message."""


class _Capture(logging.Handler):
    def __init__(self, workspace: Workspace, log: Log) -> None:
        super().__init__()
        self._workspace, self._log = workspace, log
        self._thread = threading.get_ident()
        self._sending: set[int] = set()
        self.is_open = True

    def wants_this_thread(self) -> bool:
        thread = threading.get_ident()
        if thread in self._sending:  # The log itself writes to a stream, and to the root logger.
            return False
        files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(None))
        return thread == self._thread or any(map(self._workspace.name_of, files))

    def send(self, level: int, message: str) -> None:
        self._sending.add(threading.get_ident())
        try:
            self._log(level, message)
        finally:
            self._sending.discard(threading.get_ident())

    def handle(self, record: logging.LogRecord) -> bool:
        is_ours = record.name.partition(".")[0] == PACKAGE_FOLDER.name
        if wanted := not is_ours and self.wants_this_thread():
            self.send(record.levelno, self.format(record))
        return wanted


class _Stream:
    """Stands in for standard output or error. Other threads still reach the real one."""

    def __init__(self, capture: _Capture, real: TextIO) -> None:
        self._capture, self._real = capture, real
        self._unfinished: dict[int, str] = {}

    def write(self, text: str) -> int:
        if not self._capture.is_open:  # A logging handler of the user's has kept hold of it.
            return sys.stderr.write(text)
        if not self._capture.wants_this_thread():
            return self._real.write(text)
        thread = threading.get_ident()
        lines, _, rest = (self._unfinished.get(thread, "") + text).rpartition("\n")
        self._unfinished[thread] = rest
        if lines.strip():
            self._capture.send(logging.INFO, lines)
        return len(text)

    def writelines(self, lines: list[str]) -> None:
        self.write("".join(lines))

    def flush(self) -> None:
        if self._capture.is_open:
            self._real.flush()

    def isatty(self) -> bool:
        return False

    def finish(self) -> None:
        for rest in filter(str.strip, list(self._unfinished.values())):
            self._capture.send(logging.INFO, rest)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)


@contextmanager
def captured(workspace: Workspace, log: Log) -> Iterator[None]:
    capture, root = _Capture(workspace, log), logging.getLogger()
    out, err = _Stream(capture, sys.stdout), _Stream(capture, sys.stderr)
    handlers, level = list(root.handlers), root.level
    root.addHandler(capture)
    root.setLevel(min(level, logging.INFO))
    try:
        with redirect_stdout(cast(TextIO, out)), redirect_stderr(cast(TextIO, err)):
            yield
    finally:
        root.handlers = handlers
        root.setLevel(level)
        capture.is_open = False
        out.finish()
        err.finish()
