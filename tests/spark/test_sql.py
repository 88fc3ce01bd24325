"""SQL of both dialects, and the other kinds of node, on Spark."""

import pytest

from seeknal_dagster.kinds.sql.spark_scripts import with_view_names
from tests.spark.support import as_text, described, engines

pytestmark = pytest.mark.spark

ORDERS = "id,shop,amount,day\n1,a,7,2024-01-01\n2,a,2,2024-01-09\n3,b,,2024-01-10\n"
ONLY_DUCKDB = "SELECT jaro_similarity('ab', shop) AS score FROM input_0 WHERE id = 3"


def assert_engines_agree(project, *on_spark):
    result = project.run("--engine", "spark")
    assert {id: engines(result)[id] for id in on_spark} == dict.fromkeys(on_spark, "spark")
    found = {id: (described(project, id), sorted(as_text(project, id), key=str)) for id in on_spark}
    assert project.run("--engine", "duckdb").built >= set(on_spark)
    for id in on_spark:
        assert found[id] == (described(project, id), sorted(as_text(project, id), key=str)), id
    return result


def test_duckdb_sql_gives_duckdbs_values_and_types(shop):
    shop.source("orders", ORDERS)
    queries = {
        "last": "SELECT * EXCLUDE (day), amount / 2 AS half, id::VARCHAR AS text FROM source.orders"
        " QUALIFY row_number() OVER (PARTITION BY shop ORDER BY day DESC) = 1",
        "totals": "SELECT shop, sum(amount) AS total FROM ref('source.orders') GROUP BY ALL",
        "script": "CREATE TEMP TABLE big AS SELECT * FROM input_0 WHERE amount > 2;"
        " CREATE OR REPLACE VIEW ids AS SELECT id FROM big; SELECT id / 2 AS half FROM ids",
    }
    for name, sql in queries.items():
        shop.transform(name, sql, "source.orders")
    shop.transform("halves", "SELECT total // 2 AS half FROM input_0", "transform.totals")
    derive = {"derive": {"columns": {"half": "total // 2"}}}
    shop.node("transform.stepped", ["transform.totals"], steps=[derive])
    assert_engines_agree(shop, *(f"transform.{n}" for n in [*queries, "halves"]))
    shop.run()
    assert sorted(shop.rows("transform.stepped"), key=str) == [("a", 9, 4), ("b", None, None)]


def test_what_spark_cannot_run_falls_back_or_is_refused_by_name(shop):
    shop.source("orders", ORDERS)
    shop.transform("sql", ONLY_DUCKDB, "source.orders")
    derive = {"derive": {"columns": {"score": "jaro_similarity(shop, shop)"}}}
    shop.node("transform.step", ["source.orders"], steps=[derive, {"select": "score"}])
    shop.transform("spans", "SELECT INTERVAL 1 MONTH AS span", engine="duckdb")
    shop.transform("reader", "SELECT * FROM input_0", "transform.spans")
    shop.transform("own", ONLY_DUCKDB, "source.orders", engine="spark")
    result = shop.run(code=1)
    for id, cause in {
        "sql": "jaro_similarity",
        "step": "jaro_similarity",
        "reader": "span",
    }.items():
        metrics = result.nodes[f"transform.{id}"]["metrics"]
        assert metrics["engine"] == "duckdb" and cause in metrics["not on Spark because"]
        assert f"transform.{id} runs on DuckDB" in result.err
    assert shop.rows("transform.step") == [(1.0,)] * 3
    assert "jaro_similarity" in result.nodes["transform.own"]["error"]
    assert result.with_status("failed") == {"transform.own"}


def test_spark_sql_is_not_translated(shop):
    shop.source("orders", ORDERS)
    sql = "SELECT orders.id, spark_partition_id() AS part FROM source.orders WHERE id = 1"
    shop.transform("t", sql, "source.orders", dialect="spark")
    assert engines(shop.run())["transform.t"] == "spark"
    assert shop.rows("transform.t") == [(1, 0)]


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT x, s.a FROM s.a s", "SELECT x, s.a FROM `s__a` s"),
        ("FROM t, S.`a` WHERE f(1, s.a)", "FROM t, `s__a` AS `a` WHERE f(1, s.a)"),
        ("FROM (s.a JOIN s.b ON f(s.a))", "FROM (`s__a` AS `a` JOIN s.b ON f(s.a))"),
        ("FROM (SELECT 1, s.a FROM s.a)", "FROM (SELECT 1, s.a FROM `s__a` AS `a`)"),
        ("SELECT 'FROM s.a' -- FROM s.a", "SELECT 'FROM s.a' -- FROM s.a"),
    ],
)
def test_only_a_tables_name_is_replaced(sql, expected):
    assert with_view_names(sql, ["s.a"]) == expected


