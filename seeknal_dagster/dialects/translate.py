"""SQL written in one dialect, for the engine that runs it."""

from collections.abc import Callable, Sequence

from seeknal_dagster.engines.session import Dialect, Session
from seeknal_dagster.errors import BuildError
from seeknal_dagster.results import Column


def translate_expression(
    sql: str, *, dialect: Dialect, session: Session, columns: Sequence[Column]
) -> str:
    """A scalar, aggregate or window expression over `columns`, as the session's SQL."""

    def from_spark() -> str:
        from seeknal_dagster.dialects.to_duckdb.parser import parse
        from seeknal_dagster.dialects.to_duckdb.queries import Queries
        from seeknal_dagster.dialects.to_duckdb.scopes import Scope, stored_fields

        return Queries(session).expressions(Scope(stored_fields(columns)))(parse(sql)).sql

    def from_duckdb() -> str:
        from seeknal_dagster.dialects.to_spark.catalog import expression_for

        return expression_for(session, sql, columns)

    return _translate(sql, dialect, session, from_spark if dialect == "spark" else from_duckdb)


def translate_query(sql: str, *, dialect: Dialect, session: Session) -> str:
    """A whole query over the session's tables, as the session's SQL."""

    def from_spark() -> str:
        from seeknal_dagster.dialects.to_duckdb.parser import parse
        from seeknal_dagster.dialects.to_duckdb.queries import Queries
        from seeknal_dagster.dialects.to_duckdb.scopes import Scope

        return Queries(session)(parse(sql), Scope()).sql

    def from_duckdb() -> str:
        from seeknal_dagster.dialects.to_spark.catalog import query_for

        return query_for(session, sql)

    return _translate(sql, dialect, session, from_spark if dialect == "spark" else from_duckdb)


def _translate(sql: str, dialect: Dialect, session: Session, translator: Callable[[], str]) -> str:
    if dialect == session.dialect:
        return sql
    from seeknal_dagster.dialects.to_duckdb.semantics.python_functions import register_used

    try:
        translated = translator()
    except BuildError as error:
        error.sql = sql
        raise
    except RecursionError:
        raise BuildError("The SQL is nested too deeply to translate. Split it.", sql=sql) from None
    if session.dialect == "duckdb":
        register_used(translated, session)
    return translated
