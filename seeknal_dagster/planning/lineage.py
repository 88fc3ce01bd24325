"""Which columns a query can depend on, from DuckDB's own parse of it.

Whatever is not understood counts as reading everything, so a gap here costs only time.
"""

import json
import threading
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from seeknal_dagster.kinds.sql.scripts import input_aliases, with_input_names
from seeknal_dagster.planning.tasks import Task
from seeknal_dagster.warehouse.records import Build

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Tree = dict[str, Any]

_READS_WHOLE_ROWS = frozenset({"STAR", "POSITIONAL_REFERENCE"})
_PLAIN_TABLES = frozenset({"BASE_TABLE", "JOIN", "SUBQUERY", "EMPTY", "EXPRESSION_LIST"})
_PLAIN_TABLE_FUNCTIONS = frozenset({"unnest", "range", "generate_series"})
_ADDS_ROWS = frozenset({"unnest", "unlist", "generate_subscripts"})
_PARSER_LOCK = threading.Lock()


def columns_read(task: Task) -> frozenset[str] | None:
    """The names, in lower case, outside which the task provably reads no column of any input."""
    tree = _tree_of(task)
    return None if tree is None else _names_read(tree, task)


def changed_outputs(task: Task, last: Build, changed_inputs: set[str]) -> set[str] | None:
    """A forecast of the output columns that an edit, or changed input columns, will change.

    None when rows may change. A run never relies on this: it compares the data.
    """
    new, old = _tree_of(task), _parse(last.sql) if last.sql else None
    if new is None or old is None or (changed_inputs and _names_read(new, task) is None):
        return None
    rest, old_rest = ({**tree, "select_list": None} for tree in (new, old))
    if rest != old_rest or new["type"] != "SELECT_NODE" or _uses_whole_select_list(new):
        return None
    items, old_items = _outputs(new), _outputs(old)
    if items is None or old_items is None:
        return None

    # In a select list and in WHERE, an input's column hides an alias of the same name.
    hidden = {name.lower() for read in last.inputs.values() for name in read.column_versions or ()}
    inputs, changed = {name.lower() for name in changed_inputs}, set(old_items) - set(items)
    aliases = {name.lower() for name in changed}
    for name, item in items.items():
        if item != old_items.get(name) or _names_in(item) & (inputs | (aliases - hidden)):
            changed.add(name)
            aliases.add(name.lower())
    after_select = [new["modifiers"], new["having"], new["qualify"]]
    if _names_in(rest) & (inputs | (aliases - hidden)) or _names_in(after_select) & aliases:
        return None
    touched = _nodes([outputs.get(name) for outputs in (items, old_items) for name in changed])
    if "*" in changed or any(node.get("function_name") in _ADDS_ROWS for node in touched):
        return None
    return changed or None


def _tree_of(task: Task) -> Tree | None:
    sql = task.spec.plain_query
    if sql is None or task.dialect != "duckdb":
        return None
    return _parse(with_input_names(task.node, sql, task.dialect))


@cache
def _parser() -> DuckDBPyConnection:
    import duckdb

    return duckdb.connect()


@lru_cache(maxsize=4096)
def _parse(sql: str) -> Tree | None:
    with _PARSER_LOCK:
        [(text,)] = _parser().execute("SELECT json_serialize_sql(?::VARCHAR)", [sql]).fetchall()
    try:
        parsed = json.loads(text, object_hook=_without_locations)
    except RecursionError:
        return None
    statements = parsed.get("statements", ())
    return statements[0]["node"] if len(statements) == 1 else None


def _without_locations(node: Tree) -> Tree:
    return {key: value for key, value in node.items() if not key.startswith("query_location")}


def _nodes(tree: Any) -> Iterator[Tree]:
    pending = [tree]
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            yield value
            pending += value.values()
        elif isinstance(value, list):
            pending += value


def _names_in(tree: Any) -> set[str]:
    return {
        name.lower()
        for node in _nodes(tree)
        for name in (*node.get("column_names", ()), *node.get("using_columns", ()))
    }


def _names_read(tree: Tree, task: Task) -> frozenset[str] | None:
    table_names, last_names = set(input_aliases(task.node)), set()
    for node in _nodes(tree):
        if node.get("class") in _READS_WHOLE_ROWS or node.get("ref_type") == "NATURAL":
            return None
        if node.get("class") == "COLUMN_REF":
            last_names.add(node["column_names"][-1].lower())
        elif "sample" in node and "alias" in node:  # Only a table reference has both.
            function = (node.get("function") or {}).get("function_name")
            if node["type"] not in _PLAIN_TABLES and function not in _PLAIN_TABLE_FUNCTIONS:
                return None
            if node["type"] == "BASE_TABLE":
                if node["column_name_alias"]:  # It renames columns by their position.
                    return None
                table_names |= {node["alias"].lower(), node["table_name"].lower()}
        elif node.get("class") == "FUNCTION" and node.get("schema"):
            return None  # In `amount.abs()` the column is parsed as the function's schema.
    # A table's name used as a value is its whole row.
    return None if last_names & table_names else frozenset(_names_in(tree))


def _outputs(select: Tree) -> dict[str, Tree] | None:
    outputs = {}
    for item in select["select_list"]:
        is_star = item["class"] == "STAR"
        name = "*" if is_star else item["alias"] or item.get("column_names", [None])[-1]
        if name is None or name in outputs:
            return None
        outputs[name] = item
    return outputs


def _uses_whole_select_list(select: Tree) -> bool:
    """Whether DISTINCT, ALL or a position lets any selected column decide rows or order."""
    keys = [*select["group_expressions"]]
    for modifier in select["modifiers"]:
        if modifier["type"] == "DISTINCT_MODIFIER":
            return True
        keys += [order["expression"] for order in modifier.get("orders", ())]
    by_position = any(key["class"] in ("CONSTANT", "STAR") for key in keys)
    return by_position or select["aggregate_handling"] != "STANDARD_HANDLING"
