"""Pushdown never changes a result: the same steps in the engine are the oracle."""

import random
import sqlite3
from contextlib import closing

import pytest

from seeknal_dagster import build_definitions
from tests.databases.support import (
    connect_to,
    error_of,
    read_table,
    texts_of,
    write_profile,
)

ROWS = """
    (1, 7, 'a', 1.50, 0.1, '2024-01-01', '2024-01-01 00:00:00', true),
    (2, -7, 'A', -0.01, -2.5, '2024-01-02', '2024-01-01 23:59:59.5', false),
    (3, 2147483647, 'a ', 99999999.99, 1e300, '1999-12-31', '2024-03-10 02:30:00', NULL),
    (4, NULL, 'é', NULL, NULL, NULL, NULL, true),
    (5, 0, NULL, 0, 0, '2024-02-29', '2024-01-02 00:00:00', false),
    (6, 7, 'B', 1.50, 16777217, '2024-01-01', '1971-01-01 00:00:00', true),
    (7, 3, '', 2.25, 0.5, '2024-01-03', '2024-01-03 12:00:00', NULL),
    (8, 1, 'e', 10, 3, '2024-01-04', '2024-01-04 12:00:00', true),
    (9, 2, '5%!🦆', 0.10, 2, '2024-01-05', '2024-01-05 12:00:00', false)"""
TABLE = (
    "CREATE TABLE t (id int, n int, name varchar(9){}, price decimal(10,2), x double precision,"
    " day date, seen {}, ok boolean)"
)
ALL, SERVERS, POSTGRESQL = "postgresql mysql sqlite", "postgresql mysql", "postgresql"

# Each expression, with the databases that must compute it.
CONDITIONS = {
    "n > 2 AND NOT (id = 1 OR n IS NULL)": ALL,
    "name = 'a'": ALL,
    "name <> 'e'": ALL,
    "name < 'a'": ALL,
    "name BETWEEN 'A' AND 'a'": ALL,
    "name NOT IN ('a', 'b')": ALL,
    "name = 'a\\'": ALL,
    "n NOT IN (7, NULL)": ALL,
    "n = '7'": ALL,
    "n > '2.5'": ALL,
    "n > 2.5": SERVERS,
    "price = 1.5": ALL,
    "price > 1.499": ALL,
    "price > n": ALL,
    "x = 0.1": ALL,
    "x > n": ALL,
    "x = 'nan'": POSTGRESQL,
    "x = price": "sqlite",
    "name IS DISTINCT FROM 'a'": ALL,
    "name LIKE 'a%'": SERVERS,
    "name NOT LIKE '_'": SERVERS,
    "name LIKE '5%!_'": SERVERS,
    "name LIKE 'a\\%'": SERVERS,
    "day >= '2024-01-02'": ALL,
    "day = '2024-01-01 10:00:00'": ALL,
    "day > current_date - 36500": ALL,
    "day < DATE '2024-01-03' - INTERVAL 12 HOUR": SERVERS,
    "seen < now() - INTERVAL 1 QUARTER": "",
    "day < today() - INTERVAL 1 QUARTER": SERVERS,
    "seen > day": SERVERS,
    "CAST(seen AS DATE) = '2024-01-01'": SERVERS,
    "seen >= '2024-01-01 23:59:59.5'": SERVERS,
    "NOT ok": "postgresql sqlite",
    "(n > 1) IS NOT TRUE": ALL,
    "(n > 1) = (id > 1) IS NULL": ALL,
    "(n > 1) = id IN (1, 2)": ALL,
    "NOT n IN (7) IS TRUE": ALL,
    "TRY_CAST(n AS TINYINT) IS NULL": "",
    "name.upper() = 'A'": "",
    "name COLLATE nocase = 'a'": "",
    "name LIKE '5!%%' ESCAPE '!'": "",
    "random() < 2": "",
    "n / 2 = 3.5": ALL,
    "lower(name) = 'a'": "",
    "name ILIKE 'É'": "",
}
VALUES = {
    "n // 2": ALL,
    "n % 4": ALL,
    "n / 3": ALL,
    "id / n": "",
    "id * 1000 - 5": SERVERS,
    "CAST(n AS BIGINT) * n": SERVERS,
    "-price * 1.125 + id": SERVERS,
    "abs(n)": SERVERS,
    "price / 3": "",
    "x * 2": "",
    "name || '-' || CAST(n AS VARCHAR)": ALL,
    "length(name)": SERVERS,
    "strlen(name)": "",
    "concat(name, 'x')": "",
    "coalesce(price, n, 0.125)": ALL,
    "coalesce(day, '2000-01-01')": ALL,
    "CASE WHEN n > 2 THEN 'big' WHEN n > 0 THEN name END": ALL,
    "CASE name WHEN 'a' THEN 1 ELSE 0 END": ALL,
    "CAST(price AS INTEGER)": "",
    "CAST(1.55 AS DECIMAL(5,1))": SERVERS,
    "'text'": ALL,
    "round(price)": "",
    "len(name) + mod(id, 2)": SERVERS,
    "sum(n) OVER ()": "",
    "(SELECT 1) + id": "",
}
SUMS = {"rows": "count", "total": {"function": "sum", "column": "n", "where": "name <> 'e'"}}
STEPS = [
    ([{"select": ["name AS Label", "id"]}, {"rename": {"id": "label2"}}], ALL),
    ([{"drop_columns": ["x"]}, {"filter": {"condition": "n > 2", "mode": "exclude"}}], ALL),
    ([{"sort": ["n", "id desc"]}, {"limit": 4}], ALL),
    ([{"sort": ["x desc nulls first"]}, {"limit": 3}, {"filter": "id > 1"}], ALL),
    ([{"sort": ["name desc"]}, {"limit": 6}, {"select": ["id"]}], "postgresql sqlite"),
    ([{"sort": ["id desc"]}, {"deduplicate": ["n"]}], ""),
    ([{"select": ["name"]}, "deduplicate"], "postgresql sqlite"),
    ([{"fill_na": {"values": {"n": 0, "name": "?"}}}, {"drop_na": ["x"]}], ALL),
    ([{"aggregate": {"group_by": ["day"], "aggregations": SUMS, "having": "rows > 1"}}], SERVERS),
    ([{"aggregate": {"group_by": ["name"], "aggregations": {"id": "max"}}}], "postgresql sqlite"),
    (
        [{"aggregate": {"aggregations": {"name": "min", "n": "count_distinct"}}}],
        "postgresql sqlite",
    ),
    ([{"filter": "id < 0"}, {"aggregate": {"aggregations": {"price": "sum"}}}], SERVERS),
    ([{"aggregate": {"group_by": ["n"], "having": "max(id) FILTER (price > 1) > 2"}}], ALL),
    ([{"aggregate": {"aggregations": {"a": "sum(DISTINCT id % 2)"}}}], ""),
    ([{"aggregate": {"aggregations": {"a": "max(id, 2)"}}}], ""),
    ([{"aggregate": {"aggregations": {"price": "avg"}}}], ""),
    ([{"aggregate": {"group_by": ["n"], "mode": "rollup", "aggregations": {"id": "max"}}}], ""),
    ([{"filter": "id > 2 AND upper(name) = 'A '"}], ""),
    ([{"filter": {"condition": "id > 2 AND upper(name) = 'A '", "mode": "exclude"}}], ""),
    ([{"filter": {"qualify": "row_number() OVER (ORDER BY id) > 2 AND id < 6"}}], ""),
]


