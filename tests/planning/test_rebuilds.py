"""What a change rebuilds, and the reason given."""

import os
import shutil

import pytest

from tests.projects import Project

ORDERS = "id,amount,status\n1,10,paid\n2,20,paid\n3,30,open\n"
PAID = "SELECT id, amount * 2 AS amount, status FROM input_0 WHERE {{ rules.settled }}"
DOWNSTREAM = {"transform.paid", "transform.total", "transform.ids"}


@pytest.fixture
def shop(project):
    project.rules(settled="{{ rules.inner }}", inner="status = 'paid'", unused="1")
    project.source("orders", ORDERS)
    project.transform("paid", PAID, "source.orders")
    project.transform("total", "SELECT sum(amount) AS total FROM input_0", "transform.paid")
    project.transform("ids", "SELECT id FROM input_0", "transform.paid")
    project.transform("alone", "SELECT 1 AS one")
    project.run()
    return project


def test_a_second_run_builds_nothing(shop):
    assert shop.plan() == {}
    assert shop.run().with_status("unchanged") == {*DOWNSTREAM, "source.orders", "transform.alone"}


def test_a_nested_common_key(shop):
    shop.edit("seeknal/common/rules.yml", "= 'paid'", "<> 'x'")
    assert shop.plan() == {
        "transform.paid": ["rules.inner changed"],
        "transform.total": ["transform.paid changed"],
        "transform.ids": ["transform.paid changed"],
    }
    assert shop.run().built == DOWNSTREAM
    assert shop.rows("transform.total") == [(120,)]


def test_cosmetic_edits_rebuild_nothing(shop):
    sql = "-- Paid orders\r\nSELECT id,amount*2 AS amount, /* why */ status\r\nFROM input_0 WHERE {{rules.settled}};"
    (shop.root / "seeknal/transform.paid.yml").unlink()
    shop.node(
        "transform.paid",
        ["source.orders"],
        tags=["x"],
        owner="me",
        transform=sql,
        description="new",
    )
    (shop.root / "seeknal/transform.paid.yml").rename(shop.root / "seeknal/moved.yaml")
    shop.edit("seeknal/common/rules.yml", "'1'", "'2'")
    shop.write("data/orders.csv", ORDERS)
    assert (
        shop.run("--run-id", "another", "--param", "unused=1", "--date", "2001-01-01").built
        == set()
    )


def test_white_space_inside_a_literal_counts(shop):
    shop.edit("seeknal/common/rules.yml", "'paid'", "'paid '")
    assert "transform.paid" in shop.run().built


def test_a_moved_project_and_a_deleted_target_rebuild_nothing(shop, tmp_path):
    shop.cli("parse")
    shutil.rmtree(shop.root / "target")
    moved = Project(shutil.move(shop.root, tmp_path / "k=1 [it's] moved*"))
    assert moved.run().built == set()
    assert moved.records("FROM transform.total") == [{"total": 60}]


