import sqlite3
import sys
from contextlib import closing

import duckdb
import pytest

from tests.databases.support import (
    check_values,
    connect_to,
    error_of,
    read_table,
    texts_of,
    types_of,
)

INSTANT = "TIMESTAMP WITH TIME ZONE"
POSTGRESQL_VALUES = [
    ("int8", "9223372036854775807", "BIGINT", "9223372036854775807"),
    ("bool", "true", "BOOLEAN", "true"),
    ("float4", "0.1", "FLOAT", "0.1"),
    ("float8", "0.30000000000000004", "DOUBLE", "0.30000000000000004"),
    ("float8", "NaN", "DOUBLE", "nan"),
    ("numeric(38,10)", "9" * 28 + ".0000000001", "DECIMAL(38,10)", "9" * 28 + ".0000000001"),
    ("numeric", "-1234567890123456789.125", "DECIMAL(38,3)", "-1234567890123456789.125"),
    ("numeric", "1" * 45, "VARCHAR", "1" * 45),
    ("numeric", "NaN", "VARCHAR", "NaN"),
    ("numeric(5,-2)", "12300", "DECIMAL(38,0)", "12300"),
    ("money", "12.34", "DECIMAL(38,2)", "12.34"),
    ("text", "naïve 🦆 ''", "VARCHAR", "naïve 🦆 '"),
    ("char(5)", "ab", "VARCHAR", "ab"),
    ("bytea", r"\x00ff", "BLOB", r"\x00\xFF"),
    ("date", "0044-03-15 BC", "DATE", "0044-03-15 (BC)"),
    ("date", "infinity", "DATE", "infinity"),
    ("timestamp", "-infinity", "TIMESTAMP", "-infinity"),
    ("timestamp", "2024-02-29 01:02:03.000004", "TIMESTAMP", "2024-02-29 01:02:03.000004"),
    ("timestamptz", "2024-01-01 00:00+07", INSTANT, "2023-12-31 17:00:00+00"),
    ("time", "24:00", "TIME", "24:00:00"),
    ("timetz", "01:02:03+05:30", "TIME WITH TIME ZONE", "01:02:03+05:30"),
    ("interval", "13 mon -2 days 1.000001 s", "INTERVAL", "1 year 1 month -2 days 00:00:01.000001"),
    ("interval", "-100000000 hours", "INTERVAL", "-100000000:00:00"),
    ("uuid", "a" * 32, "UUID", "aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa"),
    ("jsonb", '{"a": 1.10}', "VARCHAR", '{"a": 1.10}'),
    ("inet", "10.1.2.3", "VARCHAR", "10.1.2.3"),
    ("oid", "4000000000", "BIGINT", "4000000000"),
    ("int4range", "[1,5)", "VARCHAR", "[1,5)"),
    ("mood", "glad", "VARCHAR", "glad"),
    ("positive", "7", "INTEGER", "7"),
    ("pair", "(,)", "VARCHAR", "(,)"),
    ("int[]", "{{1,2},{3,NULL}}", "INTEGER[][]", "[[1, 2], [3, NULL]]"),
    ("float8[]", "{NaN,-0}", "DOUBLE[]", "[nan, -0.0]"),
    ("numeric(4,2)[]", "{1.5}", "VARCHAR[]", "[1.50]"),
    ("text[]", '{"a,b","NULL",NULL}', "VARCHAR[]", "['a,b', 'NULL', NULL]"),
    ("mood[]", "{}", "VARCHAR[]", "[]"),
]
MYSQL_VALUES = [
    ("bigint unsigned", "18446744073709551615", "UBIGINT", "18446744073709551615"),
    ("tinyint unsigned", "255", "SMALLINT", "255"),
    ("int(5) zerofill", "42", "BIGINT", "42"),
    ("float", "1.2345678", "FLOAT", "1.2345678"),
    ("double", "0.30000000000000004", "DOUBLE", "0.30000000000000004"),
    ("decimal(30,10)", "9" * 20 + ".0000000001", "DECIMAL(30,10)", "9" * 20 + ".0000000001"),
    ("decimal(4,0) unsigned", "9999", "DECIMAL(4,0)", "9999"),
    ("decimal(60,2)", "1.25", "DECIMAL(38,2)", "1.25"),
    ("decimal(60,0)", "1" * 50, "VARCHAR", "1" * 50),
    ("bit(10)", "b'1000000001'", "UBIGINT", "513"),
    ("text", "'100% naïve 🦆'", "VARCHAR", "100% naïve 🦆"),
    ("varchar(5) charset latin1", "'é'", "VARCHAR", "é"),
    ("varchar(5) collate utf8mb4_bin", "'00'", "VARCHAR", "00"),
    ("varbinary(4)", "x'00ff'", "BLOB", r"\x00\xFF"),
    ("enum('sad','glad')", "'glad'", "VARCHAR", "glad"),
    ("json", """'{"a": 1.10}'""", "VARCHAR", '{"a": 1.10}'),
    ("year", "2024", "SMALLINT", "2024"),
    ("date", "'2024-02-29'", "DATE", "2024-02-29"),
    ("datetime(6)", "'2024-02-29 01:02:03.000004'", "TIMESTAMP", "2024-02-29 01:02:03.000004"),
    ("timestamp null", "'2024-01-01 00:00:00'", INSTANT, "2023-12-31 17:00:00+00"),
    ("time(1)", "'-838:00:01.5'", "INTERVAL", "-838:00:01.5"),
]


