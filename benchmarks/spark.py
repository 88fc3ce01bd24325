"""A node on Spark beside the PySpark that a person would write for it.

Both sides use one running Spark application, read the same Parquet files and write Parquet, in
turns. A node's time is its whole first build: planning, translating, syncing and publishing too.
"""

import shutil
import sys
import tempfile
from contextlib import chdir, closing
from pathlib import Path

import yaml
from pyspark.sql import Window, functions

from benchmarks.timing import Cost, Row, Tally, require_equal, stopwatch
from seeknal_dagster.engines.spark.engine import SparkEngine
from seeknal_dagster.execution.runs import open_run
from seeknal_dagster.loading import load_project
from seeknal_dagster.planning.selection import Scope
from seeknal_dagster.planning.tasks import bind
from seeknal_dagster.project.parameters import RunParameters
from seeknal_dagster.warehouse.records import Slot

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


def write_project(root, rows):
    (root / "seeknal").mkdir()
    settings = {"engine": "spark", "spark": {"spark.driver.memory": "4g"}}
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


def race(runner, spark, by_hand, files, repeats):
    """The first round only warms the JVM."""
    tally, name = Tally(), by_hand.__name__
    output = runner.bound.project.root / "by_hand"
    for turn in range(repeats + 1):
        runner.state.forget(Slot(f"transform.{name}"))
        shutil.rmtree(output, ignore_errors=True)
        elapsed = stopwatch()
        table = build(runner, name)
        ours, elapsed = elapsed(), stopwatch()
        by_hand(*(spark.read.parquet(*paths) for paths in files)).write.parquet(str(output))
        if turn:
            tally.add("ours", Cost(ours.seconds))
            tally.add("theirs", Cost(elapsed().seconds))
    require_equal({"ours": table.rows, "theirs": spark.read.parquet(str(output)).count()})
    work = f"Spark, `{name}`, 10 million rows"
    return Row(work, "hand-written PySpark", tally["ours"], tally["theirs"], 1 / 1.2)


def spark(repeats, rows=10_000_000):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_project(Path(folder), rows)
        bound = bind(load_project(Path(folder)), RunParameters({}))
        everything = frozenset(bound.tasks)
        with (
            closing(SparkEngine("by hand", bound.project.settings)) as engine,
            engine.session("by hand") as session,
            open_run(bound, Scope(everything, everything)) as runner,
        ):
            tables = [build(runner, name) for name in INPUTS]
            files = [[str(runner.warehouse.path(file)) for file in t.files] for t in tables]
            for by_hand in NODES:
                yield race(runner, session.spark, by_hand, files, repeats)
