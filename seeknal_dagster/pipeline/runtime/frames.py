"""Moving tables between DuckDB and the frames that users' code holds, with every value intact."""

import os
import sys
from typing import TYPE_CHECKING, Any

import duckdb
import pyarrow as pa

from seeknal_dagster.engines.duckdb import DuckDBSession, engine_errors
from seeknal_dagster.errors import BuildError
from seeknal_dagster.sqltext import quote_identifier

if TYPE_CHECKING:
    import pandas as pd

_LARGEST_EXACT_FLOAT = 2**53
# Arrow has no equal of these, so they travel as text.
_AS_TEXT = ("hugeint", "uhugeint", "bignum", "bit", "time with time zone")


def to_pandas(connection: duckdb.DuckDBPyConnection, query: str) -> pd.DataFrame:
    """As Seeknal gives it: dates are `date` objects, and integers with NULL are floats."""
    import pandas as pd

    with engine_errors(query):
        relation = connection.sql(query)
        table = relation.to_arrow_table()
    wide = {}
    for position, type in enumerate(relation.types):
        name, column = table.column_names[position], table[position]
        if type.id == "hugeint":  # What a sum of integers is. Arrow makes it a decimal.
            try:
                column = column.cast(pa.int64())
            except pa.ArrowInvalid:
                wide[name] = pd.Series(
                    [None if v is None else int(v) for v in column.to_pylist()], dtype=object
                )
        elif type.id == "enum":
            column = column.cast(pa.string())
        elif type.id == "interval" and _has_no_months(column):
            spans = (
                v and pd.Timedelta(days=v.days, nanoseconds=v.nanoseconds)
                for v in column.to_pylist()
            )
            wide[name] = pd.Series(list(spans), dtype="timedelta64[us]")
        if pa.types.is_integer(column.type) and column.null_count and _would_round(column):
            nullable = pd.UInt64Dtype() if column.type == pa.uint64() else pd.Int64Dtype()
            wide[name] = column.to_pandas(types_mapper={column.type: nullable}.get)
        table = table.set_column(position, name, column)
    frame: pd.DataFrame = table.to_pandas()
    for name, values in wide.items():
        frame[name] = values
    return frame


def _has_no_months(column: pa.ChunkedArray) -> bool:
    return not any(value and value.months for value in column.to_pylist())


def _would_round(column: pa.ChunkedArray) -> bool:
    import pyarrow.compute as pc

    return any(abs(end or 0) > _LARGEST_EXACT_FLOAT for end in pc.min_max(column).as_py().values())


def to_query(table: Any, session: DuckDBSession) -> str:
    """Make a pandas, Arrow or Polars table, or a DuckDB relation, readable in the session."""
    casts: dict[int, str] = {}
    pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
    if isinstance(table, duckdb.DuckDBPyRelation):
        names, data, casts = table.columns, *_from_relation(table)
    elif pandas and isinstance(table, pandas.DataFrame):
        names, data, casts = list(map(_column_name, table.columns)), *_from_pandas(table)
    else:
        if polars and isinstance(table, polars.LazyFrame):
            table = table.collect()
        if polars and isinstance(table, polars.DataFrame):
            table = table.to_arrow()
        if not isinstance(table, pa.Table | pa.RecordBatch | pa.RecordBatchReader):
            raise BuildError(
                f"Expected a table, not {'None' if table is None else type(table).__name__}. "
                "Return a pandas, Arrow or Polars table, or a DuckDB relation."
            )
        names, data = table.schema.names, table
    _check_names(names)
    view = f"frame_{os.urandom(6).hex()}"
    session.connection.register(view, data)
    values = (
        f"CAST(#{at + 1} AS {casts[at]})" if at in casts else f"#{at + 1}"
        for at in range(len(names))
    )
    selected = (f"{value} AS {quote_identifier(n)}" for value, n in zip(values, names, strict=True))
    query = f"SELECT {', '.join(selected)} FROM {view}"
    if isinstance(data, pa.RecordBatchReader):  # A stream can be read only once.
        session.execute(f"CREATE TEMP TABLE {view}_rows AS {query}")
        return f"SELECT * FROM {view}_rows"
    return query


def _column_name(label: Any) -> str:
    return "_".join(filter(None, map(str, label))) if isinstance(label, tuple) else str(label)


def _check_names(names: list[str]) -> None:
    if not names:
        raise BuildError("The table has no columns. Give even an empty one its columns.")
    folded = [name.lower() for name in names]
    for position, name in enumerate(names):
        if not name:
            raise BuildError(f"Column {position + 1} has no name. Give it one.")
        if name.lower() in folded[:position]:
            raise BuildError(f"Two columns are named '{name}'. Rename or drop one of them.")


def _from_relation(relation: duckdb.DuckDBPyRelation) -> tuple[Any, dict[int, str]]:
    types = list(enumerate(relation.types))
    values = (f"#{at + 1}{'::VARCHAR' * (type.id in _AS_TEXT)} AS c{at}" for at, type in types)
    casts = {at: str(type) for at, type in types if "NULL" not in str(type)}
    return relation.project(", ".join(values)).to_arrow_reader(), casts


def _from_pandas(frame: pd.DataFrame) -> tuple[Any, dict[int, str]]:
    """Through Arrow, which looks at every value. DuckDB's own scan infers types from a sample."""
    import pandas as pd

    arrays, casts = {}, {}
    for position, (name, values) in enumerate(frame.items()):
        dtype = values.dtype
        inner = dtype.categories.dtype if isinstance(dtype, pd.CategoricalDtype) else dtype
        if isinstance(inner, pd.PeriodDtype | pd.IntervalDtype):
            values = values.astype("str")
        try:
            arrays[f"c{position}"] = pa.array(values, from_pandas=True)
        except (pa.ArrowException, OverflowError, TypeError) as error:
            if pd.api.types.infer_dtype(values) != "integer":
                raise BuildError(
                    f"The values of the column '{name}' are not of one type that can be stored. "
                    f"Convert them, as with `.astype(str)`. {error}"
                ) from None
            arrays[f"c{position}"] = pa.array(values.astype("string"), from_pandas=True)
            casts[position] = "HUGEINT"
    return pa.table(arrays), casts
