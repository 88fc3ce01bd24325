import subprocess
import sys
import threading
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pytest
from dagster_duckdb import DuckDBResource

from seeknal_dagster import SeeknalResource, build_definitions
from seeknal_dagster.errors import UsageError
from seeknal_dagster.warehouse.state import State
from tests.dagster_runs import run_job
from tests.databases.support import error_of, read_table, texts_of, write_profile

NODE = "transform.out"
VALUES = [
    "-9223372036854775808",
    "18446744073709551615::UBIGINT",
    "170141183460469231731687303715884105727::HUGEINT",
    "0.1::FLOAT",
    "0.30000000000000004::DOUBLE",
    "-0.0::DOUBLE",
    "'nan'::DOUBLE",
    "1234567890123456789012345678.0000000001",
    "true",
    "''",
    "'tab\t, \"quote\", \\N and 🦆'",
    r"'\x00\xFF'::BLOB",
    "'0044-03-15 (BC)'::DATE",
    "'infinity'::DATE",
    "TIMESTAMP '2024-02-29 01:02:03.000004'",
    "TIMESTAMPTZ '2024-01-01 00:00:00+07'",
    "TIME '23:59:59.999999'",
    "INTERVAL '-1 month 2 days 3 microseconds'",
    "INTERVAL '1 month -2 days -3 hours'",
    "'aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa'::UUID",
    r"""['a,"b"\', 'NULL', NULL, '']""",
    "[1.50, NULL]",
    "[]::INTEGER[]",
]


@dataclass
class DuckDBFile:
    path: Path
    type = "duckdb"

    def execute(self, *statements):
        self.rows("; ".join(statements))

    def rows(self, query):
        with duckdb.connect(self.path) as connection:
            return connection.execute(query).fetchall()


@pytest.fixture
def lake(project):
    write_profile(project, db={"type": "duckdb", "path": "lake.duckdb"})
    return DuckDBFile(project.root / "lake.duckdb")


@pytest.fixture(params=["pg", "lake"])
def db(request):
    return request.getfixturevalue(request.param)


def send(project, db, sql, name="out", **options):
    target = {"type": db.type, "connection": "db", "table": "mart.out", **options}
    project.transform(name, sql, materializations=[target])


def values(rows, columns="id, v"):
    return f"SELECT * FROM (VALUES {rows}) AS t({columns})"


def stored(db, columns="*", table="mart.out"):
    return db.rows(f"SELECT {columns} FROM {table} ORDER BY 1, 2")


def test_every_value_survives_the_trip_there_and_back(project, db):
    row = ", ".join(f"{value} AS c{at}" for at, value in enumerate(VALUES))
    send(project, db, f"SELECT {row} UNION ALL SELECT {', '.join(['NULL'] * len(VALUES))}")
    project.run()
    read_table(project, db.type, "mart.out")
    project.run()
    assert texts_of(project, "source.t") == texts_of(project, NODE)


def test_nested_values_become_json_and_nanoseconds_are_not_rounded(project, pg):
    send(project, pg, "SELECT {'a': [[1]], 'b': 12345678901234567890.12} AS s, 1")
    project.run()
    assert stored(pg, "s::text, 1") == [('{"a": [[1]], "b": 12345678901234567890.12}', 1)]
    send(project, pg, "SELECT '2024-01-01 00:00:00.000000001'::TIMESTAMP_NS AS t")
    assert "t holds nanoseconds" in error_of(project, NODE)


def test_full_replaces_rows_and_columns(project, db):
    send(project, db, values("(1, 'a'), (2, 'b')"))
    assert project.run().nodes[NODE]["delivered"] == [f"{db.type} table mart.out"]
    assert project.plan() == {}
    send(project, db, values("(3, 'c')"))
    project.run()
    assert stored(db) == [(3, "c")]
    send(project, db, "SELECT 'x' AS other, 4 AS id")
    project.run()
    assert stored(db) == [("x", 4)]


def test_views_on_the_table_are_dropped_only_with_cascade(project, pg):
    send(project, pg, values("(1, 'a')"))
    project.run()
    pg.execute("CREATE VIEW report AS SELECT * FROM mart.out")
    send(project, pg, values("(2, 'b')"))
    project.run()
    assert stored(pg, table="report") == [(2, "b")]
    send(project, pg, values("(3, 4)"))
    assert "depend on it" in error_of(project, NODE)
    send(project, pg, values("(3, 4)"), cascade=True)
    project.run()
    assert stored(pg) == [(3, 4)]


