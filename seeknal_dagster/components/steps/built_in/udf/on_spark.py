"""Python functions and JVM classes on Spark."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol, cast

from pyspark import cloudpickle
from pyspark.errors import PySparkException
from pyspark.sql.pandas import functions
from pyspark.sql.types import DataType

from seeknal_dagster.components.steps.built_in.udf import batches
from seeknal_dagster.components.steps.built_in.udf.call import Call
from seeknal_dagster.components.steps.table import Table, order_sql, refuse_repeated, working_name
from seeknal_dagster.engines.datatypes import struct_of
from seeknal_dagster.errors import BuildError


class HasSpark(Protocol):
    spark: Any
    """The `SparkSession`."""


def run(call: Call, table: Table) -> Table:
    spark = cast(HasSpark, table.session).spark
    _send_project_by_value()
    try:
        if call.form in ("map_in_pandas", "apply_in_pandas"):
            return _on_frames(call, table, spark)
        return _on_columns(call, table, spark)
    except PySparkException as error:
        raise BuildError(f"{call.label}: {error}") from error


def _send_project_by_value() -> None:
    """Workers have neither the project's folder nor, necessarily, this package."""
    modules = [batches, *filter(_is_in_project, list(sys.modules.values()))]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)  # type: ignore[no-untyped-call]


def _is_in_project(module: object) -> bool:
    file, name = getattr(module, "__file__", None), getattr(module, "__name__", "")
    if not isinstance(file, str) or name.startswith("seeknal_dagster") or name not in sys.modules:
        return False
    is_library = (
        "site-packages" in Path(file).parts or name.split(".")[0] in sys.stdlib_module_names
    )
    return Path(file).is_relative_to(Path.cwd()) and not is_library


def _on_columns(call: Call, table: Table, spark: Any) -> Table:
    name, result = working_name("function"), DataType.fromDDL(call.result.spark)
    if call.form in ("jvm", "scala"):
        spark.udf.registerJavaFunction(name, call.label, result)
    else:
        spark.udf.register(name, _python_udf(call, result, spark))
    sql = f"{name}({', '.join(map(table.quote, call.inputs))})"
    if call.form != "series_to_scalar":
        return replace(table.assign({call.output: sql}), stable=False)
    refuse_repeated([*call.keys, call.output])
    keys = ", ".join(map(table.quote, call.keys))
    return table.then(
        f"SELECT {keys}, {sql} AS {table.quote(call.output)} "
        f"FROM ({_in_groups(call, table)}) GROUP BY {keys}"
    )


def _python_udf(call: Call, result: DataType, spark: Any) -> Any:
    function, api = call.function, cast(Any, functions)
    kinds = api.PandasUDFType
    if call.form == "python":
        # A plain Python UDF would turn a result of the wrong type into NULL.
        empty = spark.sql(f"SELECT CAST(NULL AS {call.result.spark}) LIMIT 0").toArrow()
        by_row = batches.by_row(function, empty.schema[0].type)
        return api.arrow_udf(by_row, result, api.ArrowUDFType.SCALAR)
    if call.form == "iterator_series":
        return api.pandas_udf(lambda series: function(series), result, kinds.SCALAR_ITER)
    kind = kinds.GROUPED_AGG if call.form == "series_to_scalar" else kinds.SCALAR
    return api.pandas_udf(lambda *series: function(*series), result, kind)


def _in_groups(call: Call, table: Table) -> str:
    """The rows, such that Spark's own grouping finds each group in the sort's order."""
    if not table.order:
        return table.rows
    keys = ", ".join(map(table.quote, call.keys))
    return (
        f"SELECT {', '.join(map(table.quote, table.names))} FROM {table.unordered} "
        f"DISTRIBUTE BY {keys} SORT BY {keys}, {order_sql(table.order)}"
    )


def _on_frames(call: Call, table: Table, spark: Any) -> Table:
    function, schema = call.function, struct_of(call.outputs).spark
    if call.form == "map_in_pandas":
        frame = spark.sql(table.query).mapInPandas(lambda frames: function(frames), schema)
    else:
        groups = spark.sql(_in_groups(call, table)).groupBy(*map(table.quote, call.keys))
        if batches.takes_key(function):
            frame = groups.applyInPandas(lambda key, rows: function(key, rows), schema)
        else:
            frame = groups.applyInPandas(lambda rows: function(rows), schema)
    name = working_name("result")
    frame.createTempView(name)
    return table.then(f"SELECT * FROM {name}")
