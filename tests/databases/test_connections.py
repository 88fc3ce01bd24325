import socket
import sqlite3
import zlib
from contextlib import closing

import duckdb
import pytest
import yaml

from tests.databases.servers import PASSWORD, free_port
from tests.databases.support import connect_to, error_of, read_table, write_profile

WHERE = {"query": "SELECT current_database() AS name"}


def everything_stored(project):
    files = [p for folder in ("target", "warehouse") for p in (project.root / folder).rglob("*")]
    contents = [path.read_bytes() for path in files if path.is_file()]
    [state] = [path for path in files if path.is_file() and path.read_bytes()[:6] == b"SQLite"]
    with closing(sqlite3.connect(state)) as database:
        contents += [
            zlib.decompress(row[-1]) for row in database.execute("SELECT * FROM snapshots")
        ]
    return b"".join(contents).decode(errors="replace")


def test_each_profile_file_wins_over_the_next(project, postgresql_server):
    def database_read(*arguments):
        project.run(*arguments)
        environment = arguments[:2] if "--env" in arguments else ()
        return project.rows("source.t", *environment)[0][0]

    home, own, dev, chosen = (postgresql_server.new_database() for _ in range(4))
    read_table(project, params=WHERE)
    write_profile(project, "../home/profiles.yml", db=home.profile)
    project.write("profiles.yml", "connections:\n  # none yet\nsource_defaults:\n")
    assert database_read() == home.database
    write_profile(project, db=own.profile)
    write_profile(project, "profiles-dev.yml", db=dev.profile)
    other = write_profile(project, "other.yml", db=chosen.profile)
    assert database_read() == own.database
    assert database_read("--env", "dev") == dev.database
    assert database_read("--env", "dev", "--profile", other) == chosen.database
    read_table(project, params={**WHERE, "database": home.database})
    assert database_read() == home.database


def test_variables_are_expanded_and_an_unset_one_is_named(project, pg):
    connect_to(project, pg, password="${SHOP_PW}", port=f"${{SHOP_PORT:{pg.port}}}", user="$WHO")
    read_table(project, params=WHERE)
    project.cli("parse")
    project.write(".env", f"WHO={pg.user}")
    assert "environment variable SHOP_PW" in error_of(project, "source.t")
    project.write(".env", f'WHO={pg.user}\nSHOP_PW="{PASSWORD}"')
    project.run()


@pytest.mark.parametrize("fixture", ["pg", "maria", "mysql"])
@pytest.mark.parametrize("place", ["connection", "source_defaults", "params", "environment"])
def test_no_secret_is_shown_or_stored(project, request, monkeypatch, fixture, place):
    server, secret = request.getfixturevalue(fixture), "tr0ub$ador"
    monkeypatch.setenv("SHOP_PW", secret)
    monkeypatch.setenv("SHOP_USER", "hidden_user")
    keys = server.profile | {"user": "${SHOP_USER}", "password": "${SHOP_PW}"}
    profile = {"connections": {"db": keys}}
    if place == "connection":
        keys["password"] = secret
    elif place == "source_defaults":
        profile["source_defaults"] = {server.type: {"password": secret}}
    project.write("profiles.yml", yaml.safe_dump(profile))
    params = {"password": secret} if place == "params" else {}
    read_table(project, server.type, params=params, steps=[{"limit": 1}])
    results = [project.cli("parse"), project.run(code=1), project.cli("explain", "t", code=1)]
    results.append(project.cli("catalog", "db", code=1))
    assert "${SHOP_USER}" in results[1].nodes["source.t"]["error"]
    seen = everything_stored(project) + "".join(each.out + each.err for each in results)
    assert not [part for part in ("tr0ub", "ador", "hidden_user") if part in seen]


def test_a_broken_profile_does_not_quote_its_password(project):
    project.write("profiles.yml", 'connections:\n  db:\n    password: "hunter2\n    port: [')
    read_table(project)
    for result in (project.run(code=2), project.cli("catalog", "db", code=2)):
        assert "profiles.yml" in result.err and "hunter2" not in result.err


def test_another_database_gets_the_table_but_a_new_password_changes_nothing(project, pg):
    target = {"type": "postgresql", "connection": "db", "table": "out"}
    project.transform("out", "SELECT 1 AS n", materializations=[target])
    project.transform(
        "own", "SELECT 1", materialization={**target, "password": PASSWORD, "table": "o"}
    )
    params = {**target, "table": "exposed", "password": PASSWORD}
    project.node("exposure.out", ["transform.out"], type="database", params=params)
    project.run()
    other = connect_to(project, pg.new_database())
    assert len(project.plan()) == 3
    project.run()
    assert other.rows("SELECT * FROM out, exposed") == [(1, 1)]
    for file in ("profiles.yml", "seeknal/transform.own.yml", "seeknal/exposure.out.yml"):
        project.edit(file, "s3cret", "changed")
    assert project.plan() == {}


