"""The code that a node depends on: part of its own file, and the modules that this imports."""

import ast
import os
import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from seeknal_dagster.digests import digest
from seeknal_dagster.pipeline.analysis.reach import Statement, reached
from seeknal_dagster.pipeline.analysis.syntax import Module, argument, parse_module, walk
from seeknal_dagster.pipeline.analysis.traits import ANY, Traits
from seeknal_dagster.pipeline.runtime.failures import CodeError
from seeknal_dagster.pipeline.runtime.importing import NEVER_THE_PROJECTS

_IMPORTERS = ("importlib.import_module", "__import__")
_LOADERS = ("importlib.util.spec_from_file_location", "runpy.run_path", "runpy.run_module")
_NO_CODE = ("target", "warehouse", "node_modules", "site-packages")


@dataclass
class Code:
    digests: dict[str, str] = field(default_factory=dict)
    """By file. Comments, formatting and documentation are no part of them."""
    traits: Traits = field(default_factory=Traits)


class CodeReader:
    """Reads a project's Python files, each once, and remembers where it looked."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.seen: dict[str, bytes | None] = {}
        """None where there is no file. Under `ANY`, the list of all files if that was needed."""

    def read(self, file: str) -> bytes | None:
        if file not in self.seen:
            if file == ANY:
                self.seen[file] = "\n".join(self._every_file).encode()
            else:
                path = self._root / file
                self.seen[file] = path.read_bytes() if path.is_file() else None
        return self.seen[file]

    @property
    def sources(self) -> dict[str, bytes]:
        return {file: text for file, text in self.seen.items() if text is not None and file != ANY}

    def module(self, file: str) -> Module:
        return parse_module(file, self.read(file) or b"")

    def of_file(
        self, file: str, names: Iterable[str] | None = None, *, effects: bool = True
    ) -> Code:
        """What some top-level names of a file need, or the whole file."""
        statements = reached(self.module(file), names, effects=effects)
        return self._follow({file: statements}, [], posixpath.dirname(file))

    def of_modules(self, names: Iterable[str]) -> Code:
        return self._follow({}, list(names), "")

    def _follow(self, found: dict[str, list[Statement]], imports: list[str], folder: str) -> Code:
        code, folders = Code(), {"", folder}
        pending = list(found)
        whole: set[str] = set()
        while True:
            for file in pending:
                module, nodes = self.module(file), [each.node for each in found[file]]
                code.digests[file] = digest([each.text for each in found[file] if each.text])[:16]
                code.traits.add(module, nodes)
                imports += _imports(module, nodes)
                if any(module.dotted(node) == "sys.path" for node in walk(nodes)):
                    folders.update(self._every_folder())
            files = {file for name in set(imports) for file in self._files_of(name, folders)}
            pending = []
            for file in sorted(files - whole):
                whole.add(file)
                try:
                    found[file] = reached(self.module(file), None)
                    pending.append(file)
                except CodeError:  # Importing it reports that, if it is ever imported.
                    code.digests[file] = digest(self.read(file))[:16]
            if not pending:
                return code

    def _files_of(self, name: str, folders: Iterable[str]) -> list[str]:
        if name == ANY:
            self.read(ANY)
            return self._every_file
        parts = name.split(".")
        if parts[0] in NEVER_THE_PROJECTS:
            return []
        candidates = (
            posixpath.join(folder, *parts[: depth + 1]) + ending
            for folder in folders
            for depth in range(len(parts))
            for ending in (".py", "/__init__.py")
        )
        return [file for file in candidates if self.read(file) is not None]

    def _every_folder(self) -> set[str]:
        self.read(ANY)
        return {str(up) for file in self._every_file for up in Path(file).parents} - {"."}

    @cached_property
    def _every_file(self) -> list[str]:
        found = []
        for folder, subfolders, files in os.walk(self._root):
            subfolders[:] = [
                name
                for name in subfolders
                if not (name.startswith(".") or name in _NO_CODE)
                and not Path(folder, name, "pyvenv.cfg").exists()
            ]
            here = Path(folder).relative_to(self._root)
            found += [(here / name).as_posix() for name in files if name.endswith(".py")]
        return sorted(found)


def _imports(module: Module, nodes: Iterable[ast.AST]) -> Iterator[str]:
    """Every dotted name that may be a module, also those imported inside functions."""
    for node in walk(nodes):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = module.file.split("/")[: -node.level] if node.level else []
            base = [*package, *filter(None, [node.module])]
            yield from (".".join([*base, alias.name]) for alias in node.names)
        elif isinstance(node, ast.Call) and module.dotted(node.func) in _IMPORTERS + _LOADERS:
            name = module.value(argument(node, 0, "name"))
            is_named = isinstance(name, str) and module.dotted(node.func) in _IMPORTERS
            yield name if is_named and not name.startswith(".") else ANY
