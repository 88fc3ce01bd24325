import pytest

from seeknal_dagster.engines.duckdb import DuckDBSession, connect
from tests.dialects.compare import load
from tests.dialects.outcomes import load_edge

CODES = [(1, "one"), (2, "two"), (2, "deux"), (3, "three"), (99, "many"), (None, "none")]


def load_tables(session):
    load_edge(session)
    load(session, "source__codes", {"k": "bigint", "label": "string"}, CODES)
    return session


@pytest.fixture(scope="package")
def oracle():
    with connect() as connection:
        session = load_tables(DuckDBSession(connection))
        session.execute("CREATE SCHEMA source; CREATE TABLE source.codes AS FROM source__codes")
        session.create_view("source.codes", "FROM source__codes")
        yield session


@pytest.fixture(scope="package")
def subject(spark):
    return load_tables(spark)


@pytest.fixture(scope="package")
def tables(oracle):
    return {name: oracle.columns(f"FROM {name}") for name in ("edge", "source.codes")}