def fill(server, cases, literal):
    server.execute(
        f"CREATE TABLE t ({', '.join(f'v{at} {case[0]}' for at, case in enumerate(cases))})",
        f"INSERT INTO t VALUES ({', '.join(literal.format(case[1]) for case in cases)})",
        "INSERT INTO t (v0) VALUES (NULL)",
    )


@pytest.mark.parametrize("steps", [[], [{"limit": 5}]], ids=["plain", "pushed"])
def test_every_postgresql_value_arrives_exactly(project, pg, steps):
    pg.execute(
        "CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE TYPE pair AS (a int, b int)",
        "CREATE DOMAIN positive AS int CHECK (VALUE > 0)",
    )
    fill(pg, POSTGRESQL_VALUES, "'{}'")
    read_table(project, steps=steps)
    project.write("seeknal.yml", "timezone: America/Lima")
    project.run()
    project.write("seeknal.yml", "timezone: UTC")
    check_values(project, "source.t", [case[2:] for case in POSTGRESQL_VALUES])


@pytest.mark.parametrize("steps", [[], [{"limit": 5}]], ids=["plain", "with steps"])
@pytest.mark.parametrize(
    ("fixture", "type"), [("mysql", "mysql"), ("maria", "mysql"), ("maria", "starrocks")]
)
def test_every_mysql_value_arrives_exactly(project, request, fixture, type, steps):
    fill(request.getfixturevalue(fixture), MYSQL_VALUES, "{}")
    read_table(project, type, steps=steps)
    project.write("seeknal.yml", "timezone: America/Lima")
    project.run()
    project.write("seeknal.yml", "timezone: UTC")
    # MySQL itself stores a JSON fraction as a double, where MariaDB keeps the text.
    stored = {'{"a": 1.10}': '{"a": 1.1}'} if fixture == "mysql" else {}
    expected = [(kind, stored.get(text, text)) for *_, kind, text in MYSQL_VALUES]
    check_values(project, "source.t", expected)


def test_arrays_of_mixed_depth_become_json(project, pg):
    pg.execute("CREATE TABLE t (a int[]); INSERT INTO t VALUES ('{1}'), ('{{2}}')")
    read_table(project)
    project.run()
    assert project.rows("source.t") == [('["1"]',), ('[["2"]]',)]


def test_a_value_that_no_type_holds_fails_with_a_remedy(project, pg, mariadb_server):
    pg.execute("CREATE TABLE t (price numeric(5,2)); INSERT INTO t VALUES ('NaN')")
    read_table(project)
    assert "price holds NaN" in error_of(project, "source.t")
    maria = connect_to(project, mariadb_server.new_database())
    maria.execute("CREATE TABLE t (day date)", "INSERT INTO t VALUES ('0000-00-00')")
    read_table(project, "mysql")
    assert "day holds a date that does not exist" in error_of(project, "source.t")


@pytest.mark.parametrize("fixture", ["pg", "maria", "mysql"])
def test_a_query_wins_over_the_table_and_its_parameters_are_data(project, request, fixture):
    server = request.getfixturevalue(fixture)
    server.execute(
        "CREATE TABLE people (id int, name text)",
        "INSERT INTO people VALUES (1, 'O''Hara'), (3, 'O''Hara'), (2, 'O''Hara'), (4, 'Ng')",
    )
    query = "SELECT id FROM people WHERE name LIKE '{{ who }}%' ORDER BY id DESC; -- newest first"
    read_table(project, server.type, params={"query": query})
    project.run("--param", "who=O'Hara")
    assert project.rows("source.t") == [(3,), (2,), (1,)]


