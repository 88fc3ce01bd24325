"""Calling a node's function, and writing the table that it gives to a file."""

import asyncio
import inspect
import posixpath
from annotationlib import Format
from collections import ChainMap
from contextlib import closing
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from seeknal_dagster.engines.duckdb import DuckDBSession, connect
from seeknal_dagster.engines.parquet import cast_column, write_parquet
from seeknal_dagster.errors import BuildError
from seeknal_dagster.pipeline.api.context import PipelineContext
from seeknal_dagster.pipeline.api.decorators import Declaration, Function, recording
from seeknal_dagster.pipeline.api.lazy_frame import Frame
from seeknal_dagster.pipeline.api.materialization import plain
from seeknal_dagster.pipeline.runtime.capture import Log, captured
from seeknal_dagster.pipeline.runtime.failures import reported
from seeknal_dagster.pipeline.runtime.frames import to_query
from seeknal_dagster.pipeline.runtime.importing import importable
from seeknal_dagster.pipeline.runtime.running import Call, Running, under_way
from seeknal_dagster.results import Column


@dataclass(frozen=True)
class Result:
    columns: tuple[Column, ...] | None
    """Those of the file `Call.output`. None when a source's function gave no table."""
    state: dict[str, Any]


def perform_alone(call: Call, log: Log) -> Result:
    """In a process that has loaded no project and has no engine."""
    if call.plugins and call.definitions:
        from seeknal_dagster.pipeline.plugins import load_plugins

        load_plugins(call.workspace, call.plugins)
    with connect(call.timezone, **call.duckdb_settings) as connection:
        return perform(call, log, DuckDBSession(connection))


def perform(call: Call, log: Log, session: DuckDBSession) -> Result:
    workspace, running = call.workspace, Running(call, session, log)
    with (
        importable(workspace, posixpath.dirname(call.file)) as importer,
        captured(workspace, log),
        reported(workspace),
        under_way(running),
        closing(PipelineContext(call, dict(call.params))) as ctx,
    ):
        with recording() as declarations:
            module = importer.run_file(call.file)
        if call.builder:
            table = _built_group(getattr(module, call.builder), running)
        else:
            table = _returned_table(declarations, module, ctx)
        if table is None and ctx.node_kind == "source":
            return Result(None, ctx.state.values)
        query = table.query if isinstance(table, Frame) else to_query(table, session)
        query = _with_lost_types(query, running)
        return Result(write_parquet(session, query, call.output)[0], ctx.state.values)


def _with_lost_types(query: str, running: Running) -> str:
    """With no value left in it, a column of dates has no type in pandas. An input knows it."""
    known = ChainMap(*(dict(table.types) for table in running.call.inputs.values()))
    columns = running.session.columns(query)
    casts = [cast_column(n, known[n]) for n, type in columns if type == '"NULL"' and n in known]
    return f"SELECT * REPLACE ({', '.join(casts)}) FROM (\n{query}\n)" if casts else query


def _built_group(builder: Function, running: Running) -> Any:
    builder()
    name = running.call.node_id.partition(".")[2]
    group = running.groups.get(name)
    if group is None or group.dataframe is None:
        raise BuildError(
            f"`{running.call.builder}` gave the feature group '{name}' no rows. "
            "Call `set_dataframe` on it."
        )
    return group.dataframe


def _returned_table(
    declarations: list[Declaration], module: ModuleType, ctx: PipelineContext
) -> Any:
    declaration = next((each for each in declarations if each.id == ctx.node_id), None)
    if declaration is None:
        raise BuildError(f"Importing its file no longer declares {ctx.node_id}.")
    for name, value in declaration.params.items():
        if name in ctx.params and ctx.params[name] == plain(value):  # A date stays a date.
            ctx.params[name] = value
    function = declaration.function
    named = getattr(module, function.__name__, None)
    if callable(named) and inspect.unwrap(named) is inspect.unwrap(function):
        function = named  # With the decorators that stand above the node's.
    takes_context = bool(inspect.signature(function, annotation_format=Format.STRING).parameters)
    table = function(ctx) if takes_context else function()
    return asyncio.run(table) if inspect.iscoroutine(table) else table
