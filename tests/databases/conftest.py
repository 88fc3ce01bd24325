import pytest

from tests.databases import servers
from tests.databases.support import connect_to


@pytest.fixture(autouse=True)
def _own_home_profiles(tmp_path, monkeypatch):
    monkeypatch.setenv("SEEKNAL_BASE_CONFIG_PATH", str(tmp_path / "home"))


@pytest.fixture(scope="session")
def postgresql_server():
    with servers.postgresql() as server:
        yield server


@pytest.fixture(scope="session")
def mariadb_server():
    with servers.mariadb() as server:
        yield server


@pytest.fixture(scope="session")
def mysql_server():
    with servers.mysql() as server:
        yield server


@pytest.fixture
def pg(postgresql_server, project):
    """An empty database, which is the project's connection `db`."""
    return connect_to(project, postgresql_server.new_database())


@pytest.fixture
def maria(mariadb_server, project):
    return connect_to(project, mariadb_server.new_database())


@pytest.fixture
def mysql(mysql_server, project):
    return connect_to(project, mysql_server.new_database())


def pytest_itemcollected(item):
    """Nearly every test in this folder needs a server, some by a fixture that it names late."""
    item.add_marker(pytest.mark.slow)
