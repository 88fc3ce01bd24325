"""From a kind's output to the build that the warehouse records."""

import os
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime

from seeknal_dagster.digests import digest
from seeknal_dagster.execution.redaction import redact_values
from seeknal_dagster.kinds.context import BuildContext, Load
from seeknal_dagster.kinds.spec import Output
from seeknal_dagster.planning.fingerprints import THE_DATE, Observation
from seeknal_dagster.planning.lineage import columns_read
from seeknal_dagster.planning.planner import Assessment
from seeknal_dagster.planning.tasks import BoundProject, Task
from seeknal_dagster.project.secrets import is_secret_name
from seeknal_dagster.warehouse.records import Build
from seeknal_dagster.warehouse.versions import LARGE_ROWS, Comparison


def as_build(
    task: Task,
    assessment: Assessment,
    context: BuildContext,
    output: Output,
    bound: BoundProject,
    *,
    needs_comparing: bool,
) -> Build:
    """Unless it `needs_comparing`, a large table is the same as before only if its bytes are."""
    seen, redactor = assessment.observation, bound.redactor
    fingerprint = seen.fingerprint
    if seen.files_have_moved():  # Then nobody knows which content was read.
        unknown = dict.fromkeys(seen.files, "")
        fingerprint = replace(fingerprint, outside=fingerprint.outside | unknown)

    before = assessment.head.build if assessment.head else None
    old = before.tables if before and context.warehouse.has_files(before) else {}
    if not needs_comparing:
        old = {
            id: table
            for id, table in old.items()
            if id in output.tables
            and (table.rows <= LARGE_ROWS or table.version == output.tables[id].version)
        }
    # When nothing has changed, another order of rows is only an accident of Spark's scheduling.
    ordered = task.spec.has_row_order and bool(assessment.reasons or context.engine_name != "spark")
    is_large = any(table.rows > LARGE_ROWS for table in old.values())
    comparison = Comparison(ordered, _partial_readers(task, bound) if is_large else ())
    tables = {
        id: context.with_versions(table, old.get(id), comparison)
        for id, table in output.tables.items()
    }
    inputs = {id: build.as_input for id, build in context.inputs.items()}
    if tables:
        version = digest([[table.version for table in tables.values()], output.attributes])
    else:
        input_versions = sorted(state.version for state in inputs.values())
        version = output.version or digest(
            [sorted(fingerprint.fields.items()), fingerprint.outside, input_versions]
        )
    used = task.resolver.used_parameters
    if THE_DATE in fingerprint.outside and "today" in task.run.values:
        used = used | {"today": task.run.values["today"]}
    return Build(
        id=os.urandom(12).hex(),
        node_id=task.node.id,
        partition=task.slot.partition,
        run_id=task.run.run_id,
        built_at=datetime.now(UTC),
        seconds=0,
        version=version,
        fingerprint=fingerprint,
        inputs=inputs,
        tables=tables,
        artifacts=output.artifacts,
        attributes=output.attributes,
        memory=output.memory,
        volatile=output.volatile,
        keeps_history=task.spec.keeps_history,
        checks=output.checks,
        metrics=redact_values(output.metrics, redactor),
        sql=context.sql and redactor.text(context.sql.replace(f"{context.project.root}/", "")),
        parameters=None if any(map(is_secret_name, used)) else used,
    )


def _partial_readers(task: Task, bound: BoundProject) -> tuple[frozenset[str], ...]:
    children = (bound.tasks[id] for id in bound.project.graph.children[task.node.id])
    return tuple(read for child in children if (read := columns_read(child)) is not None)


def load_of(task: Task, seen: Observation, inputs: Mapping[str, Build]) -> Load:
    versions = sorted(build.version for build in inputs.values() if build.tables)
    data = [*versions, *sorted(seen.files.values())]
    varying = {**seen.fingerprint.substituted, **seen.fingerprint.outside}
    parameters = {
        name: value
        for name, value in varying.items()
        if name == THE_DATE or name.startswith(("parameter ", "environment variable "))
    }
    # Leaving a parameter at its default is a value too, and an edit of the default is code.
    for name, default in task.resolver.node_params.items():
        if name != "today" and str(task.run.values.get(name, default)) == str(default):
            parameters[f"parameter {name}"] = "default"
    return Load(digest(data) if data and not seen.volatile else None, parameters)
