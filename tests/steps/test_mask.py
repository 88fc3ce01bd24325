"""Nothing that a node shows may hold what its mask hides."""

import traceback

import pytest

from seeknal_dagster.errors import BuildError
from tests.steps.support import run

SECRET = "example.com"
QUARANTINE = "- data_quality: {action: quarantine, rules: [range: {column: amount, min: 0}]}\n"


def test_checks_and_profiles_show_values_only_without_a_mask(duck):
    steps = "- data_quality: [unique: email]\n- profile: email\n"
    plain = run(duck, steps)
    assert SECRET in repr(plain.checks) and SECRET in repr(plain.metrics)
    masked = run(duck, steps + "- mask: email")
    assert SECRET not in repr((masked.checks, masked.metrics))
    assert masked.checks[0].failing_rows == 2


def test_steps_after_the_mask_show_masked_values(duck):
    result = run(duck, "[mask: {columns: email, method: replace}, data_quality: [unique: email]]")
    assert "****" in result.checks[0].sample.rows[0]


@pytest.mark.parametrize(
    "step",
    [
        "accumulator: {name: x, value: CAST(email AS INT)}",
        "lookup: {with: source.orders, on: email, columns: {id: other}}",
        "udf: {type: apply_in_pandas, function: 'tests.steps.functions:broken', group_by: id,"
        " columns: {a: int}}",
    ],
)
def test_an_error_before_a_mask_quotes_no_value(duck, step):
    steps = f"- filter: id = 1 OR id = 5\n- {step}\n"
    with pytest.raises(BuildError, match=SECRET):
        run(duck, steps)
    with pytest.raises(BuildError, match="step 2") as caught:
        run(duck, steps + "- mask: email")
    assert SECRET not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize("dialect", ["duckdb", "spark"])
def test_a_mistake_before_a_mask_is_still_explained(duck, dialect):
    with pytest.raises(BuildError, match="lowr"):
        run(duck, "[derive: {x: lowr(email)}, mask: email]", dialect=dialect)


@pytest.mark.spark
def test_an_error_before_a_mask_quotes_no_value_on_spark(spark):
    steps = "[accumulator: {name: x, value: CAST(email AS INT)}, mask: email]"
    with pytest.raises(BuildError, match="withheld"):
        run(spark, steps, dialect="spark")


def test_a_quarantine_is_masked_like_the_output(duck):
    result = run(duck, QUARANTINE + "- mask: {columns: email, method: truncate, length: 3}")
    rows = duck.rows(f"SELECT id, email, _reason FROM ({result.side_tables['quarantine']})")
    assert rows == [(2, "zoë", "range_amount")]
    assert result.warnings == []


@pytest.mark.parametrize(
    "later",
    [
        "- rename: {email: contact}\n- mask: contact",
        "- rename: {email: contact, status: email}\n- mask: contact",
        "- rename: {email: status, status: email}\n- mask: status",
        "- derive: {contact: lower(email)}\n- mask: contact\n- drop_columns: email",
        "- sql: SELECT status AS email, email AS status FROM {input}\n- mask: status",
        "- sql: SELECT id, email AS contact FROM {input}\n- mask: contact",
    ],
)
def test_a_quarantine_hides_what_is_masked_under_another_name(duck, later):
    result = run(duck, QUARANTINE + later)
    [row] = duck.rows(result.side_tables["quarantine"])
    assert SECRET not in repr(row)
    assert row[-1] == "range_amount"
    assert "email" in result.warnings[0]
