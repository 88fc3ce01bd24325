import shutil

import pyarrow as pa
import pytest
from deltalake import DeltaTable, Field, Schema, write_deltalake

from seeknal_dagster.connectors.lakehouse.connectors import LakehouseTarget
from seeknal_dagster.errors import BuildError
from seeknal_dagster.warehouse.state import State
from tests.lakehouse.lakes import Lake, values

FIRST = values("(1, 'a'), (2, 'b'), (NULL, 'n')")
SECOND = values("('B', 2), ('c', 3), ('N', NULL)", "V, id")
KEYED = {"unique_keys": ["id"]}


@pytest.fixture(params=["delta", "iceberg"])
def lake(request, project):
    return Lake(project, request.param)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [(1, "a"), (2, "B"), (2, "b"), (3, "c"), (None, "N"), (None, "n")]),
        ({"mode": "overwrite"}, [(2, "B"), (3, "c"), (None, "N")]),
        ({"mode": "upsert", **KEYED}, [(1, "a"), (2, "B"), (3, "c"), (None, "N")]),
        ({"mode": "upsert", "when_not_matched": "skip", "when_matched_update_if": "target.v = 'b'", **KEYED}, [(1, "a"), (2, "B"), (None, "n")]),
        ({"mode": "merge", "when_not_matched_by_source": "delete", **KEYED}, [(2, "B"), (3, "c"), (None, "N")]),
        ({"mode": "insert_overwrite", "partition_by": "id"}, [(1, "a"), (2, "B"), (3, "c"), (None, "N")]),
    ],
)  # fmt: skip
def test_each_mode_is_one_commit_by_column_name(lake, options, expected):
    lake.send(FIRST, partition_by=options.get("partition_by"))
    lake.send(SECOND, **options)
    assert (lake.rows(), lake.commits()) == (expected, 2)


def test_values_come_back_exactly(lake):
    sql = """SELECT 1::TINYINT AS tiny, 9223372036854775807 AS big, 18446744073709551615::UBIGINT AS unsigned,
        12345678901234567890123456.123456789012::DECIMAL(38,12) AS amount, 0.1::DOUBLE AS ratio, '00123' AS "Post code",
        DATE '0001-01-01' AS day, TIMESTAMP '2024-03-31 02:30:00.123456' AS seen, TIMESTAMPTZ '2024-01-01 00:00:00+07' AS paid,
        [1, NULL] AS list, {'a': 1, 'b': ['x']} AS record, MAP {'k': 2} AS pairs, '\\x00\\xFF'::BLOB AS bytes"""
    lake.send(sql)
    lake.send(sql.replace("0.1::", "0.3::"), mode="upsert", unique_keys="Post code")
    lake.source()
    lake.project.run()
    as_text = "SELECT CAST(COLUMNS(*) AS VARCHAR) FROM "
    assert lake.project.rows(as_text + "source.back") == lake.project.rows(
        as_text + "transform.out"
    )


@pytest.mark.parametrize(
    ("sql", "options", "message"),
    [
        (values("(1.5, 'a')"), {}, "'id' is DECIMAL(2,1), and has a value that INTEGER cannot hold"),
        (values("('007', 'a')"), {}, "'id' is VARCHAR"),
        (values("(1, 'a', 2)", "id, v, w"), {}, "no column 'w'"),
        (values("(NULL, 'a'), (NULL, 'b')"), {"mode": "upsert", **KEYED}, "repeats 1 of its keys (id)"),
        ("SELECT 1 AS id, {'a': [MAP {'k': DATE 'infinity'}]} AS w", {"schema_evolution": True}, "'w' holds infinity"),
        ("SELECT 1 AS id, INTERVAL 1 DAY AS w", {"schema_evolution": True}, "no type for 'w'"),
        ("SELECT 1 AS id, '2024-01-01 00:00:00.000000001'::TIMESTAMP_NS AS w", {"schema_evolution": True}, "'w' is TIMESTAMP_NS"),
    ],
)  # fmt: skip
def test_a_refused_batch_changes_nothing(lake, sql, options, message):
    lake.send(FIRST)
    assert message in lake.send(sql, code=1, **options)["error"]
    assert lake.commits() == 1


