"""How one manifest differs from another."""

from collections.abc import Iterator, Mapping, Sized
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from seeknal_dagster.project.manifests.manifest import Edge, Manifest
from seeknal_dagster.project.node import Node
from seeknal_dagster.sqltext import normalize

_DOCUMENTATION = ("description", "owner", "tags", "columns")
_SHOWN_ELSEWHERE = (*_DOCUMENTATION, "kind", "name")
_CHANGE_NO_DATA = frozenset(
    {"description", "owner", "tags", "config.audits", "config.retries", "config.dagster"}
)


class ChangeCategory(StrEnum):
    """From the mildest to the most severe."""

    METADATA = "metadata"
    NON_BREAKING = "non_breaking"
    BREAKING = "breaking"


class FieldChange(NamedTuple):
    field: str
    old: Any
    new: Any
    category: ChangeCategory


@dataclass(frozen=True)
class NodeChange:
    node_id: str
    fields: tuple[FieldChange, ...]

    @property
    def category(self) -> ChangeCategory:
        return max((change.category for change in self.fields), key=list(ChangeCategory).index)

    @property
    def changed_fields(self) -> list[str]:
        return list(dict.fromkeys(change.field.partition(".")[0] for change in self.fields))


@dataclass(frozen=True)
class ManifestDiff:
    added_nodes: dict[str, Node]
    removed_nodes: dict[str, Node]
    modified_nodes: dict[str, NodeChange]
    added_edges: list[Edge]
    removed_edges: list[Edge]

    @classmethod
    def compare(cls, old: Manifest, new: Manifest) -> ManifestDiff:
        changes = (
            NodeChange(id, tuple(_field_changes(old.nodes[id], node)))
            for id, node in new.nodes.items()
            if id in old.nodes
        )
        old_edges, new_edges = set(old.edges), set(new.edges)
        return cls(
            added_nodes={id: node for id, node in new.nodes.items() if id not in old.nodes},
            removed_nodes={id: node for id, node in old.nodes.items() if id not in new.nodes},
            modified_nodes={change.node_id: change for change in changes if change.fields},
            added_edges=sorted(new_edges - old_edges),
            removed_edges=sorted(old_edges - new_edges),
        )

    def has_changes(self) -> bool:
        return any(vars(self).values())

    def summary(self) -> str:
        counts: dict[str, Sized] = {
            "node(s) added": self.added_nodes,
            "node(s) removed": self.removed_nodes,
            "node(s) modified": self.modified_nodes,
            "edge(s) added": self.added_edges,
            "edge(s) removed": self.removed_edges,
        }
        parts = [f"{len(items)} {label}" for label, items in counts.items() if items]
        return ", ".join(parts) or "No changes"

    def get_nodes_to_rebuild(self, new: Manifest) -> dict[str, ChangeCategory]:
        """The nodes that changed, and all that descend from them, in the order of building."""
        direct = dict.fromkeys(self.added_nodes, ChangeCategory.NON_BREAKING)
        audited = {}
        for id, change in self.modified_nodes.items():
            if change.category != ChangeCategory.METADATA:
                direct[id] = change.category
            elif any(field.field == "config.audits" for field in change.fields):
                audited[id] = change.category
        reached = dict.fromkeys(new.graph.with_descendants(direct), ChangeCategory.NON_BREAKING)
        categories = audited | reached | direct
        return {
            id: categories[id]
            for id in new.graph.order
            if id in categories and (new.nodes[id].form != "definition" or new.graph.children[id])
        }


def _field_changes(old: Node, new: Node) -> Iterator[FieldChange]:
    before, after = _fields(old), _fields(new)
    for field in after | before:
        was, now = before.get(field), after.get(field)
        if _in_order(field, was) != _in_order(field, now):
            yield FieldChange(field, was, now, _category(field, was, now))


def _fields(node: Node) -> dict[str, Any]:
    config = {key: value for key, value in node.config.items() if key not in _SHOWN_ELSEWHERE}
    config["inputs"] = list(dict.fromkeys([*node.inputs, *sorted(node.upstream)]))
    return {
        "description": node.description,
        "owner": node.owner,
        "tags": list(node.tags),
        "columns": dict(node.columns),
        **{f"config.{key}": value for key, value in config.items() if value not in ({}, [])},
    }


def _in_order(field: str, value: Any) -> Any:
    """The order of `features` is the order of columns, although mappings compare without it."""
    return list(value.items()) if field == "config.features" and isinstance(value, dict) else value


def _category(field: str, was: Any, now: Any) -> ChangeCategory:
    is_sql = field == "config.transform" and isinstance(was, str) and isinstance(now, str)
    if field in _CHANGE_NO_DATA or (is_sql and normalize(was) == normalize(now)):
        return ChangeCategory.METADATA
    if field == "columns":
        breaks = any(text.lower() != now.get(name, "\0").lower() for name, text in was.items())
    elif field in ("config.inputs", "config.features"):
        breaks = bool(_names(was) - _names(now))
    else:
        breaks = field == "config.entity" or (is_sql and _drops_a_column(was, now))
    return ChangeCategory.BREAKING if breaks else ChangeCategory.NON_BREAKING


def _names(entries: Any) -> set[str]:
    if not isinstance(entries, Mapping | list):
        return set()
    return {str(entry.get("name") if isinstance(entry, dict) else entry) for entry in entries}


def _drops_a_column(old_sql: str, new_sql: str) -> bool:
    import sqlglot

    try:
        old, new = (sqlglot.parse_one(sql, dialect="duckdb") for sql in (old_sql, new_sql))
    except sqlglot.errors.SqlglotError, RecursionError:
        return False
    if not (isinstance(old, sqlglot.exp.Query) and isinstance(new, sqlglot.exp.Query)):
        return False
    before, after = ({name.lower() for name in query.named_selects} for query in (old, new))
    return "*" not in after and bool(before - after - {"*"})