@pytest.mark.parametrize("fixture", ["pg", "maria", "mysql"])
def test_changed_rows_rebuild_children_and_unchanged_ones_do_not(project, request, fixture):
    server = request.getfixturevalue(fixture)
    server.execute("CREATE TABLE t (id int, n int)")
    read_table(project, server.type)
    project.transform("total", "SELECT sum(n) FROM input_0", "source.t")
    assert project.run().nodes["source.t"]["rows"] == 0
    assert types_of(project, "source.t") == {"id": "INTEGER", "n": "INTEGER"}
    server.execute("INSERT INTO t VALUES (1, 10), (2, 20)")
    assert project.run().built == {"source.t", "transform.total"}
    server.execute("DELETE FROM t WHERE id = 1", "INSERT INTO t VALUES (1, 10)")
    assert project.run().built == {"source.t"}
    assert project.rows("transform.total") == [(30,)]


def test_table_names_with_schemas_capitals_and_dots(project, pg):
    pg.execute(
        'CREATE SCHEMA sales; CREATE TABLE sales."Q1.final" AS SELECT 1 AS "a ""b"""',
        "CREATE TABLE sales.orders AS SELECT 2 AS a",
    )
    read_table(project, table='sales."Q1.final"', name="dotted")
    read_table(project, table="Orders", name="folded", params={"schema": "sales"})
    read_table(project, table="sales.ordres", name="mistyped")
    assert "Did you mean: sales.orders" in error_of(project, "source.mistyped")
    assert project.records("FROM source.dotted") == [{'a "b"': 1}]
    assert project.rows("source.folded") == [(2,)]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT 1 / (900000 - n) AS x FROM generate_series(1, 900000) n", "division by zero"),
        ("SELECT missing FROM t", 'column "missing" does not exist'),
        ("SELECT id, id FROM t", "Two columns are named 'id'"),
        ("SELECT nextval('counter')", "read-only transaction"),
        ("SELECT 1 FROM pg_sleep(30)", "statement timeout"),
    ],
)
def test_a_failing_query_fails_the_node(project, pg, query, message):
    pg.execute("CREATE TABLE t (id int); CREATE SEQUENCE counter")
    timeout = 1 if "sleep" in query else 60
    read_table(project, params={"query": query, "query_timeout": timeout})
    assert message in error_of(project, "source.t")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"source": "postgresql"}, "Name the table"),
        ({"source": "mysql", "params": {"query": "DROP TABLE t"}}, "starts with SELECT"),
        ({"source": "sqlite", "table": "orders"}, "params.path"),
        ({"source": "sqlite", "table": "shop.db"}, "params.table"),
    ],
)
def test_an_incomplete_source_is_a_fault(project, keys, message):
    project.node("source.t", **keys)
    assert message in project.cli("parse", code=2).err


@pytest.mark.parametrize("type", ["bigquery", "snowflake", "redshift"])
def test_an_unsupported_type_loads_and_fails_when_built(project, type):
    project.node("source.t", source=type, table="a.b")
    project.cli("parse")
    assert f"'{type}' are not supported" in error_of(project, "source.t")


def test_a_missing_driver_names_its_extra(project, maria, monkeypatch):
    monkeypatch.setitem(sys.modules, "pymysql", None)
    read_table(project, "mysql")
    assert "pip install 'seeknal-dagster[mysql]'" in error_of(project, "source.t")


def in_sqlite(project, script):
    with closing(sqlite3.connect(project.root / "shop.db")) as connection:
        connection.executescript(script)


@pytest.mark.parametrize(
    "keys",
    [
        {"table": "shop.db", "params": {"table": "t"}},
        {"table": "t", "params": {"path": "shop.db", "schema": "main"}},
        {"table": "shop.db", "params": {"query": "SELECT * FROM t;"}},
    ],
)
def test_sqlite_feeds_its_readers_and_is_watched(project, keys):
    in_sqlite(project, "CREATE TABLE t (n INTEGER); INSERT INTO t VALUES (1), (2)")
    project.node("source.t", source="sqlite", **keys)
    project.transform("total", "SELECT sum(n) FROM input_0", "source.t")
    project.run()
    assert project.rows("transform.total") == [(3,)]
    assert project.plan() == {}
    with closing(sqlite3.connect(project.root / "shop.db")) as writer:
        writer.execute("PRAGMA journal_mode = wal")
        project.run()
        writer.executescript("INSERT INTO t VALUES (4)")  # It is only in the log.
        project.run()
    assert project.rows("transform.total") == [(7,)]


