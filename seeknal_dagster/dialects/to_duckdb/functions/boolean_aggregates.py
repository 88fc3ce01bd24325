"""Aggregates that `sequence` offers: each row gets the result over the whole column."""

from seeknal_dagster.dialects.to_duckdb.functions.aggregates import pick
from seeknal_dagster.dialects.to_duckdb.functions.definition import Category
from seeknal_dagster.dialects.to_duckdb.semantics.values import typed
from seeknal_dagster.engines.datatypes import BIGINT

category = Category("Boolean Aggregates", role="aggregate")

category.add(
    "every(input: boolean) -> boolean",
    "Whether every value is true.",
    ("true", "true"),
    "bool_and",
    aliases="bool_and",
)
category.add(
    "some(input: boolean) -> boolean",
    "Whether any value is true.",
    ("false", "false"),
    "bool_or",
    aliases="bool_or any",
)
category.add(
    "count_if(input: boolean)",
    "The number of true values.",
    ("true", "1"),
    lambda over, test: typed(over("count", f"nullif({test}, false)"), BIGINT),
)
category.add(
    "any_value(input: any, ignore_nulls: boolean = False)",
    "One of the values, which may be NULL unless `ignore_nulls`.",
    ("7", "7"),
    pick("first"),
    null_is_answer=True,
)
