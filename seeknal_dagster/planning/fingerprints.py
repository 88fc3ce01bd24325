"""Summing up everything that decides a node's result, apart from its inputs' data."""

import os
from dataclasses import dataclass
from datetime import UTC
from pathlib import Path
from typing import Any

from seeknal_dagster.digests import digest
from seeknal_dagster.engines.spark.config import deciding_results
from seeknal_dagster.errors import BuildError
from seeknal_dagster.kinds.spec import Watch
from seeknal_dagster.planning.file_digests import FileDigests, file_signature
from seeknal_dagster.planning.sql_watch import watch_sql
from seeknal_dagster.planning.tasks import BoundProject, Task
from seeknal_dagster.sqltext import normalize
from seeknal_dagster.warehouse.records import Fingerprint

THE_DATE = "the date"

_SHORT = 16
_KEYS_WITHOUT_ORDER = ("params", "headers", "types", "payload")


@dataclass(frozen=True)
class Observation:
    """A node and its surroundings, as they were seen at one moment."""

    fingerprint: Fingerprint
    volatile: str | None
    files: dict[str, str]
    """The part of the fingerprint that is data."""
    signatures: dict[Path, tuple[int, ...]]
    problem: str | None = None
    """Why its files could not be looked at."""

    def files_have_moved(self) -> bool:
        try:
            return any(file_signature(path) != seen for path, seen in self.signatures.items())
        except OSError:
            return True


def observe(task: Task, bound: BoundProject, digests: FileDigests) -> Observation:
    project, redact = bound.project, bound.redactor.text
    fields, sql_texts = _fields(task)
    if project.settings.timezone != "UTC":
        fields["timezone"] = _short(project.settings.timezone)
    engine = task.spec.engine_in(project)
    fields["engine"] = _short(engine)
    if engine == "spark" and (config := deciding_results(project.settings.spark)):
        fields["spark"] = _short(config)

    watch, files, signatures, problem = Watch(), {}, {}, None
    try:
        watch = task.spec.watch(task.node, project)
        for sql in sql_texts:
            watch |= watch_sql(sql, task.dialect, project.root)
        for path in watch.files:
            signatures[path] = file_signature(path)
            files[redact(_name_of(path, project.root))] = digests.of(path)[:_SHORT]
    except (BuildError, OSError) as error:
        problem = redact(str(error))

    outside = {**files, **watch.code}
    for node_id in task.spec.definitions_used(task.node, bound.specs):
        outside[node_id] = _short(sorted(_fields(bound.tasks[node_id])[0].items()))
    if watch.clock:
        outside[THE_DATE] = _short([task.run.day, task.run.now.astimezone(UTC).date()])
    written = {
        key: _short(_canonical(key, value, task.dialect))
        for key, value in task.node.config.items()
        if key in fields and (key == "params" or "{{" in str(value))
    }
    substituted = {name: _short(text) for name, text in task.resolver.used.items()}
    fingerprint = Fingerprint(fields, outside, written, substituted)
    return Observation(fingerprint, watch.volatile, files, signatures, problem)


def code_version(task: Task, bound: BoundProject) -> str:
    """Changes when the node's definition does, but not with the day or the machine."""
    config = bound.project.manifest.nodes[task.node.id].config
    keys = type(task.spec).model_fields.keys() - task.spec.cosmetic
    written = {key: _canonical(key, config[key], task.dialect) for key in keys & config.keys()}
    return _short([task.node.inputs, task.dialect, sorted(written.items())])


def _fields(task: Task) -> tuple[dict[str, str], list[str]]:
    sql_texts = []

    def visit_sql(sql: str) -> str:
        sql_texts.append(sql)
        return normalize(sql, task.dialect)

    spec = task.lasting_spec
    # Defaults are left out, so that a release with a new option rebuilds nothing.
    fields = spec.model_dump(
        exclude=set(spec.cosmetic), exclude_defaults=True, context={"visit_sql": visit_sql}
    )
    if not spec.reads_params:  # Then what a run makes of them shows in the fields that use them.
        fields["params"] = task.node.config.get("params") or {}
    fields["inputs"] = [task.node.form, task.node.inputs, sorted(task.node.upstream)]
    if spec.partitions:  # Its start and end decide which partitions there are, not their rows.
        fields["partitions"] = spec.partitions.column
    if task.node.kind == "exposure":
        fields["depends_on"] = task.node.config.get("depends_on")
    return {key: _short(_ordered(key, value)) for key, value in fields.items()}, sql_texts


def _canonical(key: str, value: Any, dialect: str) -> Any:
    if isinstance(value, str):
        return normalize(value, dialect) if key == "transform" else value
    return _ordered(key, value)


def _ordered(key: str, value: Any) -> Any:
    """Sort the mappings whose order means nothing. In the rest it may be the order of columns."""
    if isinstance(value, dict):
        items = [(str(name), _ordered(str(name), item)) for name, item in value.items()]
        return dict(sorted(items) if key in _KEYS_WITHOUT_ORDER else items)
    if isinstance(value, list | tuple):
        return [_ordered("", item) for item in value]
    return value


def _name_of(path: Path, root: Path) -> str:
    return Path(os.path.relpath(path, root)).as_posix() if root in path.parents else str(path)


def _short(value: object) -> str:
    return digest(value)[:_SHORT]
