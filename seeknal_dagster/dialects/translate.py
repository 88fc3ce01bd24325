"""SQL written in one dialect, for the engine that runs it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Protocol, cast

from seeknal_dagster.engines.session import Dialect, Session
from seeknal_dagster.errors import BuildError
from seeknal_dagster.results import Column

# By the dialect that they write. Neither is imported until some SQL needs it.
_TRANSLATORS = {"duckdb": ".to_duckdb.translation", "spark": ".to_spark.catalog"}


class _Translator(Protocol):
    def query_for(self, session: Session, sql: str) -> str: ...
    def expression_for(self, session: Session, sql: str, columns: Sequence[Column]) -> str: ...


def translate_expression(
    sql: str, *, dialect: Dialect, session: Session, columns: Sequence[Column]
) -> str:
    """A scalar, aggregate or window expression over `columns`, as the session's SQL."""
    if dialect == session.dialect:
        return sql
    with _translating(sql, session) as translator:
        return translator.expression_for(session, sql, columns)


def translate_query(sql: str, *, dialect: Dialect, session: Session) -> str:
    """A whole query over the session's tables, as the session's SQL."""
    if dialect == session.dialect:
        return sql
    with _translating(sql, session) as translator:
        return translator.query_for(session, sql)


@contextmanager
def _translating(sql: str, session: Session) -> Iterator[_Translator]:
    try:
        yield cast(_Translator, import_module(_TRANSLATORS[session.dialect], __package__))
    except BuildError as error:
        error.sql = sql
        raise
    except RecursionError:
        raise BuildError("The SQL is nested too deeply to translate. Split it.", sql=sql) from None
