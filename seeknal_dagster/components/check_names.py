"""Keeping the names of one node's checks apart."""

from collections.abc import Iterable
from itertools import chain, count


def numbered(stems: Iterable[str]) -> tuple[str, ...]:
    """A name holds no position, so that adding a check leaves the others' histories alone.

    >>> numbered(["unique_id", "positive", "unique_id"])
    ('unique_id', 'positive', 'unique_id_2')
    """
    names: list[str] = []
    for stem in stems:
        candidates = chain([stem], (f"{stem}_{number}" for number in count(2)))
        names.append(next(name for name in candidates if name not in names))
    return tuple(names)