def test_a_partition_holds_only_its_own_rows(shop):
    shop.source("orders", ORDERS)
    partitions = {"by": "week", "column": "day", "start": "2024-01-01"}
    shop.transform("t", "SELECT id, day FROM input_0", "source.orders", partitions=partitions)
    shop.run("--start-date", "2024-01-08", "--end-date", "2024-01-15")
    assert shop.rows("SELECT id FROM transform.t ORDER BY id") == [(2,), (3,)]


def test_sources_give_the_values_that_they_give_on_duckdb(shop, duck):
    def save(name, query):
        duck.execute(f"COPY ({query}) TO '{shop.write(f'data/{name}.parquet', b'')}'")

    save("mixed/a", "SELECT 1::INT AS n, TIMESTAMP '1500-01-01 01:02:03.000004' AS t")
    save("mixed/b", "SELECT 'x' AS extra, 5000000000 AS N")
    save("plain/day=2024-01-05/k=7/a", "SELECT 1 AS n")
    save("plain/day=2024-01-06/k=8/a", "SELECT 2 AS n")
    save("odd/k=007/a", "SELECT 1 AS n")
    save("odd/k=NULL/a", "SELECT 2 AS n")
    for name in ("mixed", "plain", "odd"):
        shop.node(f"source.{name}", source="parquet", table=f"data/{name}")
    shop.source("text", "zip;price\n00123;2,50\n", steps=[{"filter": "price > 2"}])
    result = assert_engines_agree(shop, "source.mixed", "source.plain", "source.odd", "source.text")
    read_by_duckdb = {id for id in result.nodes if f"DuckDB reads the data of {id}" in result.err}
    assert read_by_duckdb == {"source.odd", "source.text"}


def test_a_python_step_runs_on_the_workers(shop):
    shop.write("words.py", "def shout(text):\n    return text.upper()\n")
    shop.source("orders", ORDERS)
    udf = {"function": "words:shout", "inputs": ["shop"], "output": "loud", "returns": "string"}
    shop.node("transform.t", ["source.orders"], steps=[{"udf": udf}, {"select": "loud"}])
    assert engines(shop.run())["transform.t"] == "spark"
    assert shop.rows("transform.t") == [("A",), ("A",), ("B",)]


def test_checks_give_duckdbs_verdicts_and_a_failed_audit_publishes_nothing(shop):
    shop.transform("t", "SELECT 0.1::FLOAT AS share, DATE '2024-01-02' AS day", engine="duckdb")
    limits = {"share": {"max_val": 0.1}, "day": {"min_val": "2024-01-03"}}
    for column, params in limits.items():
        check = {"type": "range", "column": column, "params": params}
        shop.node(f"rule.{column}", ["transform.t"], rule=check)
    audit = {"type": "custom_sql", "sql": "FROM __THIS__ WHERE year(day) // 4 = 506"}
    shop.transform("audited", "FROM input_0", "transform.t", audits=[audit], engine="spark")
    nodes = shop.run(code=1).nodes
    verdicts = {id: node.get("verdict") for id, node in nodes.items() if id != "transform.t"}
    assert verdicts == {"rule.share": "pass", "rule.day": "fail", "transform.audited": "fail"}
    assert len(shop.data_files()) == 1


def test_a_dry_run_stores_nothing(shop):
    shop.source("orders", ORDERS)
    shop.transform("t", "SELECT sum(amount) * 111 AS total FROM input_0", "source.orders")
    assert "999" in shop.cli("dry-run", "t").out
    assert not (shop.root / "warehouse").exists()


def test_a_failure_shows_no_environment_value(shop, monkeypatch, capfd):
    monkeypatch.setenv("TOKEN", "hunter2-hunter2")
    sql = "SELECT CAST(concat('{{ env:TOKEN }}', id) AS INT) AS n FROM range(1)"
    shop.transform("t", sql, dialect="spark")
    result = shop.run(code=1)
    assert "CAST_INVALID_INPUT" in result.out
    assert "hunter2" not in result.out + result.err + "".join(capfd.readouterr())
