"""Keeping Python's cycle collector from walking Dagster's large heap again and again."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Literal

_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000


@cache
def exempt_long_lived(stage: Literal["loading", "running"]) -> None:
    """Modules and definitions live to the end, yet each full collection walks them all.

    That is a fifth of a short run. It is done once a stage, so later garbage is collected.
    """
    gc.freeze()


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """At its usual pace the collector takes a tenth of a run of small assets."""
    usual = gc.get_threshold()
    gc.set_threshold(max(usual[0], _ALLOCATIONS_BETWEEN_COLLECTIONS), *usual[1:])
    try:
        yield
    finally:
        gc.set_threshold(*usual)
