import pytest

from seeknal_dagster.engines.duckdb import DuckDBSession, connect
from tests.dialects.outcomes import load_edge


@pytest.fixture(scope="module")
def edge_duck():
    """DuckDB with the table `edge`, shared by a module's cases."""
    with connect() as connection:
        session = DuckDBSession(connection)
        load_edge(session)
        yield session


@pytest.fixture(scope="module")
def edge_spark(spark):
    load_edge(spark)
    return spark


@pytest.fixture(params=["duck", pytest.param("spark", marks=pytest.mark.spark)])
def session(request):
    return request.getfixturevalue(request.param)