def test_upsert_goes_by_name_and_null_is_a_key(project, db):
    db.execute(
        "CREATE SCHEMA mart",
        "CREATE TABLE mart.out (note text DEFAULT 'new', v float8, id int)",
        "INSERT INTO mart.out VALUES ('old', 1, 1), ('old', 2, 2), ('old', 3, NULL)",
    )
    batch = values("(2, 5::BIGINT), (NULL, 6), (4, 7)", "ID, v")
    send(project, db, batch, mode="upsert_by_key", unique_keys=["id"])
    project.run()
    expected = [(1, 1, "old"), (2, 5, "new"), (4, 7, "new"), (None, 6, "new")]
    assert stored(db, "id, v, note") == expected


def test_incremental_by_time_keeps_rows_older_than_the_batch(project, db):
    def load(rows):
        days = f"SELECT DATE '2024-01-01' + d AS day, v FROM ({values(rows, 'd, v')})"
        send(project, db, days, mode="incremental_by_time", time_column="day", lookback=7)
        project.run()
        return [v for v, _ in stored(db, "v, day")]

    assert load("(1, 'a'), (2, 'b'), (3, 'c'), (NULL, 'm'), (NULL, 'n')") == [*"abcmn"]
    assert load("(3, 'x'), (4, 'y'), (NULL, 'n')") == [*"abmnxy"]


@pytest.mark.parametrize(
    ("sql", "options", "message"),
    [
        (values("(1, 1.75)"), {}, "would change some"),
        (values("(1, 2), (1, 3)"), {}, "share a key, such as ('1',)"),
        (values("(1, 2), (2, -1)"), {}, "constraint"),
        ("SELECT 1 AS id, 2 AS w", {}, "has no column 'w'"),
        (values("(1, 2)"), {"unique_keys": "idd"}, "Did you mean: id"),
        (values("(5, -1)"), {"mode": "full"}, "constraint"),
        (values("(1, 2)"), {"table": "mart.absent", "create_table": False}, "does not exist"),
    ],
)
def test_a_failed_write_fails_the_node_and_leaves_the_table(project, db, sql, options, message):
    db.execute(
        "CREATE SCHEMA mart",
        "CREATE TABLE mart.out (id int, v int CHECK (v > 0))",
        "INSERT INTO mart.out VALUES (1, 1)",
    )
    send(project, db, sql, **{"mode": "upsert_by_key", "unique_keys": "id", **options})
    assert message in error_of(project, NODE)
    assert stored(db) == [(1, 1)]
    assert project.plan()[NODE][0].endswith("has not received it")


def test_a_server_that_goes_away_in_the_middle_leaves_the_old_table(project, pg):
    send(project, pg, values("(1, 1)"))
    project.run()
    pg.execute(
        "CREATE FUNCTION leave() RETURNS trigger LANGUAGE plpgsql AS"
        " 'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()); RETURN NEW; END'",
        "CREATE TRIGGER leave BEFORE INSERT ON mart.out FOR EACH ROW WHEN (NEW.id = 500)"
        " EXECUTE FUNCTION leave()",
    )
    send(project, pg, "SELECT range::INT AS id, 2 AS v FROM range(1000)")
    assert "terminating connection" in error_of(project, NODE)
    assert stored(pg) == [(1, 1)]
    pg.execute("DROP TRIGGER leave ON mart.out")
    assert project.run().nodes[NODE]["status"] == "unchanged"
    assert len(stored(pg)) == 1000


def test_a_locked_table_fails_after_the_timeout(project, pg):
    send(project, pg, values("(1, 1)"))
    project.run()
    send(project, pg, values("(2, 2)"), lock_timeout=1)
    with closing(pg.connect()) as other, closing(other.cursor()) as cursor:
        cursor.executescript("BEGIN; LOCK mart.out")
        assert "lock timeout" in error_of(project, NODE)


def test_an_append_is_not_repeated_after_a_crash(project, db, monkeypatch):
    record = State.record_delivery

    def crash(state, node_id, target, content):
        if content and " " not in content:
            raise OSError("the disk is full")
        record(state, node_id, target, content)

    for id in (1, 2, 1):
        send(project, db, values(f"({id}, 'x')"), mode="append")
        with monkeypatch.context() as patch:
            patch.setattr(State, "record_delivery", crash)
            project.run(code=1)
        project.run("--full")
        project.run("--full")
    assert stored(db) == [(1, "x"), (1, "x"), (2, "x")]


