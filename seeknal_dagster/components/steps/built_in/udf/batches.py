"""Users' Python functions, applied to batches of Arrow or pandas data.

Spark's workers receive this module by value, so it imports nothing of ours.
"""

from annotationlib import Format
from collections.abc import Callable, Iterable, Iterator, Sequence
from inspect import Parameter, signature
from itertools import groupby
from typing import Any

import pyarrow as pa

Function = Callable[..., Any]


def by_row(function: Function, result: pa.DataType) -> Function:
    """A function of values, as a function of Arrow arrays."""

    def apply(*arrays: Any) -> Any:
        columns = (array.to_pylist(maps_as_pydicts="strict") for array in arrays)
        return pa.array(list(map(function, *columns, strict=True)), result)

    return apply


def by_series(function: Function, result: pa.DataType) -> Function:
    """A function of pandas series, as a function of Arrow arrays."""

    def apply(*arrays: Any) -> Any:
        values = to_arrow(function(*map(to_pandas, arrays)), result)
        if len(values) != len(arrays[0]):
            raise ValueError(f"It returned {len(values)} values for {len(arrays[0])} rows.")
        return values

    return apply


def to_pandas(array: Any) -> Any:
    """As Spark hands data over: a struct as a frame, and an instant as naive UTC."""
    if pa.types.is_struct(array.type):
        return to_frame(pa.table(array.flatten(), names=array.type.names))
    if pa.types.is_timestamp(array.type):
        array = array.cast(pa.timestamp(array.type.unit))
    return array.to_pandas(maps_as_pydicts="strict")


def to_frame(batch: Any) -> Any:
    import pandas as pd

    return pd.DataFrame(
        {
            name: array.to_pandas() if pa.types.is_struct(array.type) else to_pandas(array)
            for name, array in zip(batch.column_names, batch.columns, strict=True)
        }
    )


def to_arrow(values: Any, result: pa.DataType) -> Any:
    if hasattr(values, "columns"):
        return from_frame(values, pa.schema(list(result))).to_struct_array()
    array = pa.array(values, result, from_pandas=True)
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def from_frame(frame: Any, schema: pa.Schema) -> pa.RecordBatch:
    if not hasattr(frame, "columns"):
        raise TypeError(f"It must return a pandas DataFrame, not {type(frame).__name__}.")
    if frame.empty:
        return pa.RecordBatch.from_pylist([], schema)
    if set(frame.columns) != set(schema.names):
        raise ValueError(f"It returned the columns {list(frame.columns)}, not {schema.names}.")
    arrays = [to_arrow(frame[field.name], field.type) for field in schema]
    return pa.RecordBatch.from_arrays(arrays, schema=schema)


def groups(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    """Whole groups, from batches that are sorted by their last column, the group's number."""
    for _, pieces in groupby(_runs(batches), key=lambda run: run[0]):
        yield pa.Table.from_batches([piece for _, piece in pieces])


def _runs(batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[int, pa.RecordBatch]]:
    import pyarrow.compute as pc

    for batch in batches:
        last = batch.num_columns - 1
        runs, rows, start = pc.run_end_encode(batch.column(last)), batch.remove_column(last), 0
        for number, end in zip(runs.values.to_pylist(), runs.run_ends.to_pylist(), strict=True):
            yield number, rows.slice(start, end - start)
            start = end


def takes_key(function: Function) -> bool:
    """Whether a function of a group is `f(key, frame)`, rather than `f(frame)`."""
    parameters = signature(function, annotation_format=Format.STRING).parameters.values()
    positional = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
    return sum(p.kind in positional and p.default is p.empty for p in parameters) == 2


def one_or_tuple(series: Sequence[Any]) -> Any:
    return series[0] if len(series) == 1 else tuple(series)
