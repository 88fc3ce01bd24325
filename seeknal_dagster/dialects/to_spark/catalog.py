"""Translation for a running Spark session, whose views say what the tables are."""

from collections.abc import Iterator, Sequence

from seeknal_dagster.dialects.to_spark.translation import translate, translate_scalar
from seeknal_dagster.engines.session import Session
from seeknal_dagster.engines.spark.session import SparkSqlSession, view_name
from seeknal_dagster.engines.spark.types import on_duckdb
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import code_tokens


def query_for(session: Session, sql: str) -> str:
    views = {name.lower() for _, name, _ in session.rows("SHOW VIEWS")}
    tables = {
        name: _on_duckdb(session.columns(f"SELECT * FROM {session.identifier(view_name(name))}"))
        for name in set(_possible_tables(sql))
        if view_name(name) in views
    }
    query, columns = translate(sql, tables, timezone=_timezone(session))
    return (
        session.with_duckdb_types(query, columns) if isinstance(session, SparkSqlSession) else query
    )


def expression_for(session: Session, sql: str, columns: Sequence[Column]) -> str:
    return translate_scalar(sql, _on_duckdb(columns), timezone=_timezone(session))


def _possible_tables(sql: str) -> Iterator[str]:
    tokens = code_tokens(sql)
    for at, token in enumerate(tokens):
        if token.name:
            yield token.name
            if at >= 2 and tokens[at - 1].text == ".":
                yield f"{tokens[at - 2].name}.{token.name}"


def _on_duckdb(columns: Sequence[Column]) -> list[Column]:
    return list(map(on_duckdb, columns))


def _timezone(session: Session) -> str:
    # A SET is answered by the driver, where a SELECT would start a job.
    return str(session.rows("SET spark.sql.session.timeZone")[0][1])
