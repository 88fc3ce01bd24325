"""Every other command, kind and connector once, on a small input and a large one."""

import json
import sqlite3
from contextlib import closing

import duckdb

from benchmarks.contestants import CommandLine
from benchmarks.graphs import Graph
from benchmarks.peers import OURS
from benchmarks.pipelines import prepare
from benchmarks.timing import Sizes, fresh_folder, run
from tests.databases.servers import mariadb, postgresql
from tests.projects import Project

ORDERS = """
    SELECT i AS id, i % (1 + {rows} // 20) AS customer_id, ['paid', 'open', 'void'][i % 3 + 1] AS status,
        (hash(i) % 100000) / 100 AS amount, DATE '2026-01-01' + (i % 60)::INT AS placed_on,
        DATE '2026-03-01' AS scored_on, 'note ' || i AS note
    FROM range({rows}) t(i)"""
DATED = {
    "id_col": "customer_id",
    "feature_date_col": "placed_on",
    "application_date_col": "scored_on",
}
KINDS = {
    "transform.plain": {"transform": "FROM input_0 WHERE amount > 10"},
    "transform.audited": {
        "transform": "FROM input_0",
        "audits": [{"type": "unique", "columns": ["id"]}],
    },
    "transform.appended": {"transform": "FROM input_0", "write": {"mode": "append"}},
    "transform.upserted": {
        "transform": "FROM input_0",
        "write": {"mode": "upsert", "keys": ["id"]},
    },
    "transform.dated_scd": {
        "steps": [{"scd": {"type": 2, "keys": ["id"], "effective": "placed_on"}}]
    },
    "transform.surrogate_keys": {"steps": [{"surrogate_key": {"column": "key", "keys": ["id"]}}]},
    "transform.sixty_partitions": {
        "transform": "FROM input_0",
        "partitions": {
            "by": "day",
            "column": "placed_on",
            "start": "2026-01-01",
            "end": "2026-03-02",
        },
    },
    "feature_group.spending": {
        "entity": "customer",
        "materialization": {"event_time_col": "placed_on"},
    },
    "aggregation.totals": {
        **DATED,
        "features": [
            {"name": "amount", "basic": ["sum"], "rolling": [{"window": [7, 30], "aggs": ["sum"]}]}
        ],
    },
    "second_order_aggregation.ages": {
        **DATED,
        "source": "source.orders",
        "features": {"amount": {"basic": ["sum", "mean"], "window": [0, 7]}},
    },
    "profile.statistics": {},
    "rule.unique": {"rule": {"type": "uniqueness", "columns": ["id"]}},
    "model.amounts": {"training": {"algorithm": "linear_regression", "label_column": "amount"}},
    "exposure.csv_file": {"type": "file", "params": {"path": "out.csv"}},
    "semantic_model.orders": {
        "model": "ref('source.orders')",
        "dimensions": [{"name": "status"}],
        "measures": [{"name": "revenue", "expr": "amount"}],
    },
}
PYTHON_NODE = """
    from seeknal.pipeline import transform

    @transform(name="in_pandas", inputs=["source.orders"])
    def in_pandas(ctx):
        return ctx.ref("source.orders").assign(half=lambda orders: orders.amount / 2)
"""
MOST_EXCEL_ROWS = 100_000


def commands(repeats):
    """On 200 nodes and on 2,000."""
    yield from _both(_commands, Graph("", 20, 10), Graph("", 200, 10))


def kinds(repeats):
    """On 1,000 rows and on 2 million."""
    yield from _both(_kinds, 1_000, 2_000_000)


def connectors(repeats):
    """On 1,000 rows and on a million."""
    yield from _both(_connectors, 1_000, 1_000_000)


def _both(measure, small, large):
    costs = dict(measure(small))
    for work, cost in measure(large):
        yield Sizes(work, costs[work], cost)


def _cli(folder, *arguments):
    return run(folder, OURS / "seeknal-dagster", *arguments)


