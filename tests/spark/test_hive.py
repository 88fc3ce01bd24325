"""`hive` sources, from the metastore that Spark embeds."""

import pytest

from tests.spark.support import configure, engines, run_apart

pytestmark = [pytest.mark.spark, pytest.mark.slow]

FILL = """
CREATE DATABASE sales;
CREATE TABLE sales.orders (id INT, placed TIMESTAMP) PARTITIONED BY (shop STRING) STORED AS ORC;
INSERT INTO sales.orders PARTITION (shop = 'a') VALUES (1, TIMESTAMP '2024-01-02 03:04:05');
SELECT 1 AS done
"""


def test_a_table_comes_from_the_catalog_or_else_from_files(project, tmp_path):
    metastore = f"jdbc:derby:;databaseName={tmp_path}/metastore;create=true"
    hive = {
        "spark.sql.catalogImplementation": "hive",
        "spark.sql.warehouse.dir": str(tmp_path / "tables"),
        "spark.hadoop.javax.jdo.option.ConnectionURL": metastore,
    }
    configure(project, hive)
    project.transform("fill", FILL, dialect="spark")
    run_apart(project)

    project.write("data/sales/orders.csv", "id\n99\n")
    project.write("data/sales/shops.csv", "shop,city\na,Oslo\n")
    project.node("source.orders", source="hive", table="sales.orders")
    project.node("source.shops", source="hive", table="sales.shops")
    only_duckdb = {"derive": {"columns": {"id": "id * jaro_similarity(shop, 'a')"}}}
    project.node("source.scored", source="hive", table="sales.orders", steps=[only_duckdb])
    ran_on = engines(run_apart(project))
    assert (ran_on["source.orders"], ran_on["source.scored"]) == ("spark", "duckdb")
    assert project.rows("SELECT id FROM source.scored") == [(1.0,)]
    as_text = "SELECT id, placed::VARCHAR, shop FROM source.orders"
    assert project.rows(as_text) == [(1, "2024-01-02 03:04:05+00", "a")]
    assert project.rows("source.shops") == [("a", "Oslo")]
    assert project.plan()["source.orders"] == ["it may be in Spark's catalog"]

    project.run("--engine", "duckdb", "--nodes", "source.orders")
    assert project.rows("source.orders") == [(99,)]