def test_a_sources_connection_is_fingerprinted_without_its_password(project, pg):
    read_table(project, params={**WHERE, "password": PASSWORD})
    project.run()
    [unseen] = project.plan()["source.t"]
    project.edit("seeknal/source.t.yml", "s3cret", "changed")
    assert project.plan()["source.t"] == [unseen]
    connect_to(project, pg.new_database())
    assert project.plan()["source.t"] == ["its connection changed", unseen]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"port": "many"}, "`port`: Input should be a valid integer"),
        ({"query_timeout": 10**9}, "`query_timeout`: Input should be less than"),
        ({"type": "mysql"}, "is to mysql, not postgresql"),
        ({"database": "absent"}, '"absent" does not exist'),
    ],
)
def test_a_wrong_connection_fails_clearly(project, pg, changes, message):
    connect_to(project, pg, **changes)
    read_table(project)
    assert message in error_of(project, "source.t")


@pytest.mark.parametrize("type", ["postgresql", "mysql"])
def test_a_server_that_is_down_or_silent_fails_in_time(project, type):
    keys = {"type": type, "host": "127.0.0.1", "connect_timeout": 1}
    read_table(project, type)
    write_profile(project, db={**keys, "port": free_port()})
    assert "refused" in error_of(project, "source.t")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        write_profile(project, db={**keys, "port": silent.getsockname()[1]})
        assert "time" in error_of(project, "source.t")


def test_mariadb_stops_a_slow_query_and_names_what_a_login_lacks(project, maria):
    maria.execute(
        "INSTALL SONAME 'auth_ed25519'",
        "CREATE USER curved@'127.0.0.1' IDENTIFIED VIA ed25519 USING PASSWORD('hunter2')",
    )
    trickle = "SELECT sleep(0.3) AS n, repeat('x', 20000) AS padding FROM seq_1_to_20"
    cases = {
        "max_statement_time exceeded": {"query": trickle, "query_timeout": 1},
        "'pynacl' package is required": {"user": "curved", "password": "hunter2"},
    }
    for at, params in enumerate(cases.values()):
        read_table(project, "mysql", name=f"t{at}", params=params)
    nodes = project.run(code=1).nodes
    for at, message in enumerate(cases):
        assert message in nodes[f"source.t{at}"]["error"]


def test_mysql_stops_a_slow_query(project, mysql):
    mysql.execute("CREATE TABLE t (n int)", "INSERT INTO t VALUES (1), (2), (3), (4), (5)")
    slow = "SELECT n FROM t WHERE sleep(1) = 0"
    read_table(project, "mysql", params={"query": slow, "query_timeout": 1})
    assert "maximum statement execution time exceeded" in error_of(project, "source.t")


def test_a_connection_that_ends_in_the_middle_of_a_read_stores_nothing(project, pg, mariadb_server):
    maria = mariadb_server.new_database()
    write_profile(project, db=pg.profile, maria=maria.profile)
    maria.execute(
        "CREATE FUNCTION leave_at(n int) RETURNS int"
        " BEGIN IF n = 60000 THEN KILL CONNECTION_ID(); END IF; RETURN n; END"
    )
    query = "SELECT leave_at(seq) AS n FROM seq_1_to_70000"
    read_table(project, "mysql", name="maria", params={"connection": "maria", "query": query})
    query = (
        "SELECT n, CASE WHEN n = 60000 THEN pg_terminate_backend(pg_backend_pid()) END AS gone"
        " FROM generate_series(1, 70000) AS n"
    )
    read_table(project, params={"query": query})
    nodes = project.run(code=1).nodes
    assert nodes["source.t"]["error"].startswith("PostgreSQL: FATAL:  terminating connection")
    assert nodes["source.maria"]["error"] == "MySQL: Connection was killed"
    assert project.data_files() == []


@pytest.fixture(params=["pg", "maria", "mysql", "sqlite", "duckdb"])
def schema(request, project):
    """The schema in which the connection `db` has a table of orders."""
    script = ("CREATE TABLE orders (id bigint, note text)", "INSERT INTO orders VALUES (1, 'a')")
    if request.param in ("pg", "maria", "mysql"):
        (server := request.getfixturevalue(request.param)).execute(*script)
        return "public" if request.param == "pg" else server.database
    write_profile(project, db={"type": request.param, "path": "shop.db"})
    driver = sqlite3 if request.param == "sqlite" else duckdb
    with closing(driver.connect(project.root / "shop.db")) as connection:
        for statement in script:
            connection.execute(statement)
        connection.commit()
    return "main"


def test_catalog_lists_columns_and_adds_a_source_that_builds(project, schema):
    columns = project.cli("catalog", "db", "--format", "json").json["schemas"][schema]["orders"]
    assert list(columns) == ["id", "note"] and columns["id"].lower().startswith("bigint")
    assert "note" in project.cli("catalog", "db").out
    project.cli("catalog", "db", "--add", f"{schema}.orders")
    assert "Warning" not in project.run().err
    assert project.rows("source.orders") == [(1, "a")]
    assert "exists already" in project.cli("catalog", "db", "--add", f"{schema}.orders", code=2).err


def test_catalog_explains_an_unknown_or_ambiguous_name(project, pg):
    pg.execute("CREATE SCHEMA a; CREATE TABLE a.orders (n int); CREATE TABLE orders (n int)")
    assert "Did you mean: db" in project.cli("catalog", "dbs", code=2).err
    assert "Did you mean: orders" in project.cli("catalog", "db", "--add", "ordrs", code=2).err
    assert "a.orders, public.orders" in project.cli("catalog", "db", "--add", "orders", code=2).err
