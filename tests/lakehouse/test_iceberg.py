import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pyarrow as pa
import pytest

from seeknal_dagster.connectors.lakehouse import iceberg_commits
from tests.lakehouse.lakes import CATALOG, Lake, values

ROWS = values("(1, 'a'), (2, 'b'), (NULL, 'n')")


@pytest.fixture
def lake(project, monkeypatch):
    for name in ("LAKEKEEPER_URI", "LAKEKEEPER_URL", "LAKEKEEPER_WAREHOUSE", "KEYCLOAK_TOKEN_URL"):
        monkeypatch.delenv(name, raising=False)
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


def test_a_merge_fails_rather_than_miss_another_writers_commit(lake, monkeypatch):
    lake.send(ROWS, partition_by="v")
    replace_files = iceberg_commits.replace_files

    def after_another_writer(*arguments, **options):
        table = lake.table()
        table.append(pa.Table.from_pylist([{"id": 9, "v": "theirs"}], table.schema().as_arrow()))
        replace_files(*arguments, **options)

    monkeypatch.setattr(iceberg_commits, "replace_files", after_another_writer)
    lake.send(values("(1, 'A'), (9, 'ours')"), code=1, mode="upsert", unique_keys="id")
    assert lake.rows() == [(1, "a"), (2, "b"), (9, "theirs"), (None, "n")]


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
