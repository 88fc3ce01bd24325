"""The kinds whose rows come from a Python function."""

import glob
import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pydantic import Field, model_validator

from seeknal_dagster.components.steps.project_steps import use_steps_of
from seeknal_dagster.digests import digest
from seeknal_dagster.engines.parquet import cast_column
from seeknal_dagster.errors import BuildError, Fault
from seeknal_dagster.kinds.definitions import Definition
from seeknal_dagster.kinds.feature_group import FeatureGroup
from seeknal_dagster.kinds.second_order_aggregation import SecondOrderAggregation
from seeknal_dagster.kinds.source import Source
from seeknal_dagster.kinds.spec import NodeSpec, Output, Watch
from seeknal_dagster.kinds.table import TableSpec
from seeknal_dagster.kinds.watching.project_code import code_watch, outside_values
from seeknal_dagster.pipeline.discovery import PythonOrigin, workspace_of
from seeknal_dagster.pipeline.runtime.isolation import run_isolated
from seeknal_dagster.pipeline.runtime.running import Call, Input
from seeknal_dagster.project.node import Node
from seeknal_dagster.project.project import Project
from seeknal_dagster.project.templating.resolver import Resolver
from seeknal_dagster.sqltext import quote_string

if TYPE_CHECKING:
    from seeknal_dagster.kinds.context import BuildContext

_NO_DATA = "The source has no data. Give its `table`, or return a table from the function."


def _origin(node: Node) -> PythonOrigin:
    assert isinstance(node.origin, PythonOrigin)  # A node without its file is `Unbuildable`.
    return node.origin


class PythonSpec(TableSpec):
    reads_params = True

    code: str = Field(default="", exclude=True)
    """A digest for the manifest. The planner watches the files one by one."""
    outside_values: dict[str, str] = Field(default_factory=dict, exclude=True)
    """Digests of the run parameters and environment variables that the code reads by itself."""

    def in_run(self, node: Node, resolver: Resolver) -> Self:
        values = outside_values(_origin(node).code.traits, resolver)
        return self.model_copy(update={"outside_values": values})

    def watch(self, node: Node, project: Project) -> Watch:
        return super().watch(node, project) | self._watch_function(node, project)

    def _watch_function(self, node: Node, project: Project) -> Watch:
        origin = _origin(node)
        watch = code_watch(origin.code, project) | Watch(code=self.outside_values)
        if origin.header.dependencies:
            own = digest([origin.code.digests[origin.imported_file], origin.header])[:16]
            watch |= Watch(code={origin.imported_file: own})
        if not node.upstream and origin.found.body == "returns":
            return Watch(volatile="it is Python with no inputs") | watch
        return watch

    def code_files(self, node: Node, project: Project) -> tuple[Path, ...]:
        return tuple(project.code_root / file for file in _origin(node).sources)

    def labels(self) -> tuple[str, ...]:
        return ("python", *super().labels())

    @property
    def why_not_spark(self) -> str | None:
        return "A Python function works on local frames."

    def query(self, context: BuildContext) -> str:
        rows = self._call_function(context)
        assert rows is not None  # Only a source's function may return nothing.
        return rows

    def build(self, context: BuildContext) -> Output:
        return _with_state(super().build(context), context)

    def _call_function(self, context: BuildContext) -> str | None:
        """A query for the rows that the function gave."""
        from seeknal_dagster.pipeline.calling import perform, perform_alone

        call, header = self._call(context), _origin(context.node).header
        if header.is_satisfied:
            use_steps_of((call.workspace.code_root, call.plugins))
            result = perform(call, context.relay, context.duckdb)
        else:
            result = run_isolated(header, perform_alone, call, context.relay)
        context.function_state = result.state
        if result.columns is None:
            return None
        selected = ", ".join(cast_column(*column) for column in result.columns)
        path = quote_string(glob.escape(str(call.output)))
        return f"SELECT {selected} FROM read_parquet({path}, hive_partitioning = false)"

    def _call(self, context: BuildContext) -> Call:
        node, project, origin = context.node, context.project, _origin(context.node)
        inputs = {
            id: Input(context.scan(table), dict(table.columns), build.attributes)
            for build in context.inputs.values()
            for id, table in build.tables.items()
        }
        definitions = {
            id: spec.model_dump(by_alias=True)
            for id in node.upstream
            if isinstance(spec := context.specs[id], Definition)
        }
        return Call(
            workspace=workspace_of(project, origin.sources),
            file=origin.imported_file,
            node_id=node.id,
            builder=origin.found.entry if node.form == "dag_function" else None,
            config=_as_data(node.config),
            params=_as_data(self.params),
            run_values=_as_data(context.run.values),
            run_id=context.run.run_id,
            now=context.run.now,
            inputs=inputs,
            definitions=definitions,
            group=self.attributes(),
            state=context.previous.memory.get("state", {}) if context.previous else {},
            timezone=project.settings.timezone,
            duckdb_settings=project.settings.duckdb,
            plugins=project.settings.plugins,
            output=context.scratch / "returned.parquet",
        )


def _with_state(output: Output, context: BuildContext) -> Output:
    return replace(output, memory=output.memory | {"state": context.function_state})


def _as_data(values: Any) -> Any:
    """A copy in which resolved text is plain text."""
    return json.loads(json.dumps(dict(values), default=str))


class PythonTransform(PythonSpec):
    pass


class PythonFeatureGroup(PythonSpec, FeatureGroup):
    cosmetic = FeatureGroup.cosmetic

    @model_validator(mode="before")
    @classmethod
    def _own_entity(cls, keys: Any) -> Any:
        """In Python the entity is optional. A group without one is its own."""
        return {"entity": keys["name"], **keys}


class DagFeatureGroup(PythonFeatureGroup):
    """One that an undecorated function builds with `FeatureGroupDuckDB`."""

    @property
    def has_row_order(self) -> bool:
        return False  # Its joins and windows give rows in any order.


class PythonSecondOrderAggregation(PythonSpec, SecondOrderAggregation):
    def query(self, context: BuildContext) -> str:
        return self.aggregate(context, super().query(context), "The function's table")


class PythonSource(PythonSpec, Source):
    """A table that the function returns is the output. Otherwise it is an ordinary source."""

    _returned: str | None = None

    @model_validator(mode="after")
    def _readable(self) -> Self:
        if self._names_data:
            self.connector  # noqa: B018
        return self

    def labels(self) -> tuple[str, ...]:
        return super().labels() if self._names_data else ("python",)

    def faults(self, node: Node, specs: Mapping[str, NodeSpec]) -> Iterator[Fault]:
        yield from super().faults(node, specs)
        if _origin(node).found.body != "returns" and not self._names_data:
            yield node.origin.fault(_NO_DATA)

    @property
    def has_row_order(self) -> bool:
        return True

    @property
    def _names_data(self) -> bool:
        return bool(self.table or self.params.get("query"))

    def watch(self, node: Node, project: Project) -> Watch:
        if _origin(node).found.body == "returns":
            with suppress(BuildError):  # The function need not read the table that is named.
                if self._names_data:
                    return super().watch(node, project)
            return self._watch_function(node, project)
        return super().watch(node, project)

    def build(self, context: BuildContext) -> Output:
        """The function comes first, since it may also prepare the data that the source names."""
        called = self.model_copy()
        if _origin(context.node).found.body != "empty":
            called._returned = self._call_function(context)
        if not (called._returned or self._names_data):
            raise BuildError(_NO_DATA)
        build = TableSpec.build if called._returned else Source.build
        return _with_state(build(called, context), context)

    def query(self, context: BuildContext) -> str:
        return self._returned or Source.query(self, context)
