"""A query as DuckDB's own parser reads it, so that it cannot be taken to mean anything else."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from seeknal_dagster.connectors.databases.flavours import UnavailableError
from seeknal_dagster.engines.session import Session
from seeknal_dagster.sqltext import quote_string

Tree = dict[str, Any]
"""As `json_serialize_sql` writes it."""

_NAMES = {
    **{"compare_equal": "=", "compare_notequal": "<>"},
    **{"compare_lessthan": "<", "compare_lessthanorequalto": "<="},
    **{"compare_greaterthan": ">", "compare_greaterthanorequalto": ">="},
    **{"compare_in": "in", "compare_not_in": "not in", "compare_between": "between"},
    "compare_distinct_from": "is distinct from",
    "compare_not_distinct_from": "is not distinct from",
    **{"conjunction_and": "and", "conjunction_or": "or", "operator_not": "not"},
    **{"operator_is_null": "is null", "operator_is_not_null": "is not null"},
    **{"operator_cast": "cast", "operator_coalesce": "coalesce", "case_expr": "case"},
    **{"value_constant": "constant", "column_ref": "column"},
    **{"~~": "like", "!~~": "not like", "~~*": "ilike", "!~~*": "not ilike", "mod": "%"},
    **dict.fromkeys(("len", "char_length", "character_length"), "length"),
    "count_star": "count",
}
_STAR_OPTIONS = (
    *("relation_name", "columns", "replace_list", "rename_list"),
    *("exclude_list", "qualified_exclude_list"),
)
_QUERY = {"type": "SELECT_NODE", "cte_map": {}, "aggregate_handling": "STANDARD_HANDLING"}


class Expression(NamedTuple):
    name: str
    """An operator as SQL spells it, a function, `column`, `constant` or `star`."""
    operands: tuple[Expression, ...]
    """For `case`: each condition and its result, and last the default."""
    tree: Tree

    @property
    def is_plain(self) -> bool:
        """Whether its name and operands say it all, an aggregate's FILTER and DISTINCT aside."""
        tree = self.tree
        if tree["class"] == "STAR":
            return not any(tree[key] for key in _STAR_OPTIONS)
        if tree["class"] == "FUNCTION":
            is_named = any(argument["name"] for argument in tree.get("arguments", ()))
            return not (tree["schema"] or tree["order_bys"]["orders"] or is_named)
        return tree["class"] != "WINDOW" and len(tree.get("column_names", ())) < 2

    @property
    def column(self) -> str | None:
        return self.tree["column_names"][-1] if self.name == "column" else None

    @property
    def alias(self) -> str:
        return self.tree["alias"] or self.column or ""

    @property
    def is_distinct(self) -> bool:
        return bool(self.tree.get("distinct"))

    @property
    def filter(self) -> Expression | None:
        return expression(tree) if (tree := self.tree.get("filter")) else None

    def literal(self, kind: str) -> str | None:
        """Its text, if it is a literal of that kind."""
        found = self.tree.get("literal", {})
        return found.get("text", "") if found.get("kind") == kind else None


def expression(tree: Tree) -> Expression:
    name = str(tree.get("function_name", tree["type"])).lower()
    name = "try_cast" if tree.get("try_cast") else name
    operands = [tree.get(key) for key in ("left", "right", "child", "input", "lower", "upper")]
    operands += tree.get("children", ())
    operands += [argument["expression"] for argument in tree.get("arguments", ())]
    for check in tree.get("case_checks", ()):
        operands += check["when_expr"], check["then_expr"]
    found = filter(None, [*operands, tree.get("else_expr")])
    return Expression(_NAMES.get(name, name), tuple(map(expression, found)), tree)


def parse(session: Session, query: str) -> Tree:
    [(text,)] = session.rows(f"SELECT json_serialize_sql({quote_string(query)})")
    match json.loads(text):
        case {"statements": [{"node": dict(tree)}]}:
            return tree
    raise UnavailableError("its SQL is particular to the engine")


def unparse(session: Session, items: Sequence[Tree], source: Tree | None = None) -> str:
    """The query that selects these items."""
    query = _QUERY | {"select_list": items, "from_table": source or {"type": "EMPTY"}}
    text = quote_string(json.dumps({"statements": [{"node": query}]}))
    return str(session.rows(f"SELECT json_deserialize_sql({text})")[0][0])
