"""Each step gives the same on both engines for NULL, empty, Unicode, negative, NaN and extremes."""

import pytest

from seeknal_dagster.components.steps import apply_steps, registry
from tests.dialects.compare import fetch, load
from tests.dialects.edge_rows import COLUMNS
from tests.steps.support import context_for, parse, read_cases

CASES = {name.partition(": ")[2]: steps for name, steps in read_cases("edge_rows.yml").items()}
NAMES = ["id", "s", "t", "i", "k", "l", "x", "f", "m", "b", "ts", "a", "st"]
# These work on stored rows or on an outside table, and are tested with those.
NOT_A_QUERY = {*registry.BUILT_IN["History"], "iceberg_dml"}
OVER_ALL_ROWS = ["aggregate", "pivot", "join", "union", "accumulator", "profile"]
EVERY_ROW = "SELECT * FROM awkward"
NO_ROW = f"{EVERY_ROW} WHERE false"


def outcome(session, steps, query):
    rows = list(zip(*(COLUMNS[name][1] for name in NAMES), strict=True))
    for view, suffix in (("awkward", ""), ("others", "2")):
        load(session, view, {name + suffix: COLUMNS[name][0] for name in NAMES}, rows)
    result = apply_steps(parse(steps), query, context_for(session, ["awkward", "others"], "spark"))
    ordered = isinstance(steps[0], dict) and "sort" in steps[0]
    exact = {name: value for name, value in result.metrics.items() if "distinct" not in name}
    return (
        fetch(session, result.query, ordered=ordered),
        {suffix: fetch(session, side) for suffix, side in result.side_tables.items()},
        [(check.name, check.verdict, check.failing_rows) for check in result.checks],
        {name: f"{v:.12g}" if isinstance(v, float) else v for name, v in exact.items()},
    )


def test_every_step_has_a_case_that_uses_it():
    built_in = {name for group in registry.BUILT_IN.values() for name in group}
    assert CASES.keys() == built_in - NOT_A_QUERY
    for name, steps in CASES.items():
        assert name in [step.step_name for step in parse(steps)]


@pytest.mark.spark
@pytest.mark.parametrize(
    ("name", "query"),
    [*((name, EVERY_ROW) for name in CASES), *((name, NO_ROW) for name in OVER_ALL_ROWS)],
)
def test_the_engines_agree(name, query, duck, spark):
    assert outcome(duck, CASES[name], query) == outcome(spark, CASES[name], query)


@pytest.mark.parametrize("name", sorted(CASES.keys() - OVER_ALL_ROWS))
def test_no_rows_give_no_rows_of_the_same_columns(name, duck):
    full, empty = (outcome(duck, CASES[name], query)[0] for query in (EVERY_ROW, NO_ROW))
    assert empty == full._replace(rows=[])
