import re
from pathlib import Path

import pytest

from seeknal_dagster.components.steps import reference, registry
from tests.steps.support import read_cases, run

PAGE = Path(__file__).parents[2] / "docs" / "steps.md"
# Steps that write a node's stored history need a warehouse, and have tests of their own.
NAMES = [
    name
    for group in ("Basic", "Advanced", "Utility", "Special", "Catalogue")
    for name in registry.BUILT_IN[group]
]


def test_the_page_is_current():
    assert PAGE.read_text(encoding="utf-8") == reference.render(), (
        "Write render() of seeknal_dagster.components.steps.reference to docs/steps.md."
    )


@pytest.mark.parametrize("name", NAMES)
def test_the_example_runs(duck, name):
    example = re.search(rf"### {name}\n.*?```yaml\n(.*?)```", reference.render(), re.DOTALL)[1]
    assert f"- {name}" in example
    assert duck.count(run(duck, example, "orders regions").query) > 0


@pytest.mark.parametrize("name", NAMES)
def test_the_step_has_cases(name):
    entries = [entry for case in read_cases("results_*.yml").values() for entry in case["steps"]]
    assert any(entry == name or (isinstance(entry, dict) and name in entry) for entry in entries)
