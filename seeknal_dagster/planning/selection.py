"""Which nodes a run is about."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from seeknal_dagster.errors import UsageError, did_you_mean
from seeknal_dagster.project.node import KINDS
from seeknal_dagster.project.project import Project


@dataclass(frozen=True)
class Scope:
    nodes: frozenset[str]
    """Each is built if it is out of date."""
    forced: frozenset[str] = frozenset()
    """These are built in any case."""
    reset: frozenset[str] = frozenset()
    """These start again from no history."""


def select(
    project: Project,
    *,
    full: bool = False,
    nodes: Sequence[str] = (),
    tags: Sequence[str] = (),
    exclude_tags: Sequence[str] = (),
    types: Sequence[str] = (),
    reset: Sequence[str] = (),
) -> Scope:
    graph = project.graph
    _check_known("type", types, KINDS)
    _check_known("tag", tags, project.tags)

    named = graph.with_descendants(id for name in nodes for id in find_nodes(project, name))
    chosen = (named | tagged(project, tags)) if nodes or tags else set(project.nodes)
    if types:
        chosen = {id for id in chosen if project.nodes[id].kind in types}
    excluded = tagged(project, exclude_tags)
    resetting = frozenset(find_node(project, name) for name in reset)
    chosen = (chosen - excluded) | resetting
    scope = (graph.with_ancestors(chosen) - excluded) | resetting
    forced = chosen if full else (named & chosen) | resetting
    return Scope(frozenset(scope), frozenset(forced), resetting)


def tagged(project: Project, tags: Collection[str]) -> set[str]:
    return {id for id, node in project.nodes.items() if any(tag in tags for tag in node.tags)}


def find_nodes(project: Project, name: str) -> list[str]:
    """The node with this id, or every node with this bare name or in this file."""
    if name in project.nodes:
        return [name]
    found = [id for id, node in project.nodes.items() if name in (node.name, node.file_path)]
    if not found:
        names = [*project.nodes, *(node.name for node in project.nodes.values())]
        raise UsageError(f"There is no node '{name}'.{did_you_mean(name, dict.fromkeys(names))}")
    return found


def find_node(project: Project, name: str) -> str:
    found = find_nodes(project, name)
    if len(found) > 1:
        raise UsageError(f"Several nodes are named '{name}'. Give one of {', '.join(found)}.")
    return found[0]


def _check_known(what: str, given: Sequence[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            hint = did_you_mean(name, known) or f" Known: {', '.join(sorted(known)) or 'none'}."
            raise UsageError(f"No node has the {what} '{name}'.{hint}")
