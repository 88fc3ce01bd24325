"""Translation for a DuckDB session, whose tables say what the columns are."""

from collections.abc import Sequence

from seeknal_dagster.dialects.to_duckdb.parser import parse
from seeknal_dagster.dialects.to_duckdb.queries import Queries
from seeknal_dagster.dialects.to_duckdb.scopes import Scope, stored_fields
from seeknal_dagster.dialects.to_duckdb.semantics.python_functions import register_used
from seeknal_dagster.engines.session import Session
from seeknal_dagster.results import Column


def query_for(session: Session, sql: str) -> str:
    translated = Queries(session)(parse(sql), Scope()).sql
    register_used(translated, session)
    return translated


def expression_for(session: Session, sql: str, columns: Sequence[Column]) -> str:
    translated = Queries(session).expressions(Scope(stored_fields(columns)))(parse(sql)).sql
    register_used(translated, session)
    return translated