def test_a_merge_adds_a_column_and_keeps_one_that_the_batch_lacks(lake):
    lake.send(values("(1, 'a'), (2, 'b')"))
    lake.send(values("(2, 7), (3, 8)", "id, w"), mode="upsert", schema_evolution=True, **KEYED)
    assert lake.rows() == [(1, "a", None), (2, "b", 7), (3, None, 8)]


@pytest.mark.parametrize(
    ("dialect", "condition"),
    [("duckdb", "source.id / 4 > 0.3"), ("spark", 'target.v <=> "b"')],
)
def test_a_merges_condition_is_in_the_nodes_dialect(lake, dialect, condition):
    lake.send(values("(1, 'a'), (2, 'b')"))
    target = lake.target(
        mode="merge", when_matched_update_if=condition, schema_evolution=True, **KEYED
    )
    rows = values("(1, 'A', 7), (2, 'B', 8), (3, 'c', 9)", "id, v, w")
    lake.project.transform("out", rows, dialect=dialect, materializations=[target])
    lake.project.run()
    assert lake.rows() == [(1, "a", None), (2, "B", 8), (3, "c", 9)]


def test_a_merge_compares_only_the_columns_that_it_is_told_to(lake):
    lake.send(values("(1, 'a', MAP {1: 1}), (2, 'b', MAP {1: 1})", "id, v, m"))
    changed = values("(1, 'A', MAP {1: 1}), (2, 'B', MAP {1: 2})", "id, v, m")
    lake.send(changed, mode="merge", compare_columns="m", **KEYED)
    assert lake.rows() == [(1, "a", [(1, 1)]), (2, "B", [(1, 2)])]


def test_a_merge_with_nothing_to_set_or_insert_commits_nothing(lake):
    lake.send(FIRST)
    lake.send("SELECT 9 AS id", mode="merge", when_not_matched="skip", **KEYED)
    assert lake.commits() == 1


