"""The statistics of a table's columns, as text."""

import json
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from seeknal_dagster.components.column_types import is_moment, is_number
from seeknal_dagster.engines.session import Session
from seeknal_dagster.results import Column

WHOLE_TABLE = "_table_"
FRESHNESS = "freshness_hours"

_FEW_ROWS = 100_000


class Statistic(NamedTuple):
    column_name: str
    metric: str
    value: str | None
    detail: str | None = None


def statistics(
    session: Session,
    source: str,
    columns: Sequence[Column],
    *,
    top_values: int,
    now: datetime,
    on_spark: bool = False,
) -> Iterator[Statistic]:
    """`source` is what to write after FROM."""
    rows = session.count(f"SELECT * FROM {source}")
    yield Statistic(WHOLE_TABLE, "row_count", str(rows))
    # One query a column: Parquet reads only that one, and one set of distinct values is in memory.
    for name, type in columns:
        value = session.identifier(name)
        metrics = _metrics(value, type, now)
        if on_spark and is_number(type) and rows <= _FEW_ROWS:
            metrics |= _quartiles_of_few(session, source, value, type)
        as_text = ", ".join(f"CAST({sql} AS STRING)" for sql in metrics.values())
        [values] = session.rows(f"SELECT {as_text} FROM {source}")
        yield from (Statistic(name, *pair) for pair in zip(metrics, values, strict=True))
        if not (is_number(type) or is_moment(type)):
            filled = rows - int(values[0])
            detail = _most_frequent(session, source, value, top_values, filled)
            yield Statistic(name, "top_values", None, detail)


def _metrics(value: str, type: str, now: datetime) -> dict[str, str]:
    nulls = f"count(*) - count({value})"
    metrics = {
        "null_count": nulls,
        "null_percent": f"CAST({nulls} AS DOUBLE) * 100 / NULLIF(count(*), 0)",
    }
    if type != "BLOB":
        metrics["distinct_count"] = f"count(DISTINCT {value})"
    if is_number(type) or is_moment(type):
        metrics |= {"min": f"min({value})", "max": f"max({value})"}
    if is_moment(type):
        newest = f"epoch(CAST(max({value}) AS TIMESTAMPTZ))"
        metrics[FRESHNESS] = f"({now.timestamp()} - {newest}) / 3600"
    if is_number(type):
        # The engine raises an error for the deviation of an infinity or a NaN.
        is_finite = f"isfinite(CAST({value} AS DOUBLE))"
        deviation = f"stddev_samp({value}) FILTER (WHERE {is_finite})"
        metrics |= {
            "avg": f"avg({value})",
            "sum": f"CAST(sum({value}) AS DOUBLE)",
            "stddev": f"if(bool_and({is_finite}) IS FALSE, CAST('nan' AS DOUBLE), {deviation})",
            **{f"p{n}": f"approx_quantile({value}, {n / 100})" for n in (25, 50, 75)},
        }
    return metrics


def _quartiles_of_few(session: Session, source: str, value: str, type: str) -> dict[str, str]:
    """DuckDB's estimate interpolates between a few values, where Spark's picks one of them."""
    number = f"CAST({value} AS DOUBLE)"
    finite = f"WHERE isfinite({number})"
    count = session.count(f"SELECT 1 FROM {source} {finite}")
    places = {n: min(max((count * n / 100 - 0.5) / max(count - 1, 1), 0), 1) for n in (25, 50, 75)}
    return {
        f"p{n}": f"CAST(quantile_cont({number}, {place}) FILTER ({finite}) AS {type})"
        for n, place in places.items()
    }


def _most_frequent(session: Session, source: str, value: str, limit: int, filled: int) -> str:
    counts = session.rows(
        f"SELECT CAST({value} AS STRING), count(*) FROM {source} WHERE {value} IS NOT NULL "
        f"GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {limit}"
    )
    entries = [
        {"value": text, "count": count, "percent": round(count * 100 / filled, 2)}
        for text, count in counts
    ]
    return json.dumps(entries, ensure_ascii=False)
