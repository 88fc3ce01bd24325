"""Switching production to an environment's builds."""

from collections.abc import Iterable, Iterator, Mapping

from seeknal_dagster.errors import UsageError
from seeknal_dagster.project.settings import PRODUCTION
from seeknal_dagster.warehouse.environments import check_idle, clear_pointers
from seeknal_dagster.warehouse.locks import without_writers
from seeknal_dagster.warehouse.records import Head, Slot
from seeknal_dagster.warehouse.state import State
from seeknal_dagster.warehouse.warehouse import Warehouse


def promote(warehouse: Warehouse, state: State) -> list[str]:
    """Point production at an environment's builds, all at once. Returns the nodes that moved."""
    if state.is_production:
        raise UsageError("Name the environment to promote, not production itself.")
    name, production = state.environment, state.production
    again = f"Run `run --env {name}`, then promote again."
    with without_writers(warehouse, [PRODUCTION, name]):
        check_idle(warehouse, name)
        if failed := state.failures():
            raise UsageError(f"In '{name}', the last build of {_named(failed)} failed. {again}")
        heads, current = state.heads(), production.heads()
        if moved_on := list(_with_later_loads(current, heads)):
            raise UsageError(
                f"Production's history of {_named(moved_on)} has moved on since '{name}' "
                "forked, and promoting would lose those loads. "
                f"Start afresh with `gc --drop-env {name}`. {again}"
            )
        if lost := [slot for slot, head in heads.items() if not warehouse.has_files(head.build)]:
            raise UsageError(f"In '{name}', the files of {_named(lost)} are gone. {again}")
        moved = [
            slot
            for slot, head in heads.items()
            if slot not in current or current[slot].build.id != head.build.id
        ]
        for slot in moved:
            production.publish(Head(heads[slot].build))
        clear_pointers(state)
    return list(dict.fromkeys(slot.node_id for slot in moved))


def _with_later_loads(
    production: Mapping[Slot, Head], heads: Mapping[Slot, Head]
) -> Iterator[Slot]:
    """Production's histories that hold a load which the environment has never seen."""
    newest_first = sorted(heads.values(), key=lambda head: head.build.built_at, reverse=True)
    oldest = {head.build.node_id: head.build for head in newest_first}
    for slot, head in production.items():
        build, first = head.build, oldest.get(slot.node_id)
        if first is None or not build.keeps_history:
            continue
        if slot in heads:
            if build.version not in (heads[slot].forked_from, heads[slot].build.version):
                yield slot
        # Partitions of another scheme replace all of these, and have no fork to compare.
        elif first.slot.scheme != slot.scheme and build.built_at > first.built_at:
            yield slot


def _named(slots: Iterable[Slot]) -> str:
    return ", ".join(dict.fromkeys(slot.node_id for slot in slots))
