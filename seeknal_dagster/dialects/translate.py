"""SQL written in one dialect, for the engine that runs it."""

from collections.abc import Sequence

from seeknal_dagster.engines.session import Dialect, Session
from seeknal_dagster.errors import BuildError
from seeknal_dagster.results import Column


def translate_expression(
    sql: str, *, dialect: Dialect, session: Session, columns: Sequence[Column]
) -> str:
    """A scalar, aggregate or window expression over `columns`, as the session's SQL."""
    return translate_query(sql, dialect=dialect, session=session)


def translate_query(sql: str, *, dialect: Dialect, session: Session) -> str:
    """A whole query over the session's tables, as the session's SQL."""
    if dialect == session.dialect:
        return sql
    if dialect == "duckdb":
        raise BuildError("DuckDB SQL cannot run on Spark. Write it with `dialect: spark`.", sql=sql)
    import sqlglot

    return sqlglot.transpile(sql, read="spark", write="duckdb")[0]
