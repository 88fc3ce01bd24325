"""The dependencies between nodes."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from seeknal_dagster.errors import Fault, did_you_mean
from seeknal_dagster.project.limits import MAX_NODES
from seeknal_dagster.project.node import Node

Edges = Mapping[str, Collection[str]]

_MOST_HINTS = 20


class Graph:
    def __init__(self, parents: Edges) -> None:
        self.parents = parents

    @classmethod
    def of(cls, nodes: Mapping[str, Node]) -> Graph:
        return cls({id: [up for up in node.upstream if up in nodes] for id, node in nodes.items()})

    @cached_property
    def children(self) -> Edges:
        children: dict[str, list[str]] = {id: [] for id in self.parents}
        for child, parents in self.parents.items():
            for parent in parents:
                children[parent].append(child)
        return children

    @cached_property
    def order(self) -> tuple[str, ...]:
        """Every node, after all of its parents."""
        return tuple(TopologicalSorter(self.parents).static_order())

    def with_ancestors(self, ids: Iterable[str]) -> set[str]:
        return _reachable(ids, self.parents)

    def with_descendants(self, ids: Iterable[str]) -> set[str]:
        return _reachable(ids, self.children)

    def depth(self) -> int:
        """The number of nodes in the longest chain."""
        depths: dict[str, int] = {}
        for id in self.order:
            depths[id] = 1 + max((depths[parent] for parent in self.parents[id]), default=0)
        return max(depths.values(), default=0)

    def cycles(self) -> Iterator[list[str]]:
        """Cycles that share no node, each as a path that ends where it starts."""
        remaining = dict(self.parents)
        while True:
            try:
                TopologicalSorter(remaining).prepare()
            except CycleError as error:
                yield error.args[1]
                remaining.update(dict.fromkeys(error.args[1], ()))
            else:
                return


def _reachable(start: Iterable[str], edges: Edges) -> set[str]:
    found = set(start)
    pending = list(found)
    while pending:
        new = set(edges[pending.pop()]) - found
        found |= new
        pending += new
    return found


def index_nodes(declared: Iterable[Node], faults: list[Fault]) -> dict[str, Node]:
    nodes: dict[str, Node] = {}
    folded: dict[str, Node] = {}
    for node in declared:
        # SQL ignores letter case, so ids that differ only in it would name one table.
        first = folded.setdefault(node.id.lower(), node)
        if first is node:
            nodes[node.id] = node
        else:
            place = f"{first.origin.file}:{first.origin.line_of(['name'])}"
            message = f"{node.id} repeats {first.id}, defined in {place}. Rename one of them."
            faults.append(node.origin.fault(message, ["name"]))
    if len(nodes) > MAX_NODES:
        faults.append(Fault(f"There are more than {MAX_NODES:,} nodes. Split the project."))
        return {}
    return {id: _depend_on_owners(node, nodes) for id, node in nodes.items()}


def owner_of(table_id: str, nodes: Mapping[str, Node]) -> str | None:
    """The node that builds a table: `transform.x` for `transform.x` or `transform.x_history`."""
    if table_id in nodes:
        return table_id
    candidate = table_id
    while candidate := candidate.rpartition("_")[0]:
        if candidate in nodes and nodes[candidate].config.get("steps"):
            return candidate
    return None


def _depend_on_owners(node: Node, nodes: Mapping[str, Node]) -> Node:
    if all(id in nodes for id in node.upstream):
        return node
    owners = dict.fromkeys(owner_of(id, nodes) or id for id in node.upstream)
    return replace(node, upstream=tuple(owners))


def unknown_input(node: Node, reference: str, known: Collection[str]) -> Fault:
    same_name = [id for id in known if id.partition(".")[2] == reference]
    hint = f" Did you mean: {same_name[0]}?" if same_name else did_you_mean(reference, known)
    message = f"{node.id} reads '{reference}', which is not a node."
    return node.origin.fault(message + hint, ["inputs"], near=reference)


def graph_faults(nodes: Mapping[str, Node], unreadable: Collection[str] = ()) -> Iterator[Fault]:
    """Unknown inputs and cycles. `unreadable` are ids whose own fault is already reported."""
    unknown = (
        (node, reference)
        for node in nodes.values()
        for reference in node.upstream
        if reference not in nodes and reference not in unreadable
    )
    for count, (node, reference) in enumerate(unknown):
        # A hint is a search of every node, which thousands of faults could not each afford.
        yield unknown_input(node, reference, nodes if count < _MOST_HINTS else ())
    for cycle in Graph.of(nodes).cycles():
        message = f"These nodes form a cycle: {' -> '.join(cycle)}. Remove one of the inputs."
        yield nodes[cycle[1]].origin.fault(message, ["inputs"], near=cycle[0])
