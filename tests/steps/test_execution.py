"""What a few rows of data cannot show: parallel batches, chance, plans and workers."""

import subprocess
import zipfile
from pathlib import Path

import pytest

from seeknal_dagster.components.steps import apply_steps
from tests.steps.support import context_for, parse, run

ROWS = 300_000


def on_range(session, steps, rows=ROWS):
    session.execute(
        "CREATE OR REPLACE TEMPORARY VIEW numbers AS "
        f"SELECT id, id * 7919 % {rows} AS shuffled, id % 10 AS digit FROM range({rows}) AS t(id)"
    )
    session.execute(
        "CREATE OR REPLACE TEMPORARY VIEW digits AS "
        "SELECT id AS digit, -id AS negative FROM range(5) AS t(id)"
    )
    context = context_for(session, ["numbers", "digits"], session.dialect)
    return apply_steps(parse(steps), "SELECT * FROM numbers", context)


@pytest.mark.parametrize(
    "step",
    [
        "derive: {small: 'digit IN (1, 2, 3, 4, 5, 6, 7, 11, 12)'}",
        "derive: {whole: 'hash(*COLUMNS(*))'}",
        "filter: digit IN (SELECT digit FROM digits)",
        "filter: regexp_matches(id::TEXT, '.*')\n- lookup: {with: source.digits, on: digit}",
        "lookup: {with: source.digits, on: digit}",
        "join: {with: source.digits, how: left, on: digit}",
        "window: {partition_by: digit, order_by: id, functions: {n: rank}}",
        "deduplicate: id",
        "data_quality: {action: drop, rules: [unique: id, custom: digit > 0]}",
        "sample: {fraction: 0.5, with_replacement: true}",
        "sql: SELECT * FROM {input}",
        "udf: {type: iterator_series, function: 'tests.steps.functions:add_batches',"
        " inputs: [id, digit], as: sum, returns: bigint}",
    ],
)
def test_a_sort_survives(duck, step):
    query = on_range(duck, f"- sort: shuffled\n- {step}\n- select: shuffled").query
    values = duck.connection.sql(query).to_arrow_table()["shuffled"].to_pylist()
    assert len(values) > ROWS / 3
    assert values == sorted(values)


def test_an_expression_sees_the_order_and_not_its_keys(duck):
    steps = "[sort: shuffled, derive: {n: row_number() OVER (), all: 'row(*COLUMNS(*))'}, limit: 1]"
    assert duck.rows(on_range(duck, steps).query) == [(0, 0, 0, 1, (0, 0, 0, 1))]


def test_streamed_functions_keep_rows_and_groups_whole(duck):
    functions = "tests.steps.functions"
    steps = f"""
    - udf: {{type: iterator_series, function: {functions}.add_batches, inputs: [id, digit],
             as: sum, returns: bigint}}
    - filter: sum = id + digit
    - udf: {{type: series_to_scalar, function: builtins.len, inputs: id, group_by: digit,
             as: n, returns: int}}
    """
    assert sorted(duck.rows(on_range(duck, steps).query)) == [(d, ROWS / 10) for d in range(10)]


@pytest.fixture(params=["duck", pytest.param("spark", marks=pytest.mark.spark)])
def session(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize(
    ("before", "condition"),
    [("derive: {coin: random()}", "coin < 0.5"), ("select: id", "random() < 0.5")],
)
def test_chance_puts_each_row_in_exactly_one_place(session, before, condition):
    steps = f"- {before}\n- data_quality: {{action: quarantine, rules: [custom: {condition}]}}"
    result = on_range(session, steps, 2000)
    kept, moved = (
        [row[0] for row in session.rows(query)]
        for query in (result.query, result.side_tables["quarantine"])
    )
    assert sorted(kept + moved) == list(range(2000))
    assert 0 < len(moved) == result.checks[0].failing_rows < 2000


@pytest.mark.parametrize(("fraction", "replace"), [(0.2, False), (0.2, True), (2.5, True)])
def test_a_seeded_sample_has_its_size_and_repeats(session, fraction, replace):
    def draw(seed):
        steps = f"- sample: {{fraction: {fraction}, seed: {seed}, with_replacement: {replace}}}"
        return sorted(session.rows(on_range(session, steps, 10_000).query))

    rows = draw(1)
    assert len(rows) == pytest.approx(10_000 * fraction, rel=0.1)
    assert (len(set(rows)) < len(rows)) == replace
    assert rows == draw(1) != draw(2)


@pytest.mark.spark
@pytest.mark.parametrize(
    ("step", "shown"),
    [
        ("repartition: {partitions: 3, columns: digit}", "hashpartitioning(digit"),
        ("repartition: {strategy: range, partitions: 3, columns: id}", "rangepartitioning(id"),
        ("cache: DISK_ONLY", "StorageLevel(disk, 1 replicas)"),
        ("join: {with: source.digits, on: digit, hint: shuffle_hash}", "ShuffledHashJoin"),
        ("join: {with: source.digits, on: digit, hint: shuffle_merge}", "SortMergeJoin"),
    ],
)
def test_a_hint_reaches_sparks_plan(spark, step, shown):
    [(plan,)] = spark.rows(f"EXPLAIN {on_range(spark, f'- {step}', 20).query}")
    assert shown in plan


@pytest.mark.spark
def test_a_jvm_class_runs_on_spark(spark, tmp_path):
    import pyspark

    (tmp_path / "Twice.java").write_text(
        "package shop; public class Twice implements"
        " org.apache.spark.sql.api.java.UDF1<Integer, Integer> {"
        " public Integer call(Integer n) { return n == null ? null : 2 * n; } }"
    )
    jars = Path(pyspark.__file__).with_name("jars") / "*"
    subprocess.run(
        ["javac", "-proc:none", "-cp", jars, "-d", ".", "Twice.java"], cwd=tmp_path, check=True
    )
    with zipfile.ZipFile(tmp_path / "shop.jar", "w") as jar:
        jar.write(tmp_path / "shop" / "Twice.class", "shop/Twice.class")
    spark.execute(f"ADD JAR '{tmp_path / 'shop.jar'}'")
    steps = "- udf: {type: jvm, function: shop.Twice, inputs: k, as: k, returns: int}"
    query = run(spark, f"{steps}\n- select: k", "xs", dialect="spark").query
    assert spark.rows(query) == [(2,), (2,), (2,), (4,), (None,)]


def test_a_function_brings_the_projects_other_modules(session, tmp_path, monkeypatch):
    name = f"shop_{session.dialect}"
    (tmp_path / f"{name}_rates.py").write_text("def rate():\n    return 3\n")
    (tmp_path / f"{name}.py").write_text(
        f"import {name}_rates as rates\n\ndef price(n):\n    return n * rates.rate()\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    steps = f"[udf: {{function: '{name}:price', inputs: id, as: id, returns: int}}, select: id]"
    assert sorted(session.rows(on_range(session, steps, 3).query)) == [(0,), (3,), (6,)]
