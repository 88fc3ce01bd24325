"""SQL for aggregates over the rows of a given age, which both kinds of aggregation are made of."""

from collections.abc import Callable, Iterable

_SYNONYMS = {"mean": "avg", "std": "stddev"}


def canonical(function: str) -> str:
    return _SYNONYMS.get(function.lower(), function.lower())


def aggregate(function: str, value: str, where: str | None = None) -> str:
    name = canonical(function)
    call = f"count(DISTINCT {value})" if name == "count_distinct" else f"{name}({value})"
    return f"{call} FILTER (WHERE {where})" if where else call


def age(application_date: str, feature_date: str) -> str:
    """Whole days, whatever the times of day."""
    return f"(CAST({application_date} AS DATE) - CAST({feature_date} AS DATE))"


def quotient(numerator: str, denominator: str) -> str:
    return f"CAST({numerator} AS DOUBLE) / NULLIF(CAST({denominator} AS DOUBLE), 0)"


def grouped(
    source: str,
    keys: Iterable[str],
    outputs: Iterable[tuple[str, str]],
    identifier: Callable[[str], str],
) -> str:
    """One sorted row for each combination of `keys`. A repeated output name gets a number."""
    keys = list(dict.fromkeys(keys))
    taken = {key.lower() for key in keys}
    selected = list(map(identifier, keys))
    for name, sql in outputs:
        unique, repeats = name, 0
        while unique.lower() in taken:
            repeats += 1
            unique = f"{name}_{repeats}"
        taken.add(unique.lower())
        selected.append(f"{sql} AS {identifier(unique)}")
    columns, by = ",\n  ".join(selected), ", ".join(selected[: len(keys)])
    return f"SELECT\n  {columns}\nFROM {source}\nGROUP BY {by}\nORDER BY {by}"
