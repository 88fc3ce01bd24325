"""Time a node on Spark beside the PySpark that a person would write for it.

    python benchmarks/spark.py [--rows 20000000] [--repeats 5] [--master local[*]] [NODE ...]

Both sides use one running Spark application, read the same Parquet files and write Parquet, in
turns. A node's time is its whole first build: planning, translating, syncing and publishing too.
"""

import argparse
import shutil
import statistics
import sys
import tempfile
import time
from contextlib import chdir, closing
from pathlib import Path

import yaml
from pyspark.sql import Window, functions

from seeknal_dagster.engines.spark import SparkEngine
from seeknal_dagster.execution.runs import open_run
from seeknal_dagster.loading import load_project
from seeknal_dagster.planning.selection import Scope
from seeknal_dagster.planning.tasks import bind
from seeknal_dagster.project.parameters import RunParameters
from seeknal_dagster.warehouse.records import Slot

GOAL = 1.2
INPUTS = {
    "orders": """
        SELECT id, pmod(xxhash64(id, 1), {rows} DIV 10 + 1) AS customer,
            int(pmod(xxhash64(id, 2), 1000)) AS region,
            elt(int(pmod(xxhash64(id, 3), 3)) + 1, 'paid', 'open', 'void') AS status,
            pmod(xxhash64(id, 4), 100000) / 100 AS amount,
            concat('User', pmod(xxhash64(id, 5), 1000000), '@example.com') AS email
        FROM range(0, {rows}, 1, 4)""",
    "regions": "SELECT int(id) AS region, concat('r', id) AS name FROM range(0, 1000, 1, 1)",
}


def join_and_sum(orders, regions):
    paid = orders.where("status = 'paid'").join(regions, "region")
    return paid.groupBy("name", "customer").agg(functions.sum("amount").alias("total"))


def latest(orders, regions):
    place = functions.row_number().over(Window.partitionBy("customer").orderBy(orders.id.desc()))
    return orders.withColumn("place", place).where("place = 1").drop("place")


def clean(orders, regions):
    kept = orders.where("amount > 10").withColumn("email", functions.lower("email"))
    return kept.join(regions, "region", "left")


def sum_of_integers(orders, regions):
    return orders.groupBy("customer").agg(functions.sum("region").alias("total"))


NODES = {
    join_and_sum: {
        "transform": "SELECT name, customer, sum(amount) AS total FROM input_0 JOIN input_1"
        " USING (region) WHERE status = 'paid' GROUP BY ALL"
    },
    latest: {
        "transform": "FROM input_0"
        " QUALIFY row_number() OVER (PARTITION BY customer ORDER BY id DESC) = 1"
    },
    sum_of_integers: {"transform": "SELECT customer, sum(region) AS total FROM input_0 GROUP BY 1"},
    clean: {
        "dialect": "spark",
        "steps": [
            {"filter": "amount > 10"},
            {"derive": {"columns": {"email": "lower(email)"}}},
            {"join": {"with": "transform.regions", "how": "left", "on": "region"}},
        ],
    },
}


def write_project(root, rows, master):
    (root / "seeknal").mkdir()
    settings = {"engine": "spark", "spark": {"spark.master": master, "spark.driver.memory": "4g"}}
    (root / "seeknal.yml").write_text(yaml.safe_dump(settings))
    inputs = [{"ref": f"transform.{name}"} for name in INPUTS]
    nodes = {
        name: {"transform": sql.format(rows=rows), "dialect": "spark"}
        for name, sql in INPUTS.items()
    }
    nodes |= {by_hand.__name__: {"inputs": inputs, **keys} for by_hand, keys in NODES.items()}
    for name, keys in nodes.items():
        document = {"kind": "transform", "name": name, **keys}
        (root / "seeknal" / f"{name}.yml").write_text(yaml.safe_dump(document))


def build(runner, name):
    outcome = runner.execute(f"transform.{name}", force=True)
    if not outcome.succeeded or outcome.build.metrics["engine"] != "spark":
        sys.exit(f"{name} did not run on Spark: {outcome.error or outcome.build.metrics}")
    return outcome.build.table


def measure(runner, spark, by_hand, files, repeats):
    """The median seconds of both sides, after one round that warms the JVM."""
    ours, theirs = [], []
    output = runner.bound.project.root / "by_hand"
    for _ in range(repeats + 1):
        runner.state.forget(Slot(f"transform.{by_hand.__name__}"))
        started = time.perf_counter()
        table = build(runner, by_hand.__name__)
        ours.append(time.perf_counter() - started)

        shutil.rmtree(output, ignore_errors=True)
        started = time.perf_counter()
        by_hand(*(spark.read.parquet(*paths) for paths in files)).write.parquet(str(output))
        theirs.append(time.perf_counter() - started)
    if table.rows != spark.read.parquet(str(output)).count():
        sys.exit(f"The two sides of {by_hand.__name__} give different numbers of rows.")
    return statistics.median(ours[1:]), statistics.median(theirs[1:])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--master", default="local[*]")
    parser.add_argument("nodes", nargs="*", metavar="NODE")
    arguments = parser.parse_args()
    chosen = [each for each in NODES if not arguments.nodes or each.__name__ in arguments.nodes]

    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_project(Path(folder), arguments.rows, arguments.master)
        bound = bind(load_project(Path(folder)), RunParameters({}))
        everything = frozenset(bound.tasks)
        with (
            closing(SparkEngine("by hand", bound.project.settings)) as engine,
            engine.session("by hand") as session,
            open_run(bound, Scope(everything, everything)) as runner,
        ):
            tables = [build(runner, name) for name in INPUTS]
            files = [[str(runner.warehouse.path(file)) for file in t.files] for t in tables]
            print(f"{'node':<18}{'ours':>8}{'by hand':>9}{'ratio':>7}")
            for by_hand in chosen:
                ours, theirs = measure(runner, session.spark, by_hand, files, arguments.repeats)
                mark = "" if ours <= GOAL * theirs else f"  above {GOAL}"
                print(
                    f"{by_hand.__name__:<18}{ours:>8.2f}{theirs:>9.2f}{ours / theirs:>7.2f}{mark}"
                )


if __name__ == "__main__":
    main()
