"""Functions that DuckDB calls back into Python for, where no SQL form is exact."""

import re
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, wraps
from typing import TYPE_CHECKING, Any, cast

from seeknal_dagster.dialects.to_duckdb.semantics.values import Value, listed
from seeknal_dagster.engines.datatypes import DataType
from seeknal_dagster.engines.session import Session

if TYPE_CHECKING:
    import duckdb

    from seeknal_dagster.engines.duckdb import DuckDBSession

PREFIX = "seeknal_spark_"


@dataclass(frozen=True)
class PythonFunction:
    """Calling it gives the SQL of a call. A NULL argument gives NULL without reaching Python."""

    compute: Callable[..., Any]
    parameters: tuple[DataType, ...]
    returns: DataType
    is_random: bool

    @property
    def name(self) -> str:
        return PREFIX + self.compute.__name__.strip("_")

    def __call__(self, *arguments: object) -> Value:
        return Value(f"{self.name}({listed(arguments)})", self.returns)


_DEFINED: dict[str, PythonFunction] = {}
_REGISTERING = threading.Lock()


def python_function(
    *parameters: DataType, returns: DataType, is_random: bool = False
) -> Callable[[Callable[..., Any]], PythonFunction]:
    def define(compute: Callable[..., Any]) -> PythonFunction:
        function = PythonFunction(compute, parameters, returns, is_random)
        _DEFINED[function.name] = function
        return function

    return define


def register_used(sql: str, session: Session) -> None:
    """Give a DuckDB session's database the Python functions that `sql` calls."""
    used = _DEFINED.keys() & re.findall(rf"{PREFIX}\w+", sql)
    if not used:
        return
    connection = cast("DuckDBSession", session).connection
    with _REGISTERING:
        query = f"SELECT function_name FROM duckdb_functions() WHERE function_name ^@ '{PREFIX}'"
        for name in used - {name for (name,) in session.rows(query)}:
            _register(_DEFINED[name], connection)


def _register(function: PythonFunction, connection: duckdb.DuckDBPyConnection) -> None:
    from duckdb.func import FunctionNullHandling, PythonUDFType

    connection.create_function(
        function.name,
        _on_batches(function.compute),
        [connection.sqltype(type_.duckdb) for type_ in function.parameters],
        connection.sqltype(function.returns.duckdb),
        type=PythonUDFType.ARROW,
        null_handling=FunctionNullHandling.SPECIAL,
        side_effects=function.is_random,
    )


# The database keeps calling this after the cursor that registered it, and owns it, has closed.
# The cache keeps it alive.
@cache
def _on_batches(compute: Callable[..., Any]) -> Callable[..., Any]:
    import pyarrow as pa

    # DuckDB counts the parameters that the callable declares.
    @wraps(compute)
    def on_batch(*columns: Any) -> Any:
        rows = zip(*(column.to_pylist() for column in columns), strict=True)
        return pa.array([None if None in row else compute(*row) for row in rows])

    return on_batch