@pytest.fixture(params=[*ALL.split(), "maria"])
def type(request, project):
    """A table whose collation ignores letter case, and with NaN where the database has it."""
    insert = f"INSERT INTO t VALUES {ROWS}"
    if request.param == "postgresql":
        request.getfixturevalue("pg").execute(
            "CREATE COLLATION loose (provider=icu, locale='und-u-ks-level1', deterministic=false)",
            TABLE.format(" COLLATE loose", "timestamp"),
            insert,
            "INSERT INTO t (id, x, day) VALUES (10, 'NaN', 'infinity')",
        )
    elif request.param in ("mysql", "maria"):
        request.getfixturevalue(request.param).execute(TABLE.format("", "datetime(6)"), insert)
        return "mysql"
    else:
        write_profile(project, db={"type": "sqlite", "path": "shop.db"})
        with closing(sqlite3.connect(project.root / "shop.db")) as connection:
            connection.executescript(f"{TABLE.format(' COLLATE NOCASE', 'datetime')}; {insert}")
    return request.param


def check_equal(project, pairs):
    """Each pair of tables must have the same columns, types and rows."""
    summary = "(SELECT [any_value(typeof(t))] || list_sort(list(t::VARCHAR)) FROM {} AS t)"
    both = (
        f"SELECT {at}, {summary.format(a)}, {summary.format(b)}" for at, (a, b) in enumerate(pairs)
    )
    for at, on, off in project.rows(" UNION ALL ".join(both)):
        assert on == off, pairs[at]


