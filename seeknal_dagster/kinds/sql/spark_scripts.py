"""The statements of a user's SQL on Spark, where a node's views have no schema."""

from collections.abc import Collection

from seeknal_dagster.dialects.translate import translate_query
from seeknal_dagster.engines.datatypes import backticked
from seeknal_dagster.engines.session import Session
from seeknal_dagster.engines.spark.session import view_name
from seeknal_dagster.sqltext import Token, code_tokens

_ENDS_FROM = {
    *("select", "where", "group", "having", "window", "order", "sort", "cluster", "distribute"),
    *("limit", "offset", "union", "except", "minus", "intersect", "lateral"),
}
_NO_ALIAS = {
    *_ENDS_FROM,
    *("join", "inner", "left", "right", "full", "cross", "natural", "semi", "anti", "on", "using"),
    *("pivot", "unpivot", ",", ")"),
}


def with_view_names(sql: str, table_ids: Collection[str]) -> str:
    """Spark SQL as it is, but for each table named `<kind>.<name>`.

    >>> with_view_names("SELECT source.a FROM source.a, source.b x", ["source.a", "source.b"])
    'SELECT source.a FROM `source__a` AS `a`, `source__b` x'
    """
    known = {table_id.lower() for table_id in table_ids}
    tokens, in_from, edits = code_tokens(sql, "spark"), [False], []
    for at, token in enumerate(tokens):
        word = _word(token)
        if word == "(":
            in_from.append(_word(tokens[at - 1]) in ("from", "join", "("))
        elif word == ")":
            in_from = in_from[:-1] or [False]
        elif word == "from" or word in _ENDS_FROM:
            in_from[-1] = word == "from"
        elif in_from[-1] and _word(tokens[at - 1]) in ("from", "join", ",", "("):
            match tokens[at : at + 4]:
                case (kind, dot, name, *after) if f"{kind.name}{dot.text}{name.name}" in known:
                    view = backticked(view_name(f"{kind.name}.{name.name}"))
                    if not after or _word(after[0]) in _NO_ALIAS:
                        view += f" AS {backticked(name.content)}"
                    edits.append((kind.start, name.end, view))
    for start, end, view in reversed(edits):
        sql = sql[:start] + view + sql[end:]
    return sql


def run_duckdb_statement(session: Session, statement: str) -> None:
    """A script's own tables and views become Spark's. The translator refuses all else."""
    tokens = [
        t for t in code_tokens(statement) if _word(t) not in ("or", "replace", "temp", "temporary")
    ]
    words = list(map(_word, tokens))
    if words[:1] + words[3:4] == ["create", "as"] and words[1] in ("table", "view"):
        query = translate_query(statement[tokens[3].end :], dialect="duckdb", session=session)
        name = view_name(tokens[2].content)
        (session.create_table if words[1] == "table" else session.create_view)(name, query)
    else:
        session.execute(translate_query(statement, dialect="duckdb", session=session))


def _word(token: Token) -> str:
    return token.text.lower()
