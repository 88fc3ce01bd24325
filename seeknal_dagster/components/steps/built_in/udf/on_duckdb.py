"""Python functions on DuckDB: in the query where possible, and otherwise streamed past it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from inspect import Parameter, Signature
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

import duckdb
import pyarrow as pa
from duckdb.func import FunctionNullHandling, PythonUDFType

from seeknal_dagster.components.steps.built_in.udf import batches
from seeknal_dagster.components.steps.built_in.udf.call import Call
from seeknal_dagster.components.steps.scope import StepError
from seeknal_dagster.components.steps.table import Table, order_sql, refuse_repeated, working_name
from seeknal_dagster.engines.duckdb import DuckDBSession, engine_errors
from seeknal_dagster.errors import BuildError

BATCH_ROWS = 100_000

Batches = Iterator[pa.RecordBatch]


def run(call: Call, table: Table) -> Table:
    return _FORMS[call.form](call, table)


def _connection(table: Table) -> duckdb.DuckDBPyConnection:
    return cast(DuckDBSession, table.session).connection


def _schema(call: Call, table: Table) -> pa.Schema:
    nulls = (f"NULL::{kind.duckdb} AS {table.quote(name)}" for name, kind in call.outputs.items())
    return _arrow_schema(f"SELECT {', '.join(nulls)}", table)


def _arrow_schema(query: str, table: Table) -> pa.Schema:
    return _connection(table).sql(query).limit(0).to_arrow_table().schema


def _in_query(call: Call, table: Table) -> Table:
    adapt = batches.by_row if call.form == "python" else batches.by_series
    function = adapt(call.function, _schema(call, table)[0].type)
    name, connection = working_name("function"), _connection(table)
    # DuckDB counts a function's parameters, so `*arrays` has to be spelled out.
    function.__signature__ = Signature(  # type: ignore[attr-defined]
        [Parameter(f"a{i}", Parameter.POSITIONAL_ONLY) for i in range(len(call.inputs))]
    )
    with engine_errors(None):
        connection.create_function(
            name,
            function,
            [connection.sqltype(table.column(column).type) for column in call.inputs],
            connection.sqltype(call.result.duckdb),
            type=PythonUDFType.ARROW,
            null_handling=FunctionNullHandling.SPECIAL,
            side_effects=True,
        )
    arguments = ", ".join(map(table.quote, call.inputs))
    return replace(table.assign({call.output: f"{name}({arguments})"}), stable=False)


def _streamed(
    call: Call, table: Table, query: str, schema: pa.Schema, transform: Callable[[Batches], Batches]
) -> Table:
    """A connection cannot write while it is being read, so the result waits in a file."""
    connection, name = _connection(table), working_name("result")
    with TemporaryDirectory(prefix="seeknal-udf-") as folder:
        path = str(Path(folder, "result.arrows"))
        with engine_errors(query):
            reader = connection.sql(query).to_arrow_reader(BATCH_ROWS)
        try:
            with reader, pa.ipc.new_stream(path, schema) as writer:
                for batch in transform(iter(reader)):
                    writer.write_batch(batch)
        except Exception as error:
            raise BuildError(f"{call.label} failed: {type(error).__name__}: {error}") from error
        with pa.ipc.open_stream(path) as stored:
            connection.register(f"{name}_file", stored)
            table.session.execute(f"CREATE TEMP TABLE {name} AS SELECT * FROM {name}_file")
            connection.unregister(f"{name}_file")
    return replace(table.then(f"SELECT * FROM {name}"), stable=True)


def _iterator_series(call: Call, table: Table) -> Table:
    table, value = table.pinned(), working_name("value")
    schema = pa.schema([(value, _schema(call, table)[0].type)])

    def transform(stream: Batches) -> Batches:
        series = (batches.one_or_tuple([*map(batches.to_pandas, b.columns)]) for b in stream)
        for values in call.function(series):
            yield pa.record_batch([batches.to_arrow(values, schema[0].type)], schema=schema)

    query = f"SELECT {', '.join(map(table.quote, call.inputs))} FROM {table.unordered}"
    result = _streamed(call, table, query, schema, transform)
    given, returned = table.session.count(table.rows), table.session.count(result.rows)
    if given != returned:
        raise StepError(f"{call.label} returned {returned} values for {given} rows.")
    both = f"SELECT * FROM {table.unordered} POSITIONAL JOIN {result.source}"
    return replace(table, rows=both).moved(value, call.output)


def _map_in_pandas(call: Call, table: Table) -> Table:
    schema = _schema(call, table)

    def transform(stream: Batches) -> Batches:
        for frame in call.function(map(batches.to_frame, stream)):
            yield batches.from_frame(frame, schema)

    return _streamed(call, table, table.query, schema, transform)


def _by_group(call: Call, table: Table, names: list[str]) -> str:
    """The rows, group after group, with each group's number in a last column."""
    keys, number = ", ".join(map(table.quote, call.keys)), working_name("group")
    return (
        f"SELECT {', '.join(map(table.quote, names))}, "
        f"dense_rank() OVER (ORDER BY {keys}) AS {number} FROM {table.unordered} "
        f"ORDER BY {', '.join(filter(None, [number, order_sql(table.order)]))}"
    )


def _apply_in_pandas(call: Call, table: Table) -> Table:
    schema, with_key = _schema(call, table), batches.takes_key(call.function)

    def transform(stream: Batches) -> Batches:
        for frame in map(batches.to_frame, batches.groups(stream)):
            key = [tuple(frame[name].iloc[0] for name in call.keys)] if with_key else []
            yield batches.from_frame(call.function(*key, frame), schema)

    return _streamed(call, table, _by_group(call, table, table.names), schema, transform)


def _series_to_scalar(call: Call, table: Table) -> Table:
    refuse_repeated([*call.keys, call.output])
    keys = table.without_order().keep(call.keys)
    key_schema = _arrow_schema(keys.rows, table)
    schema, width = key_schema.append(_schema(call, table)[0]), len(call.keys)

    def transform(stream: Batches) -> Batches:
        for group in batches.groups(stream):
            value = call.function(*map(batches.to_pandas, group.columns[width:]))
            key = [column.chunk(0).slice(0, 1) for column in group.columns[:width]]
            result = batches.to_arrow([value], schema[width].type)
            yield pa.record_batch([*key, result], schema=schema)

    query = _by_group(call, table, [*call.keys, *call.inputs])
    return _streamed(call, table, query, schema, transform)


_FORMS = {
    "python": _in_query,
    "series_to_series": _in_query,
    "iterator_series": _iterator_series,
    "map_in_pandas": _map_in_pandas,
    "apply_in_pandas": _apply_in_pandas,
    "series_to_scalar": _series_to_scalar,
}
