"""A REST catalog and object storage, without Spark."""

import pytest

from tests.lakehouse import servers
from tests.lakehouse.lakes import values

pytestmark = pytest.mark.slow

FORMATS = ("delta", "iceberg")
FIRST = values("(1, 'a'), (2, 'b')")


@pytest.mark.parametrize("format", FORMATS)
def test_each_mode_in_turn(remote, format):
    lake = remote(format)
    for options, rows, expected in [
        ({"partition_by": "v"}, "(1, 'a'), (2, 'b')", [(1, "a"), (2, "b")]),
        ({"mode": "append"}, "(3, 'b')", [(1, "a"), (2, "b"), (3, "b")]),
        ({"mode": "upsert", "unique_keys": "id"}, "(3, 'c')", [(1, "a"), (2, "b"), (3, "c")]),
        ({"mode": "insert_overwrite", "partition_by": "v"}, "(4, 'b')", [(1, "a"), (3, "c"), (4, "b")]),
        ({"mode": "overwrite"}, "(5, 'e')", [(5, "e")]),
    ]:  # fmt: skip
        lake.send(values(rows), **options)
        assert lake.rows() == expected
    assert lake.commits() == 5
    lake.source()
    lake.project.run()
    assert lake.project.rows("source.back") == [(5, "e")]


@pytest.mark.parametrize("format", FORMATS)
def test_a_refused_key_fails_the_node_and_the_next_run_delivers(remote, format):
    lake = remote(format)
    lake.send(FIRST)
    lake.write_variables(AWS_SECRET_ACCESS_KEY="the-wrong-key")
    error = lake.send(values("(3, 'c')"), code=1)["error"]
    assert "the-wrong-key" not in error
    assert "403" in error or "SIGNATURE_DOES_NOT_MATCH" in error or "ACCESS_DENIED" in error
    lake.write_variables()
    lake.project.run()
    assert lake.rows() == [(1, "a"), (2, "b"), (3, "c")]


def test_the_catalog_takes_a_bearer_token_and_refuses_a_stranger(remote):
    lake = remote("iceberg")
    lake.write_variables(KEYCLOAK_CLIENT_ID="stranger")
    assert "Unauthorized" in lake.send(FIRST, code=1)["error"]
    lake.send(FIRST, bearer_token=servers.TOKEN)
    assert lake.rows() == [(1, "a"), (2, "b")]


def test_storage_options_come_before_the_environment(remote):
    lake = remote("delta")
    lake.write_variables(AWS_SECRET_ACCESS_KEY="the-wrong-key")
    lake.send(FIRST, storage_options={"aws_secret_access_key": servers.SECRET})
    assert lake.rows() == [(1, "a"), (2, "b")]