def _commands(graph):
    [contestant] = prepare(graph, [CommandLine]).values()
    folder, node = contestant.folder, graph.edited
    _cli(folder, "run", "--run-id", "first")
    contestant.edit(1)
    for call in (
        "parse", "diff", "plan", f"dry-run {node}", f"explain {node}", f"compile {node}", "history",
        "run --env dev", "environments", "compare dev", "promote dev", "rerun first", "gc", "schema", "init",
    ):  # fmt: skip
        yield f"`{call.replace(node, 'NODE')}`", _cli(folder, *call.split())
    yield "`query`", _cli(folder, "query", f"SELECT count(*) FROM transform.{node}")


def _with_orders(rows):
    project = Project(fresh_folder("projects", "survey"))
    duckdb.sql(ORDERS.format(rows=rows)).to_parquet(str(project.root / "orders.parquet"))
    project.node("source.orders", source="parquet", table="orders.parquet")
    return project, _cli(project.root, "run")


def _adding(project, id, inputs=(), **keys):
    """A run that builds only the new node."""
    file = project.node(id, inputs, **keys)
    cost = _cli(project.root, "run")
    file.unlink()
    return cost


def _kinds(rows):
    project, _ = _with_orders(rows)
    for id, keys in KINDS.items():
        yield f"`{id}`", _adding(project, id, ["source.orders"], **keys)
    project.node("semantic_model.orders", **KINDS["semantic_model.orders"])
    yield "A metric", _cli(project.root, "query", "--metrics", "revenue", "--dimensions", "status")
    project.write("seeknal/pipelines/in_pandas.py", PYTHON_NODE)
    yield "A Python node", _cli(project.root, "run")


def _connectors(rows):
    project, cost = _with_orders(rows)
    yield "Read Parquet", cost
    root, orders = project.root, duckdb.sql(ORDERS.format(rows=rows))

    def read(name, **keys):
        return _adding(project, f"source.{name}", source=name, **keys)

    def write(name, **target):
        keys = {"transform": "FROM input_0", "materializations": [target]}
        return _adding(project, f"transform.{name}", ["source.orders"], **keys)

    for name, format in {"CSV": "csv", "JSON": "json"}.items():
        duckdb.sql(f"COPY orders TO '{root}/orders.{format}'")
        yield f"Read {name}", read(format, table=f"orders.{format}")
    orders.limit(MOST_EXCEL_ROWS).df().to_excel(root / "orders.xlsx", index=False)
    yield f"Read Excel (up to {MOST_EXCEL_ROWS:,} rows)", read("excel", table="orders.xlsx")
    with closing(sqlite3.connect(root / "orders.db")) as database:
        orders.df().to_sql("orders", database, index=False)
    yield "Read SQLite", read("sqlite", table="orders", params={"path": "orders.db"})

    catalog = {"catalog_uri": "sqlite:///catalog.db", "warehouse": "lake"}
    with postgresql() as postgres, mariadb() as maria:
        profiles = {"connections": {"postgres": postgres.profile, "maria": maria.profile}}
        project.write("profiles.yml", json.dumps(profiles))
        for name, type, table, place, upsert in [
            ("a DuckDB file", "duckdb", "main.orders", {"path": "lake.duckdb"}, "upsert_by_key"),
            (
                "PostgreSQL",
                "postgresql",
                "public.orders",
                {"connection": "postgres"},
                "upsert_by_key",
            ),
            ("Delta", "delta", "delta/orders", {}, "upsert"),
            ("Iceberg", "iceberg", "lake.shop.orders", catalog, "upsert"),
        ]:
            target = {"type": type, "table": table, **place}
            yield f"Write {name}", write(f"to_{type}", **target)
            yield (
                f"Upsert into {name}",
                write(f"into_{type}", **target, mode=upsert, unique_keys=["id"]),
            )
            yield f"Read {name}", read(type, table=table, params=place)
        maria.execute(
            "CREATE TABLE orders AS SELECT seq AS id, seq % 50021 AS customer_id, 'paid' AS status,"
            " CAST(seq % 99991 / 100 AS DOUBLE) AS amount, DATE '2026-01-01' + INTERVAL seq % 60 DAY AS placed_on,"
            f" DATE '2026-03-01' AS scored_on, concat('note ', seq) AS note FROM seq_1_to_{rows}"
        )
        yield "Read MariaDB", read("mysql", table="orders", params={"connection": "maria"})
        yield "`catalog`", _cli(root, "catalog", "postgres")