def build_pushed(project, type, cases, **keys):
    """Whether the database ran the whole of each list of steps."""
    for at, steps in enumerate(cases):
        read_table(project, type, name=f"on{at}", steps=steps, **keys)
    reports = {id: "".join(node["metrics"].values()) for id, node in project.run().nodes.items()}
    assert all("`pushdown` is false" in reports[id] for id in reports if ".off" in id)
    return ["the engine;" not in reports[f"source.on{at}"] for at in range(len(cases))]


def compare(project, type, cases):
    for at, steps in enumerate(cases):
        read_table(project, type, name=f"off{at}", steps=steps, pushdown=False)
    pushed = build_pushed(project, type, cases)
    check_equal(project, [(f"source.on{at}", f"source.off{at}") for at in range(len(cases))])
    return pushed


def expressions_pushed(project, type, expressions, **keys):
    columns = {f"v{at}": expression for at, expression in enumerate(expressions)}
    read_table(project, type, name="off", steps=[{"derive": columns}], pushdown=False, **keys)
    pushed = build_pushed(project, type, [[{"derive": dict([c])}] for c in columns.items()], **keys)
    sides = "(SELECT id, v{0} FROM source.on{0})", "(SELECT id, v{0} FROM source.off)"
    check_equal(project, [[side.format(at) for side in sides] for at in range(len(columns))])
    return dict(zip(expressions, pushed, strict=True))


def test_expressions(project, type):
    expected = CONDITIONS | VALUES
    pushed = expressions_pushed(project, type, list(expected))
    assert {e for e in expected if pushed[e] != (type in expected[e])} == set()


def test_steps(project, type):
    pushed = compare(project, type, [steps for steps, _ in STEPS])
    assert pushed == [type in databases for _, databases in STEPS]
    assert project.rows("SELECT id FROM source.on2") == project.rows("SELECT id FROM source.off2")


@pytest.mark.parametrize(("one", "other"), [("A", "a"), ("a", "a "), ("e", "é")])
def test_texts_that_the_collation_finds_equal_stay_apart(project, type, one, other):
    """A server may merge two expressions that differ only in such texts."""
    conditions = [
        "name BETWEEN '{}' AND '{}'",
        "name IN ('{}', '{}')",
        "name = '{}' OR name = '{}'",
        "name = '{}' AND name <> '{}'",
        "coalesce(name, '{}') <> coalesce(name, '{}')",
    ]
    counts = {
        name: {"function": "sum", "column": "id", "where": f"name = '{text}'"}
        for name, text in {"one": one, "other": other}.items()
    }
    tags = {"one": f"name || '{one}'", "other": f"name || '{other}'"}
    cases = [[{"filter": each.format(one, other)}] for each in conditions]
    cases += [[{"aggregate": {"aggregations": counts}}], [{"derive": tags}, {"sort": ["n"]}]]
    cases += [[{"aggregate": {"group_by": ["n"], "aggregations": counts, "having": "other > 0"}}]]
    assert all(compare(project, type, cases)[: len(conditions)])


def test_random_filters(project, type):
    chance = random.Random(6)
    parts = [condition for condition, databases in CONDITIONS.items() if type in databases]

    def condition(depth):
        if depth == 0:
            return chance.choice(parts)
        shape = chance.choice(["({}) AND ({})", "({}) OR ({})", "NOT ({}) OR ({}) IS NULL"])
        return shape.format(condition(depth - 1), condition(depth - 1))

    assert all(compare(project, type, [[{"filter": condition(2)}] for _ in range(8)]))


def test_a_condition_of_any_size_gives_the_same_rows(project, pg):
    pg.execute("CREATE TABLE t AS SELECT generate_series(1, 500) AS id")
    long = f"id IN ({', '.join(map(str, range(0, 600, 2)))})"
    deep = " + ".join(["id"] * 600) + " > 9000"
    assert compare(project, "postgresql", [[{"filter": long}], [{"filter": deep}]]) == [True, False]


def test_spark_sql_is_pushed_by_its_meaning(project, pg):
    pg.execute(TABLE.format("", "timestamp"), f"INSERT INTO t VALUES {ROWS}")
    expressions = ['name = "a" AND n > 2', "n <=> NULL", "concat(name, NULL)", "n div 2"]
    assert expressions_pushed(project, "postgresql", expressions, dialect="spark")[expressions[0]]


def test_types_that_depend_on_values_and_zones_are_the_same(project, pg):
    pg.execute(
        "CREATE TABLE t (id int, v numeric, a int[], c char(4), seen timestamptz)",
        "INSERT INTO t VALUES (1, 1.5, NULL, 'a', '2024-01-01 03:00Z'),"
        " (2, 2.125, '{{1}}', 'b', '2024-01-01 06:00Z')",
    )
    project.write("seeknal.yml", "timezone: America/Lima")
    conditions = ["id = 1", "v < 2", "c = 'a '", "seen < '2024-01-01'"]
    assert all(compare(project, "postgresql", [[{"filter": each}] for each in conditions]))
    assert texts_of(project, "(SELECT id, v FROM source.on3)") == [("1", "1.500")]


