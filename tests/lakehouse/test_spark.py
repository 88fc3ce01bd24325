"""What one engine writes, the other reads. A run costs seconds, so each takes several cases."""

from dataclasses import replace

import pytest

from tests.lakehouse.driver import CURRENT, WITH_ICEBERG, SparkProject, start_driver
from tests.lakehouse.lakes import Lake, values

pytestmark = [pytest.mark.spark, pytest.mark.slow]

FORMATS = ("delta", "iceberg")
FIRST = values("(1, 'a'), (2, 'b'), (NULL, 'n')")
SECOND = values("('B', 2::BIGINT), ('c', 3), ('N', NULL)", "V, id")
MODES = {
    "append": ({}, [(1, "a"), (2, "B"), (2, "b"), (3, "c"), (None, "N"), (None, "n")]),
    "overwrite": ({}, [(2, "B"), (3, "c"), (None, "N")]),
    "merge": ({"unique_keys": "id", "when_matched_update_if": "source.id // 4 = 0 AND target.v = 'b'"}, [(1, "a"), (2, "B"), (3, "c"), (None, "n")]),
    "upsert": ({"unique_keys": "id", "when_not_matched_by_source": "delete"}, [(2, "B"), (3, "c"), (None, "N")]),
    "insert_overwrite": ({"partition_by": "id"}, [(1, "a"), (2, "B"), (3, "c"), (None, "N")]),
}  # fmt: skip
ON_DUCKDB = ("--engine", "duckdb")
IN_ONE_TASK = "One task on an executor"


@pytest.fixture(scope="module", params=[CURRENT, WITH_ICEBERG])
def version(request):
    return request.param


@pytest.fixture(scope="module")
def driver(tmp_path_factory, version, _no_outside_services):
    with start_driver(tmp_path_factory.mktemp("spark"), version) as driver:
        yield driver


@pytest.fixture
def project(project, driver, version):
    return SparkProject(project.root, driver, version)


def send(project, sql, targets, *arguments, code=0, **keys):
    project.transform("out", sql, materializations=targets, **keys)
    return project.run("--nodes", "transform.out", *arguments, code=code)


def last_writer(lake):
    table = lake.table()
    if lake.format == "delta":
        is_spark = "Spark" in next(iter(table.history(1)))["engineInfo"]
    else:
        is_spark = table.current_snapshot().summary["spark.app.id"]
    return "spark" if is_spark else "library"


def test_each_mode_is_one_commit_that_a_retry_does_not_repeat(project):
    cases = [(Lake(project, format, mode), *MODES[mode]) for format in FORMATS for mode in MODES]
    seeds = [lake.target(partition_by=options.get("partition_by")) for lake, options, _ in cases]
    send(project, FIRST, seeds, *ON_DUCKDB)

    targets = [lake.target(mode=lake.name, **options) for lake, options, _ in cases]
    error = send(replace(project, loses_power=True), SECOND, targets, code=1).nodes[
        "transform.out"
    ]["error"]
    assert error.count("The power failed") == len(cases), error
    assert len(project.run().nodes["transform.out"]["delivered"]) == len(cases)
    for lake, _, expected in cases:
        assert (lake.rows(), lake.commits()) == (expected, 2), lake
        assert last_writer(lake) == project.writer_of(lake)


def test_a_refused_batch_fails_the_node_and_changes_nothing(project):
    lakes = [Lake(project, format) for format in FORMATS]
    send(project, values("(1, 1)"), [lake.target() for lake in lakes], *ON_DUCKDB)
    targets = [lake.target(mode="upsert", unique_keys="id") for lake in lakes]
    for rows, message in [("(1, 1.5)", "INTEGER cannot hold"), ("(2, 1), (2, 2)", "repeats 1 of")]:
        run = send(project, values(rows), targets, code=1)
        assert run.nodes["transform.out"]["error"].count(message) == 2
    assert [lake.commits() for lake in lakes] == [1, 1]


def test_a_dimension_is_merged_load_after_load(project):
    lakes = [Lake(project, format) for format in FORMATS]
    steps = [{"scd": {"type": 2, "keys": ["id"], "deletes": "close"}}]
    loads = [
        "(1, 'a'), (2, 'b'), (NULL, 'n')",
        "(1, 'a'), (2, 'B'), (3, 'c')",
        "(2, 'b'), (NULL, 'n')",
    ]
    for day, rows in enumerate(loads, 1):
        targets = [lake.target() for lake in lakes]
        send(project, values(rows), targets, "--date", f"2024-01-0{day}", steps=steps)

    expected = project.rows("SELECT * FROM transform.out ORDER BY ALL")
    assert [row[:2] for row in expected] == [(1, "a"), (2, "B"), (2, "b"), (2, "b"), (3, "c"), (None, "n"), (None, "n")]  # fmt: skip
    assert next(iter(lakes[0].table().history(1)))["operation"] == "MERGE"
    for lake in lakes:
        assert (lake.commits(), last_writer(lake)) == (3, project.writer_of(lake))
        lake.source(lake.format)
        project.run("--nodes", f"source.{lake.format}", *ON_DUCKDB)
        assert project.rows(f"SELECT * FROM source.{lake.format} ORDER BY ALL") == expected


