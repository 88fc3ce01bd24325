"""Running a user's SQL, with each of the ways in which it may name an input."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from seeknal_dagster.digests import digest
from seeknal_dagster.errors import BuildError, Fault, did_you_mean
from seeknal_dagster.project.node import Node
from seeknal_dagster.project.origin import KeyPath
from seeknal_dagster.sqltext import Token, code_tokens, outer_words, statements

if TYPE_CHECKING:
    from seeknal_dagster.kinds.context import BuildContext

_QUERY_STARTS = frozenset(
    "( select with from values table pivot unpivot pivot_wider describe summarize".split()  # noqa: SIM905
)
_WRITES = frozenset({"insert", "update", "delete", "merge"})
_ONLY_INPUT = "__this__"


class _Reference(NamedTuple):
    table_id: str
    start: int
    end: int


def _references(tokens: Sequence[Token]) -> Iterator[_Reference]:
    for at, token in enumerate(tokens[:-3]):
        if token.kind == "word" and token.name == "ref":
            opening, argument, closing = tokens[at + 1 : at + 4]
            if (opening.text, closing.text) == ("(", ")") and argument.kind in ("string", "quoted"):
                yield _Reference(argument.content.strip(), token.start, closing.end)


def reference_faults(node: Node, sql: str, dialect: str, path: KeyPath) -> Iterator[Fault]:
    if "ref" not in sql.lower():
        return
    for table_id, _, _ in _references(code_tokens(sql, dialect)):
        if table_id not in (*node.inputs, *node.upstream) and "{{" not in table_id:
            hint = did_you_mean(table_id, node.inputs, cutoff=0.8) or " Add it to `inputs`."
            listed = ", ".join(node.inputs) or "none"
            message = f"ref('{table_id}') is not among the inputs of {node.id} ({listed}).{hint}"
            yield node.origin.fault(message, path, near=table_id)


def input_aliases(node: Node) -> dict[str, str]:
    """The table behind each short name that SQL may use."""
    aliases = {f"input_{position}": table_id for position, table_id in enumerate(node.inputs)}
    tables = [table_id for table_id in node.inputs if not table_id.startswith("rule.")]
    return aliases | ({_ONLY_INPUT: tables[0]} if len(tables) == 1 else {})


def with_input_names(node: Node, sql: str, dialect: str) -> str:
    """Replace each `ref('...')` with the name of its view."""
    tables = list(dict.fromkeys((*node.inputs, *node.upstream)))
    for table_id, start, end in reversed(list(_references(code_tokens(sql, dialect)))):
        if table_id not in tables:
            raise BuildError(f"ref('{table_id}') is not among the inputs of {node.id}.")
        name = f"input_{node.inputs.index(table_id)}" if table_id in node.inputs else table_id
        sql = sql[:start] + name + sql[end:]
    return sql


def is_script(sql: str, dialect: str) -> bool:
    return len(statements(sql, dialect)) > 1


def run_script(context: BuildContext, sql: str, aliases: Mapping[str, str] | None = None) -> str:
    """Run every statement but the last query, and return that for the session's engine.

    `aliases` are further names for inputs, in lower case, each with a table id.
    """
    sql = with_input_names(context.node, sql, context.dialect)
    context.sql = context.sql or sql
    script = statements(sql, context.dialect)
    queries = [at for at, statement in enumerate(script) if _is_query(statement, context.dialect)]
    if not queries:
        raise BuildError("The SQL has no query, so it gives no table. End it with a SELECT.")
    context.private_database |= len(script) > 1
    _create_views(context, sql, input_aliases(context.node) | dict(aliases or {}))

    result = ""
    for at, statement in enumerate(script):
        if at != queries[-1]:
            _execute(context, statement)
            continue
        statement = _for_engine(context, statement)
        if at == len(script) - 1 and not _has_pivot(statement):
            result = statement
        else:
            # Later statements may change what it reads, and a pivot's columns depend on its data.
            name = f"result_{digest(statement)}"
            context.session.create_table(name, f"SELECT * FROM (\n{statement}\n)")
            result = f"SELECT * FROM {name}"
    return result


def _execute(context: BuildContext, statement: str) -> None:
    if (context.dialect, context.engine_name) == ("duckdb", "spark"):
        from seeknal_dagster.kinds.sql.spark_scripts import run_duckdb_statement

        run_duckdb_statement(context.session, statement)
    else:
        context.session.execute(_for_engine(context, statement))


def _for_engine(context: BuildContext, statement: str) -> str:
    if context.dialect == context.engine_name == "spark":
        from seeknal_dagster.kinds.sql.spark_scripts import with_view_names

        return with_view_names(statement, context.tables)
    if context.dialect == context.session.dialect:
        return statement
    from seeknal_dagster.dialects.translate import translate_query

    return translate_query(statement, dialect=context.dialect, session=context.session)


def _is_query(statement: str, dialect: str) -> bool:
    first = code_tokens(statement, dialect)[0].text.lower()
    if first != "with":
        return first in _QUERY_STARTS
    verbs = (word for word in outer_words(statement, dialect) if word in _QUERY_STARTS | _WRITES)
    return next((verb for verb in verbs if verb != "with"), "select") not in _WRITES


def _has_pivot(statement: str) -> bool:
    tokens = code_tokens(statement) if "pivot" in statement.lower() else ()
    return any(token.name in ("pivot", "pivot_wider") for token in tokens)


def _create_views(context: BuildContext, sql: str, aliases: Mapping[str, str]) -> None:
    """A view costs a look at its files, so only those that the SQL mentions are made."""
    tokens = code_tokens(sql, context.dialect)
    names = {token.content.lower() for token in tokens if token.kind != "symbol"}
    if _ONLY_INPUT in names and _ONLY_INPUT not in aliases:
        raise BuildError("__THIS__ needs exactly one input. Use input_0 or ref() instead.")
    for alias in names & aliases.keys():
        context.view(aliases[alias], alias)
    for table_id, table in context.tables.items():
        kind, name = table_id.lower().split(".", 1)
        if (kind in names and name in names) or table_id.lower() in names:
            context.session.create_node_view(table_id, context.scan(table))
