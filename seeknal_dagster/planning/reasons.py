"""Saying in a user's words why a build no longer stands."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from seeknal_dagster.planning.lineage import columns_read
from seeknal_dagster.planning.tasks import Task
from seeknal_dagster.warehouse.records import Fingerprint, InputState

_MOST_NAMED = 5


def own_changes(then: Fingerprint, now: Fingerprint) -> list[str]:
    reasons = []
    if fields := _differing(then.fields, now.fields):
        shared = [name for name in then.substituted if name in now.substituted]
        substituted = _differing(then.substituted, now.substituted)
        edited = [key for key in fields if then.written.get(key, "") != now.written.get(key)]
        if edited:  # Then a placeholder that came or went is only part of the edit.
            substituted = [name for name in substituted if name in shared]
        reasons += [f"{name} changed" for name in substituted]
        reasons += map(_field_changed, edited or ([] if substituted else fields))
    outside = [
        f"{name} " + ("was added" if name not in then.outside else _fate(name, now.outside))
        for name in _differing(then.outside, now.outside)
    ]
    return list(dict.fromkeys([*reasons, *_shortened(outside)]))


def input_changes(
    task: Task, then: Mapping[str, InputState], now: Mapping[str, InputState]
) -> Iterator[str]:
    for node_id, current in now.items():
        seen = then.get(node_id)
        if seen is not None and seen.version != current.version:
            yield from reading_reasons(task, node_id, _changed_columns(seen, current))


def reading_reasons(task: Task, node_id: str, changed: set[str] | None) -> list[str]:
    """Why a task must run when these columns of an input change; None means its rows do."""
    read = columns_read(task) if changed else None
    if changed is None or read is None:
        return [f"{node_id} changed"]
    return _shortened(
        [f"reads {node_id}.{name}" for name in sorted(changed) if name.lower() in read]
    )


def _changed_columns(then: InputState, now: InputState) -> set[str] | None:
    if then.rows != now.rows or then.column_versions is None or now.column_versions is None:
        return None
    changed = set(_differing(then.column_versions, now.column_versions))
    return changed or None  # With none changed, the columns were put in another order.


def _differing(then: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    return [] if then == now else [key for key in {**now, **then} if then.get(key) != now.get(key)]


def _field_changed(key: str) -> str:
    return "its SQL changed" if key == "transform" else f"its {key.replace('_', ' ')} changed"


def _fate(name: str, now: Mapping[str, str]) -> str:
    return "changed" if name in now else "was removed"


def _shortened(reasons: list[str], most: int = _MOST_NAMED) -> list[str]:
    extra = len(reasons) - most
    return [*reasons[:most], f"and {extra} more"] if extra > 1 else reasons


def by_partition(reasons: Mapping[Task, Sequence[str]]) -> list[str]:
    """Say each reason once, with the partitions that it holds for."""
    starts = defaultdict(list)
    for task, found in reasons.items():
        for reason in found:
            starts[reason].append(task.slot.start)
    return _shortened([reason + _which(each) for reason, each in starts.items()], 2 * _MOST_NAMED)


def _which(starts: list[str]) -> str:
    if len(starts) > 1:
        return f" ({len(starts):,} partitions, {starts[0]} to {starts[-1]})"
    return f" (partition {starts[0]})" if starts[0] else ""
