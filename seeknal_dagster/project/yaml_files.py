"""Reading YAML as its author meant it."""

import re
from collections.abc import Hashable, Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from seeknal_dagster.errors import Fault, ProjectError
from seeknal_dagster.project.limits import MAX_NODES, MAX_TEXT_BYTES, MAX_YAML_DEPTH
from seeknal_dagster.project.origin import Origin

YAML_SUFFIXES = (".yml", ".yaml")

_TOO_LARGE = f"larger than the limit of {MAX_TEXT_BYTES >> 20} MB. Split it into several files."
_OCTAL_OR_BASE_60 = re.compile(r"[-+]?0[0-9_]+|.*:.*")


class Document(NamedTuple):
    value: Any
    origin: Origin


class _Loader(yaml.CSafeLoader):
    """YAML 1.1, except that keys, dates, `00420` and `12:30` keep their text."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.repeated_keys: list[yaml.ScalarNode] = []

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise yaml.MarkedYAMLError(
                    problem="a key must be text; put quotes around a value that starts with {{",
                    problem_mark=key.start_mark,
                )
            if key.value in seen:
                self.repeated_keys.append(key)
            seen.add(key.value)
        self.flatten_mapping(node)
        return {key.value: self.construct_object(value, deep) for key, value in node.value}

    def construct_number(self, node: yaml.ScalarNode) -> Any:
        if _OCTAL_OR_BASE_60.fullmatch(node.value):
            return node.value
        try:
            return yaml.SafeLoader.yaml_constructors[node.tag](self, node)
        except ValueError:  # The resolver takes `0x_` for a number.
            return node.value


for _tag in ("int", "float"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _Loader.construct_number)
for _tag in ("timestamp", "value", "binary"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", lambda _, node: node.value)


def read_documents(path: Path, name: str) -> tuple[Document, ...]:
    """The documents of a file, without the empty ones. Callers must not change them."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise ProjectError([Fault(f"Cannot read the file: {error.strerror}.", name)]) from error
    return parse_documents(content, name)


def read_existing(root: Path, paths: Iterable[Path]) -> list[Document]:
    return [
        document
        for path in paths
        if path.is_file()
        for document in read_documents(path, path.name if path.parent == root else str(path))
    ]


@lru_cache(maxsize=MAX_NODES)  # A sensor reads the same files on every tick.
def parse_documents(content: bytes, name: str) -> tuple[Document, ...]:
    if len(content) > MAX_TEXT_BYTES:
        raise ProjectError([Fault(f"The file is {_TOO_LARGE}", name, 1)])
    try:
        text = content.decode("utf-8-sig")
        _check_expanded_size(text, name)
        loader, values = _Loader(text), []
        while loader.check_data():  # type: ignore[no-untyped-call]
            values.append(loader.get_data())
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ProjectError(
            [Fault("The file is not UTF-8. Save it as UTF-8.", name, line)]
        ) from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = " ".join(part for part in (error.problem, error.context) if part)
        raise ProjectError(
            [Fault(f"Invalid YAML: {cause}. {_remedy(text, line)}", name, line)]
        ) from None
    except yaml.YAMLError as error:
        raise ProjectError([Fault(f"Invalid YAML: {error}".split("\n")[0], name, 1)]) from None
    if loader.repeated_keys:
        raise ProjectError(
            Fault(f"The key '{key.value}' is repeated. Keep one.", name, key.start_mark.line + 1)
            for key in loader.repeated_keys
        )
    return tuple(
        Document(value, Origin(name, yaml_text=text, document=index))
        for index, value in enumerate(values)
        if value is not None
    )


def _remedy(text: str, line: int) -> str:
    """An editor shows neither of these characters, and the parser may stop a line after one."""
    near = "\n".join(text.splitlines()[max(line - 2, 0) : line])
    if re.search(r"^ *\t", near, re.MULTILINE):
        return "Indent with spaces, not tabs."
    if "\u00a0" in near:
        return "Replace the no-break space around this line with a plain one."
    return "Check the indentation and quotes around this line."


def _check_expanded_size(text: str, name: str) -> None:
    """Measure from events, since building a deep or self-multiplying value is what hurts."""
    if "&" not in text and sum(map(text.count, "[{-:?")) <= MAX_YAML_DEPTH:
        return
    size = 0
    anchored: dict[str | None, int] = {}
    open_collections: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, yaml.CSafeLoader):
        if isinstance(event, yaml.ScalarEvent):
            anchored[event.anchor] = len(event.value) + 1
            size += len(event.value) + 1
        elif isinstance(event, yaml.AliasEvent):
            size += anchored.get(event.anchor, 0)
        elif isinstance(event, yaml.CollectionStartEvent):
            anchored[event.anchor] = MAX_TEXT_BYTES  # An alias inside its own anchor never ends.
            open_collections.append((event.anchor, size))
            size += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, size_before = open_collections.pop()
            anchored[anchor] = size - size_before
        if size > MAX_TEXT_BYTES:
            problem = f"With its aliases expanded, the file is {_TOO_LARGE}"
        elif len(open_collections) > MAX_YAML_DEPTH:
            problem = f"The YAML is nested more than {MAX_YAML_DEPTH} deep. Flatten it."
        else:
            continue
        raise ProjectError(
            [Fault(problem, name, event.start_mark.line + 1 if event.start_mark else 1)]
        )
