"""What an expression gives on each row of `edge`, with the rows on which it raises."""

from pathlib import Path
from typing import NamedTuple

from pyspark.sql import Column

from seeknal_dagster.engines.datatypes import BIGINT, parse_type
from seeknal_dagster.errors import BuildError
from tests.dialects.compare import comparable, comparable_type, load
from tests.dialects.edge_rows import ROWS, SCHEMA

RAISES = "<raises>"
BATCH = 100
CASE_FILES = ("expressions", "everyday", "queries", "reports")


class Outcome(NamedTuple):
    type: str
    values: list


def read_cases(name):
    """The lines of a file in `cases`, without blank ones and comments."""
    lines = (Path(__file__).parent / "cases" / f"{name}.sql").read_text("utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("--")]


def load_edge(session):
    load(session, "edge", SCHEMA, ROWS)
    return session.columns("SELECT * FROM edge")


def on_duckdb(session, sql):
    type_ = parse_type(session.columns(f"SELECT {sql} FROM edge")[0].type, "duckdb")
    # Times are compared as numbers, because Python's end at the year 9999.
    read, read_type = (f"epoch_us({sql})", BIGINT) if type_.is_temporal else (sql, type_)

    def values(where):
        rows = session.rows(f"SELECT {read} FROM edge WHERE {where} ORDER BY id")
        return [comparable(value, read_type) for (value,) in rows]

    def value(row):
        try:
            return values(f"id = {row}")[0]
        except BuildError:
            return RAISES

    try:
        return Outcome(comparable_type(type_), values("true"))
    except BuildError:
        return Outcome(comparable_type(type_), list(map(value, range(len(ROWS)))))


def on_spark(session, expressions):
    """The outcome of each expression, in a few queries."""
    batches = (expressions[start : start + BATCH] for start in range(0, len(expressions), BATCH))
    return {sql: outcome for batch in batches for sql, outcome in _batch(session.spark, batch)}


def _batch(spark, expressions):

    # Otherwise Spark computes a repeated operand outside the guard that `_guarded` puts around it.
    spark.conf.set("spark.sql.alwaysInlineCommonExpr", "true")
    edge = spark.table("edge")
    fields = edge.selectExpr(*expressions).schema.fields
    types = [parse_type(field.dataType.simpleString()) for field in fields]
    reads = [
        f"unix_micros(CAST({sql} AS TIMESTAMP))" if type_.is_temporal else sql
        for sql, type_ in zip(expressions, types, strict=True)
    ]
    columns = [_guarded(spark, f"named_struct('v', {sql})") for sql in reads]
    rows = edge.select(*columns).collect()
    spark.conf.unset("spark.sql.alwaysInlineCommonExpr")
    for sql, type_, cells in zip(expressions, types, zip(*rows, strict=True), strict=True):
        read_type = BIGINT if type_.is_temporal else type_
        values = [RAISES if cell is None else comparable(cell[0], read_type) for cell in cells]
        yield sql, Outcome(comparable_type(type_), values)


def _guarded(spark, sql):
    """NULL where `sql` raises. Spark has this node behind its try_ functions, but no SQL for it."""
    package = spark._jvm.org.apache.spark.sql
    parsed = spark._jsparkSession.sessionState().sqlParser().parseExpression(sql)
    guarded = package.catalyst.expressions.TryEval(parsed)
    return Column(package.classic.ExpressionUtils.column(guarded)).alias("guarded")
