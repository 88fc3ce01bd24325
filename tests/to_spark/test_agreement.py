"""DuckDB SQL gives the same names, types, values and errors on real Spark as on DuckDB."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from seeknal_dagster.dialects.to_spark import translate
from seeknal_dagster.dialects.to_spark.translation import translate_scalar
from tests.dialects.compare import fetch
from tests.dialects.outcomes import on_duckdb, on_spark
from tests.dialects.test_agreement import ENDS_IN_ORDER
from tests.to_spark.case_files import EXPRESSIONS, QUERIES

pytestmark = pytest.mark.spark

# On a dozen rows, generating code and planning again take far longer than the query.
INTERPRETED = {
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.adaptive.enabled": "false",
}


@pytest.fixture(scope="module")
def quick(subject):
    before = {key: subject.spark.conf.get(key) for key in INTERPRETED}
    for key, value in INTERPRETED.items():
        subject.spark.conf.set(key, value)
    yield subject
    for key, value in before.items():
        subject.spark.conf.set(key, value)


@pytest.fixture(scope="module")
def outcomes(quick, tables):
    translated = {sql: translate_scalar(sql, tables["edge"]) for sql in EXPRESSIONS}
    found = on_spark(quick, list(translated.values()))
    return {sql: found[spark_sql] for sql, spark_sql in translated.items()}


@pytest.fixture(scope="module")
def results(quick, tables):
    def result(query):
        return fetch(quick, translate(query, tables).sql, ordered=is_ordered(query))

    with ThreadPoolExecutor(2) as pool:
        return {query: pool.submit(result, query) for query in QUERIES}


def is_ordered(query):
    return bool(ENDS_IN_ORDER.search(query))


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_expression_on_every_edge_row(expression, outcomes, oracle):
    assert outcomes[expression] == on_duckdb(oracle, f"({expression})")


@pytest.mark.parametrize("query", QUERIES)
def test_query(query, results, oracle):
    assert results[query].result() == fetch(oracle, query, ordered=is_ordered(query))
