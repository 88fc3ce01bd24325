"""A project's definitions as one value, so that a run can be repeated after they are edited.

Profiles and `.env` are never part of it. A password written in a node is taken out, and put back
from today's project when the snapshot is unpacked.
"""

import json
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from seeknal_dagster.digests import digest
from seeknal_dagster.errors import UsageError
from seeknal_dagster.project.node import Node
from seeknal_dagster.project.project import Project
from seeknal_dagster.project.secrets import KeyPath, map_secrets
from seeknal_dagster.project.settings import PROJECT_FILES
from seeknal_dagster.project.templating.common import common_files
from seeknal_dagster.project.yaml_files import parse_documents

_MARK = "withheld-secret-"


class Snapshot:
    def __init__(self, project: Project, code_files: Iterable[Path]) -> None:
        """`code_files` are the Python files that the nodes are defined in or import."""
        root = project.code_root
        self._nodes, self._spark_secrets = project.nodes, _spark_secrets(project)
        paths = [*(root / name for name in PROJECT_FILES), *common_files(root), *code_files]
        self._files = {
            path.relative_to(root).as_posix(): path.read_bytes().decode("utf-8", "surrogateescape")
            for path in paths
            if root in path.parents and path.is_file()
        }
        for node in project.nodes.values():
            # The text that was parsed, and not the file, which may have been edited since.
            if node.origin.yaml_text is not None:
                self._files[node.origin.file] = node.origin.yaml_text
            elif node.id in project.frozen and node.id not in project.unbuildable:
                document = {**node.config, "kind": node.kind, "name": node.name}
                self._files[f"seeknal/{digest(node.id)}.yml"] = yaml.safe_dump(document)
        self.digest = digest(sorted(self._files.items()))

    def pack(self) -> bytes:
        files = dict(self._files)
        for node in self._nodes.values():
            for mark, secret in _secrets_of(node).items():
                name = node.origin.file if node.origin.file in files else None
                name = name or f"seeknal/{digest(node.id)}.yml"
                if name in files:
                    files[name] = _withhold(files[name], name, secret, mark)
        for name in files.keys() & PROJECT_FILES:
            for mark, secret in self._spark_secrets.items():
                files[name] = _withhold(files[name], name, secret, mark)
        return zlib.compress(json.dumps(files).encode())


def unpack(content: bytes, folder: Path, today: Project) -> None:
    secrets = {mark: s for node in today.nodes.values() for mark, s in _secrets_of(node).items()}
    secrets |= _spark_secrets(today)
    (folder / "seeknal").mkdir(parents=True)
    for name, text in json.loads(zlib.decompress(content)).items():
        if _MARK in text:
            for mark, secret in secrets.items():
                text = text.replace(json.dumps(mark), json.dumps(secret))
        if _MARK in text:
            raise UsageError(
                f"{name} held a password or key, which is never recorded, and today's project no "
                "longer has it in the same place. Put it back there to run this again."
            )
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode("utf-8", "surrogateescape"))


def _secrets_of(node: Node) -> dict[str, Any]:
    found: dict[str, Any] = {}
    map_secrets(node.config, lambda path, value: found.update({_mark(node, path): value}))
    return found


def _spark_secrets(project: Project) -> dict[str, Any]:
    found: dict[str, Any] = {}
    config = project.settings.spark
    map_secrets(config, lambda path, value: found.update({_MARK + digest(path): value}))
    return found


def _mark(node: Node, path: KeyPath) -> str:
    return _MARK + digest([node.id, path])


def _withhold(text: str, name: str, secret: Any, mark: str) -> str:
    if name.endswith(".py"):
        for literal in (repr(secret), json.dumps(secret)):
            text = text.replace(literal, json.dumps(mark))
        return text
    # JSON is YAML too, and writes every secret in the one way that `unpack` looks for.
    hidden = [
        map_secrets(document.value, lambda _, value: mark if str(value) == str(secret) else value)
        for document in parse_documents(text.encode(), name)
    ]
    return "\n---\n".join(json.dumps(each, ensure_ascii=False) for each in hidden)
