"""Run steps, written as YAML, over the tables of `cases/tables.yml`."""

import datetime
from pathlib import Path

import yaml
from pydantic import TypeAdapter

from seeknal_dagster.components.steps import StepContext, StepList, apply_steps
from tests.dialects.compare import load

CASES = Path(__file__).with_name("cases")
TABLES = yaml.safe_load((CASES / "tables.yml").read_text(encoding="utf-8"))
NOW = datetime.datetime(2024, 5, 6, 7, 8, 9, tzinfo=datetime.UTC)


def read_cases(pattern):
    return {
        f"{path.stem}: {name}": case
        for path in sorted(CASES.glob(pattern))
        for name, case in yaml.safe_load(path.read_text(encoding="utf-8")).items()
    }


def parse(steps):
    return TypeAdapter(StepList).validate_python(
        yaml.safe_load(steps) if isinstance(steps, str) else steps
    )


def _view(session, name):
    load(session, name, TABLES[name]["columns"], TABLES[name]["rows"])
    return name


def context_for(session, views, dialect="duckdb"):
    inputs = {f"source.{view}": view for view in views}
    return StepContext(session, dialect, inputs, "transform.result", "run-1", NOW, "O'Hara")


def run(session, steps, inputs="orders", *, dialect="duckdb"):
    views = [_view(session, name) for name in inputs.split()]
    context = context_for(session, views, dialect)
    return apply_steps(parse(steps), f"SELECT * FROM {views[0]}", context)


def run_on(session, steps, query):
    return apply_steps(parse(steps), query, context_for(session, []))