@pytest.mark.parametrize(
    ("declared", "values", "type", "expected"),
    [
        ("INTEGER", "1), (1.75", "DOUBLE", ["1.0", "1.75"]),
        ("INTEGER", "1), ('n/a'", "VARCHAR", ["1", "n/a"]),
        ("", "9007199254740993), (0.5", "VARCHAR", ["9007199254740993", "0.5"]),
        ("", "x'00'), ('a'", "VARCHAR", ["X'00'", "a"]),
        ("TEXT", "'007'), ('2024-01-01'", "VARCHAR", ["007", "2024-01-01"]),
        ("REAL", "NULL), (NULL", "DOUBLE", [None, None]),
        ("BLOB", "x'00ff'), (x''", "BLOB", [r"\x00\xFF", ""]),
        ("BOOLEAN", "0), (1", "BOOLEAN", ["false", "true"]),
        ("BOOLEAN", "0), (2", "BIGINT", ["0", "2"]),
        ("DATE", "'2024-02-29'), (NULL", "DATE", ["2024-02-29", None]),
        ("DATE", "'2023-02-29'), (NULL", "VARCHAR", ["2023-02-29", None]),
        ("DATE", "'2024-01-01T10:00:00.5'", "TIMESTAMP", ["2024-01-01 10:00:00.5"]),
        ("DATETIME", "'2024-01-01 10:00:00+07'", "VARCHAR", ["2024-01-01 10:00:00+07"]),
    ],
)
def test_sqlite_types_follow_the_values(project, declared, values, type, expected):
    in_sqlite(project, f"CREATE TABLE t (v {declared}); INSERT INTO t VALUES ({values})")
    project.node("source.t", source="sqlite", table="shop.db", params={"table": "t"})
    project.run()
    assert types_of(project, "source.t") == {"v": type}
    assert project.rows("SELECT CAST(v AS VARCHAR) FROM source.t") == [(v,) for v in expected]


def test_sqlite_values_that_first_appear_late(project):
    in_sqlite(
        project,
        "CREATE TABLE t AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT"
        " 60000) SELECT i, NULL AS note, NULL AS raw FROM n;"
        " INSERT INTO t VALUES (0, 'late', x'ff')",
    )
    project.node("source.t", source="sqlite", table="shop.db", params={"table": "t"})
    assert project.run().nodes["source.t"]["rows"] == 60001
    assert texts_of(project, "source.t WHERE note IS NOT NULL") == [("0", "late", r"\xFF")]


@pytest.mark.parametrize("type", ["sqlite", "duckdb"])
def test_a_missing_or_foreign_file_fails_and_is_not_touched(project, type):
    project.node("source.t", source=type, table="t", params={"path": "shop.db"})
    assert "There is no database file shop.db" in error_of(project, "source.t")
    assert not (project.root / "shop.db").exists()
    file = project.write("shop.db", "not a database, but long enough to have a header" * 200)
    assert "database" in error_of(project, "source.t")
    assert file.read_text().startswith("not a database")


def test_a_duckdb_file_is_read_by_several_nodes_and_left_closed(project):
    with duckdb.connect(project.root / "lake.duckdb") as lake:
        lake.execute("CREATE SCHEMA s; CREATE TABLE s.t AS SELECT 2::HUGEINT AS n, [1.50] AS l")
    project.node("source.a", source="duckdb", table="lake.duckdb", params={"table": "s.t"})
    query = {"path": "lake.duckdb", "query": "SELECT n + 1 AS m FROM s.t"}
    project.node("source.b", source="duckdb", params=query)
    project.run()
    assert types_of(project, "source.a") == {"n": "HUGEINT", "l": "DECIMAL(3,2)[]"}
    assert project.plan() == {}
    with duckdb.connect(project.root / "lake.duckdb") as lake:
        lake.execute("UPDATE s.t SET n = 5")
    project.run()
    assert project.rows("source.b") == [(6,)]
