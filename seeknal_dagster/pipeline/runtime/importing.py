"""Making a project importable for a while, and leaving no trace of it in the process."""

import os
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager
from dataclasses import dataclass, field
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path, PurePosixPath
from types import CodeType, ModuleType

from seeknal_dagster.pipeline.aliases import ALIASES, fill_alias

PACKAGE_FOLDER = Path(__file__).parents[2]
NEVER_THE_PROJECTS = sys.stdlib_module_names | {PACKAGE_FOLDER.name}

# Modules, variables and streams belong to the whole process, so users' code takes turns.
_TURN = threading.RLock()


@dataclass(frozen=True)
class Workspace:
    """Where users' code is, and what it sees."""

    code_root: Path
    root: Path
    variables: Mapping[str, str] = field(repr=False)
    sources: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """Files as they were when the project was loaded. Any other is read from disk."""

    def source(self, file: str) -> bytes:
        return self.sources[file] if file in self.sources else (self.code_root / file).read_bytes()

    def name_of(self, path: str | None) -> str | None:
        """The project's name for a file, or None for a library, even one in a `.venv` here."""
        if not (path and path.startswith(f"{self.code_root}{os.sep}")):
            return None
        file = Path(os.path.normpath(path))
        if "site-packages" in file.parts or PACKAGE_FOLDER in file.parents:
            return None
        is_inside = self.code_root in file.parents
        return file.relative_to(self.code_root).as_posix() if is_inside else None


def module_name(file: str) -> str:
    parts = PurePosixPath(file).with_suffix("").parts
    return ".".join(part.replace(".", "_") for part in parts)


class _FreshLoader(SourceFileLoader):
    """Never uses a `.pyc`, which misses an edit of the same size within a second."""

    def __init__(self, name: str, workspace: Workspace, file: str) -> None:
        super().__init__(name, str(workspace.code_root / file))
        self._workspace, self._file = workspace, file

    def get_code(self, fullname: str) -> CodeType:
        return compile(self._workspace.source(self._file), self.path, "exec", dont_inherit=True)


class _AliasLoader(Loader):
    def exec_module(self, module: ModuleType) -> None:
        fill_alias(module)


class Importer(MetaPathFinder):
    """Finds `seeknal.*`, modules in the project's root, and modules beside the running file."""

    def __init__(self, workspace: Workspace, folder: str) -> None:
        self._workspace = workspace
        self._root, self._folder = str(workspace.code_root), str(workspace.code_root / folder)
        self.imported: set[str] = set()

    def run_file(self, file: str) -> ModuleType:
        name = module_name(file)
        name += "_" * (name in ALIASES)
        loader = _FreshLoader(name, self._workspace, file)
        spec = ModuleSpec(name, loader, origin=loader.path)
        spec.has_location = True
        module = sys.modules[name] = module_from_spec(spec)
        self.imported.add(name)
        loader.exec_module(module)
        return module

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in ALIASES:
            self.imported.add(name)
            alias = ModuleSpec(name, _AliasLoader())
            # The project's own folder is called `seeknal` too, and its modules stay reachable.
            alias.submodule_search_locations = [str(Path(self._root, *name.split(".")))]
            return alias
        if path is None:
            spec = self.top_level(name)
        else:
            is_below_ours = name.rpartition(".")[0] in self.imported
            spec = PathFinder.find_spec(name, path) if is_below_ours else None
        if spec is None:
            return None
        if spec.submodule_search_locations is not None:
            spec.submodule_search_locations = list(spec.submodule_search_locations)
        if isinstance(spec.loader, SourceFileLoader) and (file := self._file_of(spec)):
            spec.loader = _FreshLoader(name, self._workspace, file)
        self.imported.add(name)
        return spec

    def top_level(self, name: str) -> ModuleSpec | None:
        """A module in the root hides a library. A bare folder or a neighbouring file does not."""
        if name in NEVER_THE_PROJECTS:
            return None
        spec = PathFinder.find_spec(name, [self._root])
        if not (spec and spec.origin):
            others = (finder for finder in sys.meta_path if not isinstance(finder, Importer))
            spec = next(filter(None, (finder.find_spec(name, None) for finder in others)), None)
        if not (spec and spec.origin):
            spec = PathFinder.find_spec(name, [self._folder, self._root]) or spec
        return spec if spec and self._file_of(spec) else None

    def _file_of(self, spec: ModuleSpec) -> str | None:
        place = spec.origin or next(iter(spec.submodule_search_locations or ()), None)
        return self._workspace.name_of(place)

    def hidden_names(self) -> set[str]:
        """The modules that the process has loaded and that the project has its own of."""
        folders = filter(Path.is_dir, map(Path, {self._root, self._folder}))
        stems = {entry.stem for folder in folders for entry in folder.iterdir()}
        tops = {stem for stem in stems & sys.modules.keys() if self.top_level(stem)} | {"seeknal"}
        return {name for name in list(sys.modules) if name.partition(".")[0] in tops}


@contextmanager
def importable(workspace: Workspace, folder: str = "") -> Iterator[Importer]:
    """Every use imports the project's modules afresh, so no node sees what another left."""
    with _TURN, chdir(workspace.root), _environment(workspace.variables):
        for path in list(sys.path_importer_cache):  # These remember the files of each folder.
            if path == str(workspace.code_root) or workspace.name_of(path):
                sys.path_importer_cache.pop(path, None)
        importer, search_path = Importer(workspace, folder), list(sys.path)
        hidden = {name: sys.modules.pop(name) for name in importer.hidden_names()}
        sys.meta_path.insert(0, importer)
        try:
            yield importer
        finally:
            sys.meta_path.remove(importer)
            sys.path[:] = search_path
            for name in importer.imported:
                sys.modules.pop(name, None)
            sys.modules.update(hidden)


@contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    before = dict(os.environ)
    os.environ.update(variables.items() - before.items())
    try:
        yield
    finally:
        for name in os.environ.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before.items() - os.environ.items())
