"""Functions that need a window. Examples are over a column `n` of 1, 2 and 6."""

from seeknal_dagster.dialects.to_duckdb.functions.definition import Aggregation, Category
from seeknal_dagster.dialects.to_duckdb.semantics.casts import cast
from seeknal_dagster.dialects.to_duckdb.semantics.values import NULL, Value, listed, typed

category = Category("Windows", role="window", sql_only=True)


def _example(call: str, result: str) -> tuple[str, str]:
    return f"{call} OVER (ORDER BY n)", result


def _add_rank(name: str, returns: str, meaning: str, result: str) -> None:
    category.add(f"{name}() -> {returns}", meaning, _example(f"{name}()", result), name)


_add_rank("row_number", "int", "The row's position.", "1, 2, 3")
_add_rank("rank", "int", "The rank, with gaps after ties.", "1, 2, 3")
_add_rank("dense_rank", "int", "The rank, with no gaps.", "1, 2, 3")
_add_rank("percent_rank", "double", "The rank, from 0 to 1.", "0.0, 0.5, 1.0")
_add_rank(
    "cume_dist",
    "double",
    "The share of rows up to this one.",
    "0.3333333333333333, 0.6666666666666666, 1.0",
)
category.add(
    "ntile(buckets: int = 1) -> int",
    "Which of equal buckets holds the row.",
    _example("ntile(2)", "1, 1, 2"),
    "ntile",
)


def _from_other_row(name: str, over: Aggregation, value: Value, *rest: Value) -> Value:
    arguments = listed([value, *rest]) + (" IGNORE NULLS" if over.ignore_nulls else "")
    return typed(over(name, arguments), value.type)


def _add_offset(name: str, direction: str, result: str) -> None:
    category.add(
        f"{name}(input: any, offset: int = 1, default: any?)",
        f"The value that many rows {direction}.",
        _example(f"{name}(n)", result),
        lambda over, value, offset, default: _from_other_row(
            name, over, value, offset, cast(default or NULL, value.type)
        ),
    )


_add_offset("lag", "before", "NULL, 1, 2")
_add_offset("lead", "after", "2, 6, NULL")
category.add(
    "nth_value(input: any, position: int)",
    "The value at a position of the frame.",
    _example("nth_value(n, 2)", "NULL, 2, 2"),
    lambda over, value, position: _from_other_row("nth_value", over, value, position),
)
