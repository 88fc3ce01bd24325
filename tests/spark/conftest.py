import pytest

from tests.databases.conftest import (  # noqa: F401
    _own_home_profiles,
    maria,
    mariadb_server,
    pg,
    postgresql_server,
)


@pytest.fixture
def shop(project, spark):
    """A project whose runs use the Spark application of the `spark` fixture."""
    project.write("seeknal.yml", "engine: spark")
    return project
