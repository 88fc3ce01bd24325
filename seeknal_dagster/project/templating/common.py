"""Common config: keys for `{{ }}`, and catalogue entries, which are nodes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, StringConstraints

from seeknal_dagster.errors import Fault, ProjectError
from seeknal_dagster.models import OpenModel
from seeknal_dagster.project.node import Form, Node, read_node
from seeknal_dagster.project.origin import Origin
from seeknal_dagster.project.validation import validate
from seeknal_dagster.project.yaml_files import YAML_SUFFIXES, Document, read_documents

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class _Entry(OpenModel):
    id: Text

    def keys(self) -> dict[str, str]:
        return {}


class _SourceKeys(_Entry):
    ref: Text
    params: dict[str, str] = Field(default_factory=dict)

    def keys(self) -> dict[str, str]:
        values = {**self.params, "ref": self.ref}
        return {f"{self.id}.{name}": value for name, value in values.items()}


class _RuleKey(_Entry):
    value: Text

    def keys(self) -> dict[str, str]:
        return {f"rules.{self.id}": self.value}


class _SnippetKey(_Entry):
    sql: Text

    def keys(self) -> dict[str, str]:
        return {f"transforms.{self.id}": self.sql}


_KEY_FORMAT: dict[str, type[_Entry]] = {
    "sources": _SourceKeys,
    "rules": _RuleKey,
    "transformations": _SnippetKey,
}
# For each list: the kind of its nodes, and the key that marks an entry as the catalogue's.
_CATALOGUE_FORMAT = {
    "sources": ("source", "source"),
    "rules": ("rule", "rule"),
    "transformations": ("transform", "className"),
    "aggregations": ("aggregation", "id"),
}


@dataclass
class CommonConfig:
    keys: dict[str, str] = field(default_factory=dict)
    origins: dict[str, Origin] = field(default_factory=dict)
    nodes: list[Node] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    warnings: list[Fault] = field(default_factory=list)


def common_files(root: Path) -> list[Path]:
    candidates = [root / "common.yml", *sorted((root / "seeknal" / "common").glob("[!.]*"))]
    return [path for path in candidates if path.suffix in YAML_SUFFIXES and path.is_file()]


def read_common_config(root: Path) -> CommonConfig:
    common = CommonConfig()
    for path in common_files(root):
        holds_keys = path.stem in _KEY_FORMAT
        try:
            for document in read_documents(path, path.relative_to(root).as_posix()):
                for list_name, entry, origin in _entries(document, strict=holds_keys):
                    _add_entry(common, list_name, entry, origin, holds_keys=holds_keys)
        except ProjectError as error:
            is_ours = holds_keys or path.parent == root
            (common.faults if is_ours else common.warnings).extend(error.faults)
    return common


def _entries(document: Document, *, strict: bool) -> Iterator[tuple[str, Any, Origin]]:
    if not isinstance(document.value, dict):
        if strict:
            message = "Expected `sources:`, `rules:` or `transformations:` above the entries."
            raise ProjectError([document.origin.fault(message)])
        return
    for list_name in _CATALOGUE_FORMAT:
        entries = document.value.get(list_name) or []
        if not isinstance(entries, list):
            message = f"`{list_name}` must be a list. Start each entry with `- id:`."
            raise ProjectError([document.origin.fault(message, [list_name])])
        for index, entry in enumerate(entries):
            yield list_name, entry, document.origin.below(list_name, index)


def _add_entry(
    common: CommonConfig, list_name: str, entry: Any, origin: Origin, *, holds_keys: bool
) -> None:
    kind, marker = _CATALOGUE_FORMAT[list_name]
    key_format = _KEY_FORMAT.get(list_name, _Entry)
    is_catalogued = isinstance(entry, dict) and marker in entry
    try:
        if is_catalogued:
            document = {**entry, "kind": kind, "name": validate(_Entry, entry, origin).id}
            del document["id"]
            form: Form = "yaml" if kind == "source" else "definition"
            common.nodes.append(read_node(document, origin, form))
        if holds_keys and (not is_catalogued or {"ref", "value", "sql"} & entry.keys()):
            for key, value in validate(key_format, entry, origin).keys().items():
                if key in common.keys:
                    common.warnings.append(origin.fault(f"This replaces an earlier '{key}'."))
                common.keys[key], common.origins[key] = value, origin
    except ProjectError as error:
        common.faults += error.faults
