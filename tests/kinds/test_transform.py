"""SQL transforms: naming inputs, scripts, and seeing nothing else."""

import pytest


@pytest.fixture
def shop(project):
    project.source("a", "n\n1\n2\n")
    project.source("b", "n\n10\n")
    return project


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        ("SELECT sum(n) FROM INPUT_0", [(3,)]),
        ("SELECT a.n FROM source.a WHERE source.a.n = 2", [(2,)]),
        ('SELECT max(n) FROM REF ( "source.a" )', [(2,)]),
        ("SELECT min(n) FROM __THIS__", [(1,)]),
        ("SELECT 'ref(''source.b'')' -- ref('source.nowhere')", [("ref('source.b')",)]),
        ("CREATE TABLE x AS FROM input_0; -- it's fine\nUPDATE x SET n = 5; FROM x;", [(5,), (5,)]),
        ("CREATE TABLE x AS SELECT ';' AS n; FROM x; DROP TABLE x", [(";",)]),
        (
            "CREATE TABLE x (n INT); FROM input_0 LIMIT 1; WITH y AS (SELECT 1) INSERT INTO x FROM y",
            [(1,)],
        ),
        ("PIVOT input_0 ON n USING count(*)", [(1, 1)]),
        ("(SELECT 1) UNION ALL (SELECT 2) -- last", [(1,), (2,)]),
        ("SELECT 1 AS x, 2 AS x", [(1, 2)]),
    ],
)
def test_result(shop, sql, rows):
    shop.transform("t", sql, "source.a")
    shop.run()
    assert shop.rows("transform.t") == rows


def test_a_script_without_a_query_fails(shop):
    shop.transform("t", "CREATE TABLE x AS FROM input_0", "source.a")
    assert "has no query" in shop.run(code=1).nodes["transform.t"]["error"]


@pytest.mark.parametrize("name", ["source.b", "input_1", "leftover", "main.leftover", "query"])
def test_a_node_sees_only_its_own_inputs(shop, name):
    script = (
        "CREATE TABLE leftover AS FROM input_1; SET GLOBAL TimeZone = 'Asia/Tokyo'; FROM source.b"
    )
    shop.transform("script", script, "source.a", "source.b")
    shop.transform("plain", "FROM input_1, source.b", "source.a", "source.b")
    shop.transform("t", f"FROM {name}", "source.a", depends_on=["transform.script"])
    shop.transform("zone", "SELECT current_setting('TimeZone')", "transform.script")
    nodes = shop.run("--workers", "1", code=1).nodes
    assert (
        "sees only the tables listed under its `inputs` (source.a)" in nodes["transform.t"]["error"]
    )
    assert shop.rows("transform.zone") == [("UTC",)]


@pytest.mark.parametrize("name", ["my-node", "my node", "café", "order", "../../out", "a.b", 'q"t'])
def test_any_name_works(shop, name):
    quoted = '"' + name.replace('"', '""') + '"'
    shop.transform(name, f"SELECT n AS {quoted} FROM input_0", "source.b")
    shop.transform(
        "t",
        f"FROM ref('transform.{name}') JOIN transform.{quoted} USING ({quoted})",
        f"transform.{name}",
    )
    shop.run()
    assert (
        shop.records(f"FROM transform.{quoted}") == shop.records("FROM transform.t") == [{name: 10}]
    )
    assert len(shop.data_files()) == len(list(shop.root.parent.rglob("*.parquet"))) == 4


@pytest.mark.parametrize(
    "value",
    [
        "sum(9007199254740993)",
        "170141183460469231731687303715884105727::HUGEINT",
        "340282366920938463463374607431768211455::UHUGEINT",
        "INTERVAL '-1 month 3 microseconds'",
        "'a'::ENUM('b', 'a')",
        "'0101'::BIT",
        "'123456789012345678901234567890123456789012'::BIGNUM",
        "[1, 2]::INTEGER[2]",
        "'10:00:00+02'::TIMETZ",
        "'2020-01-01 01:02:03'::TIMESTAMP_S",
        "'2020-01-01 01:02:03.123456789'::TIMESTAMP_NS",
        "{'a b': [9007199254740993::HUGEINT], c: MAP {'k': INTERVAL '-1 day'}}",
        "row(1::HUGEINT, 'a')",
        "union_value(n := 1::HUGEINT)::UNION(n HUGEINT, s VARCHAR)",
        "'infinity'::DATE",
        "'nan'::DOUBLE",
        "'\\x00\\xFF'::BLOB",
    ],
)
def test_every_value_and_type_survives_being_stored(project, duck, value):
    shown = "SELECT CAST(x AS VARCHAR), typeof(x) FROM"
    project.transform("stored", f"SELECT {value} AS x")
    project.transform("t", f"{shown} input_0", "transform.stored")
    project.run()
    assert project.rows("transform.t") == duck.rows(f"{shown} (SELECT {value} AS x)")


def test_a_column_of_bare_nulls_can_be_used(project):
    project.transform("stored", "SELECT NULL AS x, [] AS empty")
    project.transform("t", "SELECT coalesce(x, 1), len(empty) FROM input_0", "transform.stored")
    project.run()
    assert project.rows("transform.t") == [(1, 0)]


def test_retries(project):
    attempt = "COPY (SELECT 1) TO 'tried' (FORMAT csv)"
    first = "CREATE TABLE seen AS FROM glob('tried')"
    project.transform(
        "t",
        f"{first}; {attempt}; SELECT if(count(*) = 0, error('not yet'), 1) FROM seen",
        retries=1,
    )
    assert "will be tried again" in project.run().err
