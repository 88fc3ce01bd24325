import json
import socket
import threading
from datetime import date
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from pyiceberg.types import LongType

from seeknal_dagster.connectors.lakehouse.iceberg import rest
from seeknal_dagster.connectors.lakehouse.storage import s3_login
from tests.lakehouse.lakes import CATALOG, Lake, values

ROWS = values("(1, 'a'), (2, 'b'), (NULL, 'n')")


@pytest.fixture
def lake(project):
    return Lake(project, "iceberg")


def dml(lake, **options):
    lake.project.transform(
        "fix", values("(2, 'B'), (3, 'c')"), steps=[{"iceberg_dml": {**lake.place, **options}}]
    )


def test_a_query_names_the_table_in_full(lake):
    lake.send(ROWS)
    lake.source(query="SELECT v, 'lake.shop.orders' AS t FROM lake.shop.orders WHERE id > 1;")
    lake.project.run()
    assert lake.project.rows("source.back") == [("b", "lake.shop.orders")]


def test_an_incremental_source_keeps_rows_that_share_the_last_time(lake):
    lake.send(values("(1, DATE '2024-01-01'), (2, DATE '2024-01-02')"))
    lake.source(keys={"freshness": {"time_column": "v"}})
    lake.project.run()
    later = values("(2, DATE '2024-01-02'), (3, DATE '2024-01-02'), (4, NULL)")
    lake.send(later, "--nodes", "transform.out", mode="overwrite")
    lake.project.run()
    assert lake.project.rows("SELECT id FROM source.back ORDER BY id") == [(1,), (2,), (3,), (4,)]


def test_the_profile_gives_the_catalog_and_the_mode(lake):
    lake.project.write(".env", "FOLDER=lake")
    catalog = {"uri": "sqlite:///${FOLDER}/catalog.db", "warehouse": CATALOG["warehouse"]}
    profile = {
        "materialization": {"catalog": catalog, "default_mode": "upsert", "unique_keys": ["id"]}
    }
    lake.project.write("profiles.yml", json.dumps(profile))
    for v in "ab":
        lake.project.transform(
            "out", values(f"(1, '{v}')"), materialization={"table": "lake.shop.orders"}
        )
        lake.project.run()
    assert lake.rows() == [(1, "b")]


def test_a_merge_keeps_the_hidden_partitions_of_a_table_that_has_evolved(lake):
    lake.send(values("(1, DATE '2024-01-01'), (2, DATE '2024-02-01')"))
    with lake.table().update_spec() as spec:
        spec.add_field("v", "month").add_field("id", "bucket[2]")
    lake.send(values("(3, DATE '2024-03-01'), (4, NULL)"))
    lake.send(values("(1, DATE '2024-05-01'), (3, NULL)"), mode="upsert", unique_keys="id")
    assert lake.rows() == [(1, date(2024, 5, 1)), (2, date(2024, 2, 1)), (3, None), (4, None)]
    assert lake.table().scan("v = '2024-05-01'").to_arrow()["id"].to_pylist() == [1]


def test_a_source_reads_old_files_under_the_columns_new_names(lake):
    lake.send(ROWS)
    with lake.table().update_schema() as schema:
        schema.rename_column("v", "w").update_column("id", LongType())
    lake.source()
    lake.project.run("--nodes", "source.back")
    assert lake.project.rows("SELECT w, typeof(id) FROM source.back WHERE id = 1") == [
        ("a", "BIGINT")
    ]


def test_an_endpoint_without_a_region_is_never_looked_up_at_aws():
    assert s3_login({"AWS_ENDPOINT_URL": "http://127.0.0.1:1"})["AWS_REGION"] == "us-east-1"
    assert s3_login({}) == {}


def test_nodes_side_by_side_share_a_new_catalog(lake):
    lakes = [Lake(lake.project, "iceberg", name) for name in "abcd"]
    for each in lakes:
        lake.project.transform(each.name, ROWS, materializations=[each.target()])
    lake.project.run("--workers", "4")
    assert [len(each.rows()) for each in lakes] == [3] * 4


def test_there_is_no_default_catalog(lake):
    assert "No Iceberg catalog is set" in lake.send(ROWS, code=1, catalog_uri=None)["error"]


def test_a_rest_catalog_gets_the_token_and_no_message_shows_it(lake):
    seen = []

    class Refusing(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append((self.path, self.headers["Authorization"]))
            self.send_response(403)
            self.end_headers()
            error = {"message": f"Bad {seen[-1][1]}", "type": "Forbidden", "code": 403}
            self.wfile.write(json.dumps({"error": error}).encode())

    with HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        lake.project.write(
            ".env", f"LAKEKEEPER_URI=http://127.0.0.1:{server.server_port}\nT=open-sesame"
        )
        lake.project.write("profiles.yml", "materialization: {catalog: {bearer_token: '${T}'}}")
        error = lake.send(ROWS, code=1, catalog_uri=None, warehouse=None)["error"]
        server.shutdown()
    assert seen == [("/catalog/v1/config?warehouse=seeknal-warehouse", "Bearer open-sesame")]
    assert "Bad Bearer ********" in error


def test_a_login_that_never_answers_times_out(lake, monkeypatch):
    monkeypatch.setattr(rest, "TIMEOUTS", (5, 0.1))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        uri = f"http://127.0.0.1:{silent.getsockname()[1]}"
        login = f"KEYCLOAK_TOKEN_URL={uri}\nKEYCLOAK_CLIENT_ID=a\nKEYCLOAK_CLIENT_SECRET=hush-hush"
        lake.project.write(".env", login)
        assert "ReadTimeout" in lake.send(ROWS, code=1, catalog_uri=uri)["error"]
        with silent.accept()[0] as connection:
            assert b"&scope=openid" in connection.makefile("rb").read()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"operation": "delete", "where": "id <> 1 -- not NULL"}, [(1, "a"), (None, "n")]),
        ({"operation": "UPDATE", "where": "id % 2 = 0", "set": {"ID": "id * 10", "v": "v || id"}}, [(1, "a"), (20, "b2"), (None, "n")]),
        ({"operation": "merge", "keys": "id"}, [(1, "a"), (2, "B"), (3, "c"), (None, "n")]),
    ],
)  # fmt: skip
def test_dml_changes_the_table_once_and_only_in_production(lake, options, expected):
    project = lake.project
    lake.send(ROWS)
    dml(lake, **options)
    project.cli("dry-run", "transform.fix")
    project.run("--env", "dev")
    assert lake.commits() == 1
    project.run()
    project.run()
    assert (lake.rows(), lake.commits()) == (expected, 2)
    assert project.rows("transform.fix") == [(2, "B"), (3, "c")]


def test_an_update_rounds_nothing(lake):
    lake.send(ROWS)
    dml(lake, operation="update", where="id = 1", set={"id": "id / 2"})
    assert "INTEGER cannot hold" in lake.project.run(code=1).nodes["transform.fix"]["error"]
    assert lake.commits() == 1


@pytest.mark.parametrize(
    "options",
    [{"operation": "delete"}, {"operation": "update", "set": {"v": "1"}, "where": " -- all"}],
)
def test_dml_without_where_does_not_load(lake, options):
    dml(lake, **options)
    assert "with no WHERE" in lake.project.cli("run", code=2).err
