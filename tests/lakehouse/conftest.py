import os

import pytest

from tests.lakehouse import servers
from tests.lakehouse.lakes import RemoteLake


@pytest.fixture(scope="session", autouse=True)
def _no_outside_services():
    with pytest.MonkeyPatch.context() as patch:
        for name in [*os.environ]:
            if name.startswith(("AWS_", "KEYCLOAK_", "LAKEKEEPER_")):
                patch.delenv(name)
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        yield


@pytest.fixture(scope="session")
def addresses(tmp_path_factory, _no_outside_services):
    with (
        servers.object_storage(tmp_path_factory.mktemp("storage")) as endpoint,
        servers.rest_catalog(tmp_path_factory.mktemp("catalog"), endpoint) as uri,
    ):
        yield {"endpoint": endpoint, "uri": uri}


@pytest.fixture
def remote(project, addresses):
    """Makes a `RemoteLake`, given its format and name."""
    RemoteLake(project, "iceberg", **addresses).write_variables()
    return lambda *arguments: RemoteLake(project, *arguments, **addresses)
