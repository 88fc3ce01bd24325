"""DuckDB SQL for aggregates that users name, in aggregations, metrics and Python frames."""

from collections.abc import Callable, Iterable, Sequence

from seeknal_dagster.sqltext import distinct_names

_SYNONYMS = {
    "mean": "avg",
    "average": "avg",
    "std": "stddev",
    "var": "var_samp",
    "nunique": "count_distinct",
    "countdistinct": "count_distinct",
    "collect_list": "list",
}


def canonical(function: str) -> str:
    return _SYNONYMS.get(function.lower(), function.lower())


def aggregate(function: str, value: str, where: str | None = None) -> str:
    name = canonical(function)
    counts = {"size": "count(*)", "count_distinct": f"count(DISTINCT {value})"}
    call = counts.get(name, f"{name}({value})")
    return f"{call} FILTER (WHERE {where})" if where else call


def age(application_date: str, feature_date: str) -> str:
    """Whole days, whatever the times of day."""
    return f"(CAST({application_date} AS DATE) - CAST({feature_date} AS DATE))"


def quotient(numerator: str, denominator: str) -> str:
    return f"CAST({numerator} AS DOUBLE) / NULLIF(CAST({denominator} AS DOUBLE), 0)"


def grouped(
    source: str,
    keys: Iterable[str],
    outputs: Sequence[tuple[str, str]],
    identifier: Callable[[str], str],
) -> str:
    """One sorted row for each combination of `keys`. A repeated output name gets a number."""
    keys = list(dict.fromkeys(keys))
    names = distinct_names([*keys, *(name for name, _ in outputs)])[len(keys) :]
    selected = list(map(identifier, keys))
    selected += (f"{sql} AS {identifier(n)}" for n, (_, sql) in zip(names, outputs, strict=True))
    columns, by = ",\n  ".join(selected), ", ".join(selected[: len(keys)])
    return f"SELECT\n  {columns}\nFROM {source}\nGROUP BY {by}\nORDER BY {by}"
