import os

import pytest
from hypothesis import settings

from seeknal_dagster.engines.duckdb import DuckDBSession, connect
from tests.projects import Project

os.environ.update(DAGSTER_DISABLE_TELEMETRY="1", DAGSTER_DG_UPDATE_CHECK_ENABLED="0")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def project(tmp_path):
    (tmp_path / "shop" / "seeknal").mkdir(parents=True)
    return Project(tmp_path / "shop")


@pytest.fixture
def duck():
    with connect() as connection:
        yield DuckDBSession(connection)


@pytest.fixture(scope="session")
def spark():
    from tests.spark_session import open_spark

    with open_spark() as session:
        yield session
