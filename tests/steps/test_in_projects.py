"""Steps as a user meets them: in a project, on the command line and in Dagster."""

import dagster as dg
import pytest
import yaml

from seeknal_dagster import SeeknalResource, load_seeknal_assets
from tests.dagster_runs import failures, materializations

ORDERS = "id,name,amount\n1,O'Hara,10.5\n2,a\\,-3\n3,,7\n"
CATALOGUE = """
transformations:
  - id: named
    className: com.shop.Filter
    params: {condition: "name = '{{ who }}' AND id > 0"}
"""
USES_CATALOGUE = """
from seeknal.dag.functions import use_transform
from seeknal.pipeline import transform

@transform(name="t")
def t(ctx):
    return use_transform("named", ctx.ref("source.orders"))
"""
OWN_STEP = """
from seeknal_dagster.components.steps import Expression, Step, register_step

@register_step("keep")
class Keep(Step):
    only: Expression

    def compile(self, table):
        return table.where(table.expression(self.only))
"""


@pytest.fixture
def shop(project):
    project.source("orders", ORDERS)
    return project


def with_steps(shop, steps, **keys):
    shop.node("transform.t", ["source.orders"], steps=yaml.safe_load(steps), **keys)


def assert_finds_each_name(shop):
    for who, ids in (("O'Hara", [(1,)]), ("a\\", [(2,)]), ("x' OR 1=1 OR '", []), ("{input}", [])):
        shop.run("--param", f"who={who}")
        assert shop.rows("SELECT id FROM transform.t") == ids


@pytest.mark.parametrize("dialect", ["duckdb", "spark"])
@pytest.mark.parametrize(
    "functions",
    [
        """{function: expr, expression: "{input} = '{{ who }}'"}""",
        """{function: case_when, condition: "name = '{{ who }}'", then: true, otherwise: false}""",
        """array, {function: exists, lambda: "x -> x = '{{ who }}'"}""",
    ],
)
def test_a_parameter_is_escaped_in_the_sql_of_a_function(shop, functions, dialect):
    steps = f"[sequence: {{column: name, as: hit, functions: [{functions}]}}, filter: hit]"
    with_steps(shop, steps, dialect=dialect)
    assert_finds_each_name(shop)


def test_a_parameter_is_escaped_in_the_step_that_a_class_name_picks(shop):
    shop.write("seeknal/common/transformations.yml", CATALOGUE)
    shop.write("seeknal/pipelines/t.py", USES_CATALOGUE)
    assert_finds_each_name(shop)


def test_a_parameter_is_escaped_in_a_users_own_step(shop):
    shop.write("seeknal.yml", "plugins: [shop_steps]")
    shop.write("shop_steps.py", OWN_STEP)
    with_steps(shop, """[keep: {only: "name = '{{ who }}'"}]""")
    assert_finds_each_name(shop)


def test_a_comment_in_the_sql_of_a_function_rebuilds_nothing(shop):
    with_steps(shop, "[sequence: {column: id, functions: {function: expr, expression: id+1}}]")
    shop.run()
    shop.edit("seeknal/transform.t.yml", "id+1", "id + 1 -- from 2")
    assert shop.plan() == {}
    shop.edit("seeknal/transform.t.yml", "id + 1", "id + 2")
    assert list(shop.plan()) == ["transform.t"]


@pytest.mark.parametrize(
    ("steps", "rows"),
    [
        ("[join: {with: source.orders, on: id, how: SEMI}, select: id]", [(1,), (2,), (3,)]),
        ("[drop_na: {subset: name}, select: id]", [(1,), (2,)]),
        ("[fill_na: {name: x}, filter: name = 'x', select: id]", [(3,)]),
        ("[derive: {id: {expression: id, type: string}}, select: id]", [("1",), ("2",), ("3",)]),
        (
            "[data_quality: {action: WARN_ONLY, rules: [custom: id > 9]}, select: id]",
            [(1,), (2,), (3,)],
        ),
    ],
)
def test_other_spellings_of_options(shop, steps, rows):
    with_steps(shop, steps)
    shop.run()
    assert sorted(shop.rows("transform.t")) == rows


@pytest.mark.parametrize(
    ("step", "is_stale"),
    [
        ("derive: {day: current_date}", True),
        ("sequence: {column: id, functions: {function: expr, expression: now()}}", True),
        (
            "sequence: {column: id, functions: [array, {function: transform, lambda: x -> now()}]}",
            True,
        ),
        ("derive: {current_date_seen: id}", False),
    ],
)
def test_a_step_that_reads_the_clock_is_out_of_date_on_a_later_day(shop, step, is_stale):
    with_steps(shop, f"- {step}")
    shop.run()
    assert list(shop.plan("--date", "2099-01-01")) == ["transform.t"] * is_stale


def test_the_clock_is_seen_in_the_step_that_a_class_name_picks(shop):
    shop.write(
        "seeknal/common/transformations.yml", CATALOGUE.replace("'{{ who }}'", "string(now())")
    )
    shop.write("seeknal/pipelines/t.py", USES_CATALOGUE)
    shop.run()
    assert "transform.named" in shop.plan("--date", "2099-01-01")


def test_a_faulty_item_is_the_only_fault_of_its_list(shop):
    with_steps(shop, "[sequence: {column: name, functions: [trimm]}]")
    assert "has 1 fault" in shop.run(code=2).err


@pytest.mark.parametrize("dialect", ["duckdb", "spark"])
def test_a_wrong_column_in_having_comes_with_close_matches(shop, dialect):
    with_steps(
        shop, "[aggregate: {aggregations: {total: sum(amount)}, having: totl > 1}]", dialect=dialect
    )
    error = shop.run(code=1).nodes["transform.t"]["error"]
    assert (
        error == "transform.t, step 1 (aggregate): There is no column 'totl'. Did you mean: total?"
    )


def materialize(shop):
    return dg.materialize(
        load_seeknal_assets(shop.root),
        resources={"seeknal": SeeknalResource(project_dir=str(shop.root))},
        raise_on_error=False,
    )


def verdicts(result):
    evaluations = result.get_asset_check_evaluations()
    return {each.check_name: (each.passed, each.severity.value) for each in evaluations}


def test_dagster_shows_totals_checks_and_the_quarantine(shop):
    with_steps(
        shop,
        """
        - accumulator: {name: refunds, condition: amount < 0}
        - accumulator: {name: revenue, value: amount}
        - data_quality:
            action: quarantine
            rules: [not_null: name, range: {column: amount, min: 8}, {type: unique, column: id}]
        """,
    )
    result = materialize(shop)
    assert result.success, failures(result)
    shown = materializations(result)
    assert (shown["transform.t"]["refunds"], shown["transform.t"]["revenue"]) == (1, 14.5)
    assert shown["transform.t"]["dagster/row_count"] == 1
    assert shown["transform.t"]["rows in transform.t_quarantine"] == 2
    assert {name for name, (passed, _) in verdicts(result).items() if passed} == {"unique_id"}
    assert verdicts(result)["not_null_name"] == verdicts(result)["range_amount"] == (False, "WARN")
    assert shop.rows("SELECT id, _reason FROM transform.t_quarantine") == [
        (2, "range_amount"),
        (3, "not_null_name, range_amount"),
    ]


def test_a_rule_that_fails_is_a_failed_check_and_publishes_nothing(shop):
    with_steps(shop, "[data_quality: [not_null: name]]")
    result = materialize(shop)
    assert not result.success
    assert verdicts(result) == {"not_null_name": (False, "ERROR")}
    assert list(materializations(result)) == ["source.orders"]