@pytest.mark.parametrize("padding", [0, 20_000], ids=["small", "large"])
def test_a_file_edit_of_the_same_size_and_time(shop, padding):
    path = shop.write("data/orders.csv", ORDERS + "9,0,open\n" * padding)
    shop.run()
    before = path.stat()
    path.write_text(path.read_text().replace("10", "11"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert shop.plan()["source.orders"] == ["data/orders.csv changed"]
    shop.run()
    assert shop.rows("transform.total") == [(62,)]


def test_a_file_joins_and_leaves_a_glob(project):
    project.write("in/a.csv", "n\n1\n")
    project.node("source.all", source="csv", table="in/*.csv")
    project.run()
    added = project.write("in/b.csv", "n\n2\n")
    assert project.plan() == {"source.all": ["in/b.csv was added"]}
    assert project.run().nodes["source.all"]["rows"] == 2
    added.unlink()
    assert project.plan() == {"source.all": ["in/b.csv was removed"]}


@pytest.mark.parametrize(
    "table",
    ["'in/a.csv'", '"in/a.csv"', "read_csv('in/*.csv')", "read_csv(['in/a.csv'], header = true)"],
)
def test_a_file_that_sql_reads_directly(project, table, tmp_path, monkeypatch):
    Project(tmp_path).write("in/a.csv", "n\n99\n")
    monkeypatch.chdir(tmp_path)
    project.write("in/a.csv", "n\n1\n")
    project.transform("t", f"SELECT n FROM {table}")
    project.run()
    assert project.plan() == {}
    project.write("in/a.csv", "n\n2\n")
    assert project.plan() == {"transform.t": ["in/a.csv changed"]}
    project.run()
    assert project.rows("transform.t") == [(2,)]


def test_a_computed_path_is_read_on_every_run(project):
    project.write("a.csv", "n\n1\n")
    project.transform("t", "FROM read_csv('a' || '.csv')")
    project.transform("child", "FROM input_0", "transform.t")
    project.run()
    assert project.run().built == {"transform.t"}


def test_the_order_of_inputs(shop):
    sql = "SELECT count(*) AS n FROM input_0"
    shop.transform("first", sql, "source.orders", "transform.paid")
    shop.run()
    shop.transform("first", sql, "transform.paid", "source.orders")
    assert shop.plan() == {"transform.first": ["its inputs changed"]}


def test_parameters_and_variables_rebuild_only_their_users(shop, monkeypatch):
    shop.transform("by_param", "SELECT {{ n }} AS n", params={"n": 1})
    shop.transform("by_variable", "SELECT '{{ env:SHOP_REGION|north }}' AS region")
    shop.run()
    assert shop.plan("--param", "n=1") == {}
    assert shop.plan("--param", "n=2") == {"transform.by_param": ["parameter n changed"]}
    monkeypatch.setenv("SHOP_REGION", "south")
    assert shop.plan() == {"transform.by_variable": ["environment variable SHOP_REGION changed"]}


def test_a_date_function_rebuilds_when_its_text_changes(project):
    project.transform("t", "SELECT '{{ month_start }}' AS d")
    project.run("--date", "2025-03-01")
    assert project.plan("--date", "2025-03-31") == {}
    assert "the date changed" in project.plan("--date", "2025-04-01")["transform.t"]


@pytest.mark.parametrize(
    "clock", ["current_date", "now()", "'{{ run_date }}'", "CURRENT_TIMESTAMP"]
)
def test_the_clock_counts_by_the_day(project, clock):
    project.transform("t", f"SELECT {clock} AS moment, '{{{{ run_id }}}}' AS run")
    project.transform("not_the_clock", "SELECT 'now()' AS now, 1 AS today")
    project.run()
    assert project.plan() == {}
    assert list(project.plan("--date", "2099-01-01")) == ["transform.t"]


def test_the_same_data_stops_the_rebuild(shop):
    shop.transform(
        "paid", PAID.replace("amount * 2", "amount + amount") + " AND id > 0", "source.orders"
    )
    assert shop.run().built == {"transform.paid"}


def test_the_same_groups_in_another_order_stop_the_rebuild(project):
    project.transform(
        "groups", "SELECT i % 50000 AS g, count(*) AS n FROM range(400000) t(i) GROUP BY g"
    )
    project.transform("child", "FROM input_0", "transform.groups")
    project.run()
    project.edit("seeknal/transform.groups.yml", "range(400000)", "range(399999, -1, -1)")
    assert project.run().built == {"transform.groups"}


def test_a_change_far_into_a_large_table_is_seen(project):
    project.transform("large", "SELECT i, i AS j FROM range(600_000) t(i)")
    for column in "ij":
        project.transform(column, f"SELECT sum({column}) FROM input_0", "transform.large")
    project.run()
    project.edit("seeknal/transform.large.yml", "i AS j", "least(i, 199_998) AS j")
    assert project.run().built == {"transform.large", "transform.j"}


@pytest.mark.parametrize("rest", ["", "GROUP BY ALL"], ids=["in order", "in any order"])
def test_a_large_table_spares_the_child_that_reads_no_changed_column(project, rest):
    def edit(last):
        columns = f"i AS id, i % 7 AS a, i % 5 AS b, (i = 600000)::INT * {last} AS c"
        project.transform("t", f"SELECT {columns} FROM range(600001) r(i) {rest}")
        return project.run().built

    project.transform("of_a", "SELECT sum(id * a) AS total FROM input_0", "transform.t")
    project.transform("of_c", "SELECT sum(c) AS total FROM input_0", "transform.t")
    edit(1)
    assert edit(2) == {"transform.t", "transform.of_c"}
    assert edit("(1 + 1)") == {"transform.t"}
    assert project.rows("transform.of_c") == [(2,)]


def test_a_new_order_by_is_a_change(shop):
    shop.transform("first", "SELECT id FROM input_0 LIMIT 1", "transform.paid")
    shop.run()
    shop.transform("paid", PAID + " ORDER BY id DESC", "source.orders")
    shop.run()
    assert shop.rows("transform.first") == [(2,)]


def test_values_that_only_compare_equal_are_a_change(project):
    project.transform("zero", "SELECT 0.0::DOUBLE AS x")
    project.transform("text", "SELECT x::VARCHAR FROM input_0", "transform.zero")
    project.run()
    project.transform("zero", "SELECT -(0.0::DOUBLE) AS x")
    project.run()
    assert project.rows("transform.text") == [("-0.0",)]


def test_a_child_that_does_not_read_the_changed_column_is_skipped(shop):
    shop.transform("paid", PAID.replace("* 2", "* 3"), "source.orders")
    assert shop.plan() == {
        "transform.paid": ["its SQL changed"],
        "transform.total": ["reads transform.paid.amount"],
    }
    result = shop.run()
    assert result.built == {"transform.paid", "transform.total"}
    assert result.nodes["transform.total"]["reasons"] == ["reads transform.paid.amount"]
    assert shop.plan() == {}


@pytest.mark.parametrize(
    ("sql", "is_rebuilt"),
    [
        ("SELECT count(*), max(id * 2) FROM input_0", False),
        ("WITH x AS (SELECT id FROM ref('transform.paid') p) SELECT x.id FROM x", False),
        ("SELECT * FROM input_0", True),
        ("FROM input_0", True),
        ("SELECT COLUMNS('.*') FROM input_0", True),
        ("SELECT p FROM input_0 p", True),
        ("SELECT to_json(paid) FROM transform.paid", True),
        ("SELECT #2 FROM input_0", True),
        ("SELECT b FROM input_0 t(a, b)", True),
        ("SELECT id FROM input_0 NATURAL JOIN (SELECT 20 AS amount)", True),
        ("SELECT id FROM input_0 JOIN (VALUES (20)) v(amount) USING (amount)", True),
        ("SELECT id FROM input_0 ORDER BY AMOUNT DESC", True),
        ("SELECT amount.abs() FROM input_0", True),
        ("SELECT list_transform([1], lambda x: x + amount) FROM input_0", True),
        ("SELECT max FROM (SUMMARIZE input_0)", True),
        ("SELECT id FROM input_0 WHERE id IN (SELECT 1 FROM input_0 WHERE amount = 20)", True),
        ("CREATE TABLE x AS FROM input_0; SELECT count(*) FROM x", True),
    ],
)
def test_what_counts_as_reading_a_column(shop, sql, is_rebuilt):
    shop.transform("child", sql, "transform.paid")
    shop.run()
    shop.transform("paid", PAID.replace("* 2", "* 3"), "source.orders")
    assert ("transform.child" in shop.plan()) == is_rebuilt
    assert ("transform.child" in shop.run().built) == is_rebuilt


def test_an_added_column_rebuilds_only_those_who_could_see_it(shop):
    shop.transform(
        "shadowed", "SELECT 1 AS extra, extra + 1 AS next FROM input_0", "transform.paid"
    )
    shop.run()
    shop.transform("paid", PAID.replace("SELECT id,", "SELECT id, 5 AS extra,"), "source.orders")
    assert shop.run().built == {"transform.paid", "transform.shadowed"}
    assert shop.rows("SELECT DISTINCT next FROM transform.shadowed") == [(6,)]


def test_a_failure_blocks_children_and_stays_out_of_date(shop):
    shop.transform("paid", "SELECT nope FROM input_0", "source.orders")
    shop.transform("alone", "SELECT 2 AS one")
    for _ in range(2):
        result = shop.run(code=1)
        assert result.with_status("failed") == {"transform.paid"}
        assert result.with_status("blocked") == {"transform.total", "transform.ids"}
    assert shop.rows("transform.alone") == [(2,)]
    assert len(shop.rows("transform.paid")) == 2

    shop.transform("paid", PAID, "source.orders")
    assert shop.plan()["transform.paid"] == ["its last build failed"]
    assert shop.run().built == {"transform.paid"}


def test_missing_files_are_built_again(shop):
    [file] = [path for path in shop.data_files() if path.name.startswith("transform_paid")]
    file.unlink()
    assert shop.plan()["transform.paid"] == ["its data files are gone"]
    assert shop.run().built == {"transform.paid"}


def test_a_forced_parquet_source_keeps_its_copy_unless_that_is_damaged(project, duck):
    duck.execute(f"COPY (SELECT 7 AS n) TO '{project.write('s.parquet', b'')}'")
    project.node("source.s", source="parquet", table="s.parquet")
    project.run()
    [copy] = project.data_files()
    assert project.run("--full").built == {"source.s"} and project.data_files() == [copy]
    copy.write_bytes(bytes(copy.stat().st_size))
    project.run("--full")
    assert project.rows("source.s") == [(7,)]


def test_edits_back_and_forth_each_build(shop):
    for factor in (3, 2, 3, 2):
        shop.transform("paid", PAID.replace("* 2", f"* {factor}"), "source.orders")
        assert "transform.total" in shop.run().built
        assert shop.rows("transform.total") == [(30 * factor,)]


def test_an_edit_during_a_run_is_still_pending(shop):
    edited = "kind: transform\nname: late\ninputs: [transform.editor]\ntransform: SELECT 2 AS n"
    path = shop.transform("late", "SELECT 1 AS n", "transform.editor")
    options = "FORMAT csv, HEADER false, QUOTE '', DELIMITER '|'"
    shop.transform("editor", f"COPY (SELECT $${edited}$$) TO '{path}' ({options}); SELECT 1")
    shop.run()
    assert shop.rows("transform.late") == [(1,)]
    assert shop.plan() == {"transform.late": ["its SQL changed"]}


def test_a_removed_node_leaves_the_graph(shop):
    (shop.root / "seeknal/transform.ids.yml").unlink()
    assert "transform.ids" not in shop.run().nodes
    shop.cli("gc", "--drop", "transform.ids")
    assert not [path for path in shop.data_files() if path.name.startswith("transform_ids")]


@pytest.mark.parametrize(
    ("arguments", "built"),
    [
        (["--full"], {*DOWNSTREAM, "source.orders", "transform.alone"}),
        (["--nodes", "paid"], DOWNSTREAM),
        (["-n", "transform.ids,alone"], {"transform.ids", "transform.alone"}),
        (["--full", "--types", "source"], {"source.orders"}),
    ],
)
def test_forcing(shop, arguments, built):
    assert shop.plan(*arguments).keys() == built
    assert shop.run(*arguments).built == built


def test_a_selection_builds_out_of_date_ancestors_first(shop):
    shop.transform("total", "SELECT sum(amount) FROM input_0", "transform.paid", tags=["kpi"])
    shop.transform("ids", "SELECT id FROM input_0", "transform.paid", tags=["slow"])
    shop.write("data/orders.csv", ORDERS + "4,40,paid\n")
    assert shop.run("--tags", "kpi").built == {"source.orders", "transform.paid", "transform.total"}
    assert shop.run("--exclude-tags", "slow").built == set()
    assert shop.run().built == {"transform.ids"}
