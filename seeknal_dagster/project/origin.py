"""Where a piece of configuration was written, so that a fault can point to its line."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import yaml

from seeknal_dagster.errors import Fault

KeyPath = Sequence[str | int]


@dataclass(frozen=True)
class Origin:
    file: str
    """Relative to the project, with forward slashes."""
    line: int | None = None
    """Given for code. In YAML, lines are looked up only when there is a fault to report."""
    yaml_text: str | None = field(default=None, repr=False)
    document: int = 0
    prefix: tuple[str | int, ...] = ()

    def below(self, *keys: str | int) -> Origin:
        return replace(self, prefix=(*self.prefix, *keys))

    def fault(self, message: str, path: KeyPath = (), near: str | None = None) -> Fault:
        return Fault(message, self.file, self.line_of(path, near))

    def line_of(self, path: KeyPath = (), near: str | None = None) -> int | None:
        """The line of the deepest key of `path` that exists, or of `near` within its value."""
        if self.yaml_text is None:
            return self.line
        node = _composed(self.yaml_text)[self.document]
        line = node.start_mark.line
        for key in (*self.prefix, *path):
            if found := _child(node, key):
                line, node = found
        if near:
            lines = _lines(self.yaml_text)[line : node.end_mark.line + 1]
            line = next((at for at, text in enumerate(lines, line) if near in text), line)
        return int(line) + 1


@lru_cache(maxsize=8)  # One file may hold thousands of nodes, each with a fault.
def _composed(text: str) -> list[yaml.Node]:
    return list(yaml.compose_all(text, yaml.CSafeLoader))


@lru_cache(maxsize=8)
def _lines(text: str) -> list[str]:
    return text.splitlines()


def _child(node: yaml.Node, key: str | int) -> tuple[int, yaml.Node] | None:
    if isinstance(node, yaml.MappingNode):
        for name, value in node.value:
            if name.value == key:
                return name.start_mark.line, value
    elif isinstance(node, yaml.SequenceNode) and isinstance(key, int) and key < len(node.value):
        return node.value[key].start_mark.line, node.value[key]
    return None
