"""Finding the nodes of a project folder."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from seeknal_dagster.errors import Fault, ProjectError
from seeknal_dagster.project.graph import graph_faults, index_nodes
from seeknal_dagster.project.node import KINDS, Node, read_node
from seeknal_dagster.project.profiles import Profiles, read_profiles, read_variables
from seeknal_dagster.project.project import Project
from seeknal_dagster.project.settings import (
    PRODUCTION,
    Settings,
    read_settings,
    settings_warnings,
)
from seeknal_dagster.project.templating.common import read_common_config
from seeknal_dagster.project.yaml_files import YAML_SUFFIXES, read_documents

# Seeknal keeps other YAML in these, but a real node that is put there still counts.
_FOLDERS_WITH_OTHER_YAML = tuple(
    f"seeknal/{name}/" for name in ("tests", "sql_pairs", "skills", "templates")
)


@dataclass
class Findings:
    nodes: list[Node] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    unreadable: set[str] = field(default_factory=set)
    """The ids of nodes that have a fault, so that their readers get no second one."""


PythonReader = Callable[[Project, Sequence[str], Findings], None]
"""Adds the nodes of Python files to the findings. The project it is given has no nodes yet."""


def read_project(
    root: Path,
    read_python: PythonReader,
    *,
    code_root: Path | None = None,
    profile: Path | None = None,
    environment: str = PRODUCTION,
) -> Project:
    """Read all that can be read, and collect every fault instead of stopping at the first."""
    code_root = code_root or root
    common = read_common_config(code_root)
    found = Findings(list(common.nodes), list(common.faults))
    settings, profiles = Settings(), Profiles()
    try:
        settings = read_settings(code_root)
    except ProjectError as error:
        found.faults += error.faults
    try:
        profiles = read_profiles(root, profile, environment)
    except ProjectError as error:
        found.faults += error.faults
    parts = (root, code_root, settings, profiles, common, read_variables(root))

    python_files = []
    for name in node_files(code_root):
        if name.endswith(".py"):
            python_files.append(name)
        else:
            _read_yaml_nodes(code_root, name, found)
    if python_files or settings.plugins:
        read_python(Project(*parts, nodes={}), python_files, found)

    nodes = index_nodes(found.nodes, found.faults)
    found.faults += graph_faults(nodes, found.unreadable)
    warnings = list(common.warnings)
    if not found.faults:
        warnings += settings_warnings(code_root)
    return Project(*parts, nodes=nodes, faults=tuple(found.faults), warnings=tuple(warnings))


def node_files(root: Path) -> Iterator[str]:
    """The files that may define nodes, relative to the project and in a fixed order."""
    visited = set()
    for folder, subfolders, files in os.walk(root / "seeknal", followlinks=True):
        relative, real = Path(folder).relative_to(root).as_posix(), Path(folder).resolve()
        if relative == "seeknal/common" or real in visited:
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(name for name in subfolders if not name.startswith((".", "__")))
        holds_python = not f"{relative}/".startswith("seeknal/templates/")
        for name in sorted(files):
            is_python = holds_python and name.endswith(".py") and not name.startswith("_")
            if not name.startswith(".") and (is_python or name.lower().endswith(YAML_SUFFIXES)):
                yield f"{relative}/{name}"


def _read_yaml_nodes(root: Path, name: str, found: Findings) -> None:
    may_be_other = name.startswith(_FOLDERS_WITH_OTHER_YAML)
    try:
        documents = read_documents(root / name, name)
    except ProjectError as error:
        if not may_be_other:
            found.faults += error.faults
            found.unreadable.update(f"{kind}.{Path(name).stem}" for kind in KINDS)
        return
    for document, origin in documents:
        declared: dict[str, Any] = document if isinstance(document, dict) else {}
        kind = str(declared.get("kind")).lower()
        if may_be_other and kind not in KINDS:
            continue
        try:
            found.nodes.append(read_node(document, origin))
        except ProjectError as error:
            found.faults += error.faults
            found.unreadable.update(f"{kind}.{declared.get('name')}" for kind in KINDS)