@pytest.mark.parametrize("table", ["mart.out", "out"])
def test_an_environment_writes_to_its_own_schema(project, db, table):
    schema = "mart" if "." in table else "main" if db.type == "duckdb" else "public"
    send(project, db, values("(1, 'prod')"), table=table)
    project.run()
    send(project, db, values("(2, 'dev')"), table=table)
    project.run("--env", "dev")
    assert stored(db, table=f"{schema}.out") == [(1, "prod")]
    assert stored(db, table=f"dev_{schema}.out") == [(2, "dev")]
    project.cli("promote", "dev")
    project.run()
    assert stored(db, table=f"{schema}.out") == [(2, "dev")]


def test_nodes_that_run_together_share_a_new_schema(project, db):
    for number in range(4):
        send(project, db, values(f"({number}, 'x')"), f"n{number}", table=f"mart.n{number}")
    project.run()
    assert [stored(db, table=f"mart.n{n}") for n in range(4)] == [[(n, "x")] for n in range(4)]


def test_a_database_exposure_writes_its_input_once(project, db):
    project.source("people", "id,name\n1,Ada\n")
    params = {"type": db.type, "connection": "db", "table": "mart.out", "mode": "append"}
    project.node("exposure.people", ["source.people"], type="database", params=params)
    project.run()
    project.run("--full")
    project.run("--env", "dev")
    assert stored(db) == stored(db, table="dev_mart.out") == [(1, "Ada")]


def test_an_exposure_that_names_no_database_fails(project):
    project.source("people", "id,name\n1,Ada\n")
    project.node("exposure.people", ["source.people"], type="database", params={"table": "t"})
    assert "names no database" in error_of(project, "exposure.people")


def test_dagsters_resource_reads_the_file_which_returns_when_deleted(project):
    project.source("people", "id,name\n1,Ada\n")
    params = {"path": "out/lake.duckdb", "table": "mart.people"}
    project.node("exposure.people", ["source.people"], type="database", params=params)
    project.run()
    (project.root / "out/lake.duckdb").unlink()
    project.run()
    resource = DuckDBResource(database=str(project.root / "out/lake.duckdb"))
    with resource.get_connection() as connection:
        assert connection.execute("FROM mart.people").fetchall() == [(1, "Ada")]


def test_dagsters_resource_gives_the_file_and_its_settings(project):
    target = {"type": "duckdb", "connection": "duckdb", "table": "t", "mode": "append"}
    project.transform("out", values("(1, 'a')"), materializations=[target])
    write_profile(project, duckdb={"type": "duckdb", "path": "lake.duckdb"})
    config = {"default_block_size": 16384}
    lake = DuckDBResource(database=str(project.root / "lake.duckdb"), connection_config=config)
    run_job(build_definitions(SeeknalResource(project.root, duckdb=lake)))
    assert project.plan() == {}
    with lake.get_connection() as connection:
        assert connection.execute("FROM t").fetchall() == [(1, "a")]
    assert DuckDBFile(lake.database).rows("SELECT block_size FROM pragma_database_size()") == [
        (16384,)
    ]
    with pytest.raises(UsageError, match="must name a file"):
        SeeknalResource(project.root, duckdb=DuckDBResource(database=":memory:")).load()


def test_a_locked_file_is_waited_for_but_not_for_long(project, lake):
    hold = f"import duckdb; c = duckdb.connect({str(lake.path)!r}); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", hold], **pipes) as holder:
        holder.stdout.readline()
        send(project, lake, values("(1, 'a')"), lock_timeout=0.2)
        assert "Another program has held lake.duckdb open" in error_of(project, NODE)
        send(project, lake, values("(1, 'a')"), lock_timeout=60)
        release = threading.Timer(0.5, holder.communicate, [b"\n"])
        release.start()
        project.run()
        release.join()
    assert stored(lake) == [(1, "a")]


def test_a_name_that_postgresql_would_cut_is_refused(project, pg):
    send(project, pg, f"SELECT 1 AS {'n' * 64}")
    assert "63 bytes" in error_of(project, NODE)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mode": "upsert_by_key"}, "needs `unique_keys`"),
        ({"mode": "incremental_by_time"}, "needs `time_column`"),
        ({"mode": "sideways"}, "'full'"),
        ({"table": "a.b.c"}, "schema.table"),
    ],
)
def test_an_incomplete_target_is_a_fault(project, lake, options, message):
    send(project, lake, "SELECT 1", **options)
    error = project.cli("parse", code=2).err
    assert message in error and "transform.out.yml" in error
