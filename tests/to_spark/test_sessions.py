"""Translating for a running session, and the errors that come only with the rows."""

import pytest

from seeknal_dagster.dialects.to_spark import Untranslatable
from seeknal_dagster.dialects.translate import translate_expression, translate_query
from seeknal_dagster.errors import BuildError

pytestmark = pytest.mark.spark


def run(session, query):
    return session.rows(translate_query(query, dialect="duckdb", session=session))


def test_tables_are_found_among_the_views(subject):
    query = """SELECT codes.label, id / 2 FROM EDGE JOIN Source.codes USING (k)
        WHERE k IN (FROM "source.codes" SELECT max(k) FILTER (k < 9)); -- the highest"""
    assert run(subject, query) == [("three", 2.0)]


def test_an_expression_may_mix_aggregates_with_keys(subject):
    columns = subject.columns("SELECT * FROM source__codes")
    sql = translate_expression(
        "count(*) // k -- each", dialect="duckdb", session=subject, columns=columns
    )
    query = f"SELECT k, {sql} FROM source__codes WHERE k < 4 GROUP BY k ORDER BY k"
    assert subject.rows(query) == [(1, 1), (2, 1), (3, 0)]


def test_a_refusal_carries_the_sql(subject):
    with pytest.raises(Untranslatable, match=r"`hash\(VARCHAR\)`.*engine: duckdb") as refusal:
        run(subject, "SELECT hash(s) FROM edge")
    assert refusal.value.sql == "SELECT hash(s) FROM edge"


@pytest.mark.parametrize(
    "query",
    [
        "SELECT (SELECT label FROM source.codes)",
        "SELECT (SELECT label FROM source.codes c WHERE c.k = e.k) FROM edge e",
    ],
)
def test_what_fails_on_duckdb_fails_on_spark(query, subject, oracle):
    message = "More than one row"
    with pytest.raises(BuildError, match=message):
        oracle.rows(query)
    with pytest.raises(BuildError, match=message):
        run(subject, query)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT TRY_CAST(ds AS TIMESTAMP) FROM edge WHERE ds LIKE '% 24:00:00'",
        "SELECT generate_series(d, d + 99, INTERVAL 1 MONTH) FROM edge WHERE day(d) = 31",
    ],
)
def test_a_value_that_spark_would_get_wrong_is_an_error(query, subject):
    with pytest.raises(BuildError, match="Use engine: duckdb"):
        run(subject, query)
