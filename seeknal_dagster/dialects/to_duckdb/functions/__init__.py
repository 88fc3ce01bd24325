"""The function table. Importing it loads neither an engine nor a SQL parser."""

from seeknal_dagster.dialects.to_duckdb.functions import (
    aggregates,
    arithmetic,
    arrays,
    boolean_aggregates,
    conditional,
    convert,
    crypto,
    dates,
    encoding,
    formatting,
    generators,
    hashing,
    higher_order,
    json,
    maps,
    numeric,
    regex,
    string_extras,
    strings,
    timestamps,
    urls,
    windows,
)
from seeknal_dagster.dialects.to_duckdb.functions.definition import Category, Function

CATEGORIES: tuple[Category, ...] = tuple(
    module.category
    for module in (
        convert,
        strings,
        dates,
        timestamps,
        regex,
        conditional,
        arithmetic,
        numeric,
        encoding,
        string_extras,
        formatting,
        urls,
        hashing,
        crypto,
        json,
        arrays,
        higher_order,
        maps,
        boolean_aggregates,
        aggregates,
        windows,
        generators,
    )
)
FUNCTIONS: dict[str, Function] = {
    name: function
    for category in CATEGORIES
    for function in category.functions
    for name in function.names
}
