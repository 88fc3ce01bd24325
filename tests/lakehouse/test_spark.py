"""Spark needs the jars when its JVM starts, so one run in a process of its own does every case."""

import json
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pytest
from deltalake import DeltaTable

from tests.lakehouse.lakes import Lake, values

pytestmark = [pytest.mark.spark, pytest.mark.slow]

FIRST = values("(1, 'a'), (2, 'b'), (NULL, 'n')")
SECOND = values("('B', 2), ('c', 3), ('N', NULL)", "v, id")
CASES = {
    "append": ({}, [(1, "a"), (2, "B"), (2, "b"), (3, "c"), (None, "N"), (None, "n")]),
    "overwrite": ({}, [(2, "B"), (3, "c"), (None, "N")]),
    "merge": ({"unique_keys": "id"}, [(1, "a"), (2, "B"), (3, "c"), (None, "N")]),
    "upsert": ({"unique_keys": "id", "when_not_matched_by_source": "delete"}, [(2, "B"), (3, "c"), (None, "N")]),
    "insert_overwrite": ({"partition_by": "id"}, [(1, "a"), (2, "B"), (3, "c"), (None, "N")]),
}  # fmt: skip
FORMATS = ("delta", "iceberg")


def spark_settings(folder):
    listing = folder / "classpath"
    pom = Path(__file__).with_name("pom.xml")
    maven = [
        "mvn",
        "-q",
        "-B",
        "-f",
        pom,
        "dependency:build-classpath",
        f"-Dmdep.outputFile={listing}",
    ]
    subprocess.run(maven, check=True)
    return {
        "spark.master": "local[2]",
        "spark.jars": listing.read_text().replace(":", ","),
        "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension,org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.sql.shuffle.partitions": "1",
        "spark.databricks.delta.snapshotPartitions": "1",
    }


def written_by_spark(lake):
    table = lake.table()
    if lake.format == "delta":
        return "Spark" in next(iter(table.history(1)))["engineInfo"]
    summary = table.current_snapshot().summary
    return bool(summary["spark.app.id"] and summary["seeknal.delivery"])


def test_each_engine_reads_and_changes_the_others_tables(project, tmp_path):
    changed = {(format, mode): Lake(project, format, mode) for format in FORMATS for mode in CASES}
    read = [Lake(project, format, "read") for format in FORMATS]
    created = [Lake(project, format, "created") for format in FORMATS]
    updated = Lake(project, "iceberg", "updated")
    with_vectors = changed["delta", "merge"]
    schema = pa.schema({"id": pa.int32(), "v": pa.string()})
    DeltaTable.create(
        project.root / "lake/merge", schema, configuration={"delta.enableDeletionVectors": "true"}
    )
    seeds = [
        lake.target(partition_by=CASES[mode][0].get("partition_by"))
        for (_, mode), lake in changed.items()
    ]
    project.transform(
        "seed", FIRST, materializations=[*seeds, *(lake.target() for lake in [*read, updated])]
    )
    project.run()

    project.write("seeknal.yml", json.dumps({"spark": spark_settings(tmp_path)}))
    targets = [lake.target(mode=mode, **CASES[mode][0]) for (_, mode), lake in changed.items()]
    update = {
        "iceberg_dml": {
            **updated.place,
            "operation": "update",
            "where": "id = 1",
            "set": {"v": "upper(v)"},
        }
    }
    targets += [lake.target(partition_by="v") for lake in created]
    project.transform(
        "change", SECOND, engine="spark", dialect="spark", steps=[update], materializations=targets
    )
    for lake in read:
        lake.source(lake.format, keys={"engine": "spark"})
    command = [
        sys.executable,
        "-m",
        "seeknal_dagster",
        "run",
        "--format",
        "json",
        "--path",
        project.root,
    ]
    run = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert run.returncode == 0, run.stdout + run.stderr[-3000:]
    assert "this process moves" not in run.stderr

    assert {case: lake.rows() for case, lake in changed.items()} == {
        case: CASES[case[1]][1] for case in changed
    }
    assert updated.rows() == [(1, "A"), (2, "b"), (None, "n")]
    assert [lake.rows() for lake in created] == [[("B", 2), ("N", None), ("c", 3)]] * 2
    assert [
        lake for lake in [*changed.values(), *created, updated] if not written_by_spark(lake)
    ] == []
    for format in FORMATS:
        assert json.loads(run.stdout)["nodes"][f"source.{format}"]["metrics"]["engine"] == "spark"
        assert project.rows(f"SELECT * FROM source.{format} ORDER BY id") == [
            (1, "a"),
            (2, "b"),
            (None, "n"),
        ]

    assert list((project.root / "lake/merge").rglob("deletion_vector*"))
    with_vectors.source("vectors")
    project.run("--nodes", "source.vectors")
    assert project.rows("SELECT * FROM source.vectors ORDER BY id") == CASES["merge"][1]