@pytest.mark.parametrize(
    ("options", "code", "expected"),
    [
        ({}, 0, [(1, "A"), (1, "a"), (9, "ours"), (9, "theirs")]),
        ({"mode": "upsert", **KEYED}, 1, [(1, "a"), (9, "theirs")]),
        ({"mode": "overwrite"}, 1, [(1, "a"), (9, "theirs")]),
    ],
)
def test_only_an_append_goes_on_after_another_writers_commit(
    lake, monkeypatch, options, code, expected
):
    lake.send(values("(1, 'a')"))
    change = LakehouseTarget.change

    def after_another_writer(*arguments):
        theirs = pa.table({"id": pa.array([9], pa.int32()), "v": ["theirs"]})
        if lake.format == "delta":
            write_deltalake(lake.table(), theirs, mode="append")
        else:
            lake.table().append(theirs)
        return change(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(LakehouseTarget, "change", after_another_writer)
        lake.send(values("(1, 'A'), (9, 'ours')"), code=code, **options)
    assert lake.rows() == expected
    lake.project.run()
    assert lake.rows() == ([(1, "A"), (9, "ours")] if code else expected)


def test_an_empty_batch_replaces_no_partition_and_empties_an_overwritten_table(lake):
    lake.send(FIRST, partition_by="v")
    lake.send(f"{FIRST} WHERE false", mode="insert_overwrite", partition_by="v")
    assert len(lake.rows()) == 3
    lake.send(f"{FIRST} WHERE false", mode="overwrite")
    assert lake.rows() == []


def test_partitions_of_every_kind_are_replaced_in_any_time_zone(lake):
    lake.project.write("seeknal.yml", "timezone: Asia/Jakarta")
    keys = ["Sales area", "day", "seen", "paid", "price", "flag"]
    sql = """SELECT {} AS n, 'it''s a/b%' AS "Sales area", DATE '2024-01-01' + {} AS day, TIMESTAMP '2024-01-01 01:02:03.5' AS seen,
        TIMESTAMPTZ '2024-01-01 01:00:00' AS paid, 1.50 AS price, true AS flag"""
    options = {"mode": "insert_overwrite", "partition_by": keys}
    lake.send(f"{sql.format(1, 0)} UNION ALL {sql.format(2, 1)}", **options)
    lake.send(sql.format(3, 1), **options)
    lake.source()
    lake.project.run()
    as_text = "SELECT CAST(COLUMNS(*) AS VARCHAR) FROM ({}) ORDER BY ALL"
    expected = as_text.format(f"{sql.format(1, 0)} UNION ALL {sql.format(3, 1)}")
    assert lake.project.rows(as_text.format("FROM source.back")) == lake.project.rows(expected)


def test_a_merge_sees_a_change_inside_a_list_or_a_struct(lake):
    rows = "(1, [1, NULL], {'a': 1}), (2, [1], {'a': NULL}), (3, [1], {'a': 1})"
    lake.send(values(rows, "id, l, s"))
    changed = "(1, [1, 2], {'a': 1}), (2, [1], NULL), (3, NULL, {'a': 1})"
    lake.send(values(changed, "id, l, s"), mode="merge", **KEYED)
    assert lake.rows() == [(1, [1, 2], {"a": 1}), (2, [1], None), (3, None, {"a": 1})]


def test_a_retry_after_the_commit_appends_nothing(lake, monkeypatch):
    record = State.record_delivery

    def crash(self, node_id, target, content):
        if content and not target.endswith("attempt"):
            raise BuildError("The power failed.")
        record(self, node_id, target, content)

    with monkeypatch.context() as patch:
        patch.setattr(State, "record_delivery", crash)
        lake.send(FIRST, code=1)
    assert lake.commits() == 1
    assert lake.send(FIRST)["delivered"]
    assert (len(lake.rows()), lake.commits()) == (3, 1)


def test_a_source_follows_commits_and_travels_in_time(lake):
    project = lake.project
    lake.send(values("(1, 'a')"))
    is_delta = lake.format == "delta"
    lake.source()
    lake.source(
        "old",
        **{"version": 0}
        if is_delta
        else {"snapshot_id": lake.table().current_snapshot().snapshot_id},
    )
    assert project.run().built == {"source.back", "source.old"}
    assert project.run().built == set()
    lake.send(values("(2, 'b')"), "--nodes", "transform.out", mode="overwrite")
    assert project.run().built == {"source.back"}
    assert (project.rows("source.back"), project.rows("source.old")) == ([(2, "b")], [(1, "a")])
    lake.source("old", timestamp="2001-01-01 00:00:00")
    assert "2001-01-01" in project.run(code=1).nodes["source.old"]["error"]


@pytest.mark.parametrize("type", [1, 2, 3, 4])
def test_a_dimension_is_merged_and_equals_the_nodes_table(lake, type):
    steps = [{"scd": {"type": type, "keys": ["id"], "deletes": "close"}}]
    lake.send(
        values("(1, 'a'), (2, 'b'), (3, 'c')"),
        "--date",
        "2024-01-01",
        steps=steps,
        partition_by="id",
    )
    before = lake.files()
    lake.send(
        values("(1, 'a'), (2, 'B'), (4, 'd')"),
        "--date",
        "2024-01-02",
        steps=steps,
        partition_by="id",
    )
    assert ["id=1" in file for file in before & lake.files()] == [True]
    lake.source()
    lake.project.run("--nodes", "source.back")
    ordered = "SELECT * FROM {} ORDER BY ALL"
    assert lake.project.rows(ordered.format("source.back")) == lake.project.rows(
        ordered.format("transform.out")
    )


def test_another_environment_has_its_own_table(lake):
    lake.send(FIRST)
    lake.send(SECOND, "--env", "dev", mode="overwrite")
    assert lake.commits() == 1
    if lake.format == "delta":
        assert len(Lake(lake.project, "delta", "dev_orders").rows()) == 3
    else:
        assert lake.catalog().list_tables("dev_shop") == [("dev_shop", "orders")]


def test_a_removed_delta_table_is_delivered_again(project):
    lake = Lake(project, "delta")
    lake.send(FIRST)
    shutil.rmtree(project.root / "lake")
    project.run()
    assert len(lake.rows()) == 3


def test_delta_computes_a_generated_column(project):
    lake = Lake(project, "delta")
    twice = Field("twice", "integer", metadata={"delta.generationExpression": "v * 2"})
    schema = Schema([Field("id", "integer"), twice, Field("v", "integer")])
    DeltaTable.create(project.root / "lake/orders", schema)
    lake.send(values("(1, 1), (2, 2)"))
    lake.send(values("(2, 20), (3, 30)"), mode="upsert", **KEYED)
    assert lake.rows() == [(1, 2, 1), (2, 40, 20), (3, 60, 30)]


def test_delta_refuses_an_empty_partition_value(project):
    node = Lake(project, "delta").send(values("(1, '')"), code=1, partition_by="v")
    assert "'v' holds an empty text" in node["error"]