@pytest.mark.parametrize(("dialect", "half"), [("duckdb", "id // 2"), ("spark", "id DIV 2")])
def test_dml_runs_once_and_rounds_nothing(project, dialect, half):
    lake = Lake(project, "iceberg")
    rows = values("(1, 'a'), (2, 'b'), (5, 'b'), (7, 'c'), (NULL, 'c')")
    send(project, rows, [lake.target(partition_by="v")], *ON_DUCKDB)
    statements = [
        {"operation": "delete", "where": "v = 'a' -- a whole file"},
        {"operation": "delete", "where": f"{half} = 3"},
        {"operation": "update", "where": "id = 2", "set": {"ID": "id / 2", "v": "upper(v)"}},
        {"operation": "update", "where": "id = 5", "set": {"id": "id / 2"}},
    ]
    steps = [{"iceberg_dml": lake.place | statement} for statement in statements]
    error = send(project, FIRST, [], steps=steps, dialect=dialect, code=1).nodes["transform.out"][
        "error"
    ]
    assert error.count("Cannot write") == error.count("INTEGER cannot hold exactly") == 1, error
    assert lake.rows() == [(1, "B"), (5, "b"), (None, "c")]
    summaries = [snapshot.summary for snapshot in lake.table().snapshots()[1:]]
    by_spark = project.version == WITH_ICEBERG
    marks = [(bool(s["spark.app.id"]), bool(s["seeknal.delivery"])) for s in summaries]
    assert marks == [(by_spark, True)] * 3
    assert len({summary["seeknal.delivery"] for summary in summaries}) == 3


def test_an_executor_does_what_spark_cannot(project):
    wider, unsplit = Lake(project, "iceberg", "wider"), Lake(project, "iceberg", "unsplit")
    spaced, timed = Lake(project, "delta", "spaced"), Lake(project, "iceberg", "timed")
    namesake = Lake(project, "iceberg", "namesake")
    send(project, "SELECT 1 AS id", [wider.target()], *ON_DUCKDB)
    send(project, values("(1, 'a'), (2, 'b')", 'id, "v w"'), [unsplit.target()], *ON_DUCKDB)
    send(project, "SELECT 1 AS id, 'a' AS \"v w\", TIME '01:02' AS t", [timed.target()], *ON_DUCKDB)
    targets = [
        wider.target(schema_evolution=True),
        unsplit.target(mode="insert_overwrite", partition_by="id"),
        spaced.target(),
        timed.target(),
        namesake.target(catalog_uri="sqlite:///other.db"),
    ]
    send(project, values("(2, 'B')", 'id, "v w"'), targets)
    assert (wider.rows(), wider.commits()) == ([(1, None), (2, "B")], 2)
    assert (unsplit.rows(), spaced.rows()) == ([(1, "a"), (2, "B")], [(2, "B")])
    assert [row[:2] for row in timed.rows()] == [(1, "a"), (2, "B")]
    assert not namesake.catalog().table_exists("shop.namesake")

    timed.source("timed")
    namesake.source("namesake", catalog_uri="sqlite:///other.db")
    project.run()
    assert project.rows("SELECT t::VARCHAR FROM source.timed WHERE id = 1") == [("01:02:00",)]
    assert project.rows("source.namesake") == [(2, "B")]


def test_a_rest_catalog_and_object_storage(project, remote):
    delta, iceberg = lakes = [remote(format) for format in FORMATS]
    send(project, FIRST, [lake.target(partition_by="v") for lake in lakes])
    assert [last_writer(lake) for lake in lakes] == [*map(project.writer_of, lakes)]
    merges = [lake.target(mode="upsert", unique_keys="id") for lake in lakes]
    send(project, SECOND, merges, *ON_DUCKDB)
    (project.root / "seeknal/transform.out.yml").unlink()

    delta.source("delta")
    iceberg.source("iceberg", query="FROM orders SELECT * REPLACE (id // 1 AS id)")
    iceberg.source("increments", keys={"freshness": {"time_column": "id"}})
    assert project.run().err.count(IN_ONE_TASK) == (project.version != WITH_ICEBERG)
    for name in ("delta", "iceberg", "increments"):
        rows = project.rows(f"SELECT * FROM source.{name} ORDER BY id")
        assert rows == [(1, "a"), (2, "B"), (3, "c"), (None, "N")]


def test_the_libraries_honour_the_rows_that_spark_has_marked_as_deleted(project):
    delta, iceberg = lakes = [Lake(project, format) for format in FORMATS]
    on_spark = f"delta.`{project.root}/lake/orders`"
    project.spark_sql(
        f"CREATE TABLE {on_spark} USING delta TBLPROPERTIES (delta.enableDeletionVectors = true,"
        f" delta.columnMapping.mode = 'name') AS {FIRST}",
        f"DELETE FROM {on_spark} WHERE id = 1",
    )
    assert list((project.root / "lake/orders").rglob("deletion_vector*"))
    send(project, FIRST, [iceberg.target()], *ON_DUCKDB)
    iceberg.table().transaction().set_properties(
        {"write.delete.mode": "merge-on-read"}
    ).commit_transaction()
    delete = {"iceberg_dml": {**iceberg.place, "operation": "delete", "where": "id = 1"}}
    send(project, FIRST, [], steps=[delete])
    if project.version == WITH_ICEBERG:
        assert iceberg.table().current_snapshot().summary["added-position-deletes"] == "1"

    merges = [lake.target(mode="upsert", unique_keys="id") for lake in lakes]
    send(project, values("(2, 'B')"), merges, *ON_DUCKDB)
    assert project.spark_sql(f"SELECT * FROM {on_spark}") == [(2, "B"), (None, "n")]
    for lake in (delta, iceberg):
        lake.source()
        project.run("--nodes", "source.back", *ON_DUCKDB)
        assert project.rows("SELECT * FROM source.back ORDER BY id") == [(2, "B"), (None, "n")]
