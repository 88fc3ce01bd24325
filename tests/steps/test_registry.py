import sys

import pytest
from pydantic import TypeAdapter, ValidationError

from seeknal_dagster.components.steps import (
    Step,
    StepList,
    reference,
    register_step,
    registry,
    step_class_named,
)
from tests.steps.support import parse, run, run_on


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    """The reference page's own step, imported from a project."""
    (tmp_path / "shop_steps.py").write_text(reference.OWN_STEP)
    monkeypatch.syspath_prepend(tmp_path)
    __import__("shop_steps")
    yield
    del sys.modules["shop_steps"], registry._registered["trim_text"]


def test_a_users_step_runs_and_keeps_the_order(duck, plugin):
    steps = "[sort: s desc, trim_text: {columns: [S]}]"
    result = run_on(duck, steps, "SELECT unnest([' b ', 'a ']) AS s")
    assert duck.rows(result.query) == [("a",), ("b",)]


def test_a_users_step_is_known_everywhere(plugin):
    step = step_class_named("org.shop.TrimText").model_validate({"columns": ["a"]})
    assert step.python_modules() == ("shop_steps",)
    assert "TrimText" in TypeAdapter(StepList).json_schema()["$defs"]
    with pytest.raises(ValidationError, match="Did you mean: trim_text"):
        parse("[trim_txt: {}]")


def test_a_built_in_name_cannot_be_taken():
    with pytest.raises(ValueError, match="built-in"):
        register_step("filter")(type("Mine", (Step,), {"__module__": "shop_steps"}))


@pytest.mark.parametrize(
    ("class_name", "params", "name"),
    [
        ("com.x.DropColumns", {"columns": ["id"]}, "drop_columns"),
        ("FillNA", {"value": 0}, "fill_na"),
        ("com.x.SQL", {"query": "SELECT * FROM {input}"}, "sql"),
        ("com.seeknal.transforms.CleanNulls", {"strategy": "default"}, "clean_nulls"),
        ("a.NormalizeTimestamps", {"target_timezone": "UTC"}, "normalize_timestamps"),
    ],
)
def test_a_class_name_picks_a_step(duck, class_name, params, name):
    step = step_class_named(class_name).model_validate(params)
    assert step.step_name == name
    assert duck.count(run(duck, [step]).query) == 5


def test_an_unknown_class_name_lists_the_known_ones():
    with pytest.raises(ValueError, match=r"'com\.x\.Magic' names no step.*CleanNulls.*DropColumns"):
        step_class_named("com.x.Magic")