def test_rows_that_are_filtered_out_never_leave_the_server(project, pg):
    pg.execute("CREATE VIEW t AS SELECT n, 1 / (n - 3) AS poison FROM generate_series(1, 5) n")
    steps = [{"filter": "n < 3 AND md5(n::VARCHAR) <> ''"}]
    read_table(project, steps=steps)
    assert project.run().nodes["source.t"]["rows"] == 2
    read_table(project, steps=steps, params={"pushdown": False})
    assert "division by zero" in error_of(project, "source.t")


def test_a_partition_reads_only_its_window(project, pg):
    pg.execute(
        "CREATE VIEW t AS SELECT n, TIMESTAMPTZ '2024-01-01 00:00Z' + n * INTERVAL '12 hours'"
        " AS seen, 1 / (n - 9) AS poison FROM generate_series(0, 9) n"
    )
    partitions = {"by": "day", "column": "seen", "start": "2024-01-01"}
    read_table(project, partitions=partitions, steps=[{"filter": "n > 0"}])
    project.run("--start-date", "2024-01-01", "--end-date", "2024-01-03")
    assert project.rows("SELECT n FROM source.t ORDER BY n") == [(1,), (2,), (3,)]


def test_the_asset_shows_where_each_step_ran(project, pg):
    pg.execute("CREATE TABLE t AS SELECT 1 AS id")
    read_table(project, steps=[{"filter": "id > 0"}])
    result = build_definitions(project.root).resolve_job_def("seeknal_all").execute_in_process()
    [event] = result.get_asset_materialization_events()
    shown = event.materialization.metadata
    assert shown["step 1 (filter)"].value.startswith("runs in PostgreSQL; available")


def test_later_steps_keep_their_numbers_and_limit_still_warns(project, pg):
    pg.execute("CREATE TABLE t (id int)")
    read_table(project, steps=[{"limit": 1}])
    assert "step 1 (limit): Only 1 rows are kept" in project.run().err
    read_table(project, steps=[{"filter": "id > 1"}, {"select": ["idd"]}])
    assert "step 2 (select): There is no column 'idd'" in error_of(project, "source.t")


def test_a_database_in_another_encoding_runs_no_step(project, postgresql_server):
    options = "ENCODING 'WIN1252' LOCALE_PROVIDER libc LOCALE 'C' TEMPLATE template0"
    server = connect_to(project, postgresql_server.new_database(options))
    server.execute("CREATE TABLE t AS SELECT chr(128) AS name")
    assert compare(project, "postgresql", [[{"filter": "name > 'é'"}]]) == [False]
    assert project.rows("source.on0") == [("€",)]


def test_explain_and_metrics_say_where_each_step_runs(project, pg):
    pg.execute("CREATE TABLE t (id int, name text)")
    steps = [{"filter": "id > 1"}, {"filter": "length(name) < 9"}]
    steps += [{"derive": {"a": "upper(name)", "b": "coalesce(id, 0)"}}, {"limit": 1}, "cache"]
    read_table(project, steps=steps)
    report = project.cli("explain", "t", "--format", "json").json
    assert [(step["runs_in"], step["status"]) for step in report["steps"]] == [
        ("PostgreSQL", "available"),
        ("PostgreSQL", "alternative syntax"),
        ("duckdb", "unavailable"),
        ("duckdb", "available"),
        ("duckdb", "unavailable"),
    ]
    assert "char_length" in report["sql"]
    assert report["steps"][2]["functions"]["coalesce"]["status"] == "available"
    assert "letter case depends on the server's locale" in project.cli("explain", "t").out
    metrics = project.run().nodes["source.t"]["metrics"]
    assert metrics["step 2 (filter): length"] == "alternative syntax: written with char_length(a)"
    assert metrics["step 3 (derive): upper"].startswith("unavailable: letter case")


def test_explain_works_for_any_node_without_building(project):
    project.source("people", "id\n1\n", steps=[{"limit": 1}])
    project.transform("few", "FROM input_0", "source.people", steps=[{"limit": 1}])
    assert "the engine reads a csv source itself" in project.cli("explain", "people").out
    report = project.cli("explain", "few", "--format", "json", "--engine", "spark").json
    assert (report["engine"], report["steps"][0]["runs_in"]) == ("spark", "spark")
    assert not (project.root / "warehouse").exists()
