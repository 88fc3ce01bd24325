"""Reading steps from YAML, and what can be known of them without data."""

import json
import subprocess
import sys

import pytest
from pydantic import TypeAdapter, ValidationError

from seeknal_dagster.components.steps import StepList, registry
from seeknal_dagster.models import Substituted
from tests.steps.support import parse, read_cases, run

STEPS = TypeAdapter(StepList)
CASES = read_cases("results_*.yml")


def fingerprint(text):
    return json.dumps(STEPS.dump_python(parse(text), mode="json"), sort_keys=True)


@pytest.mark.parametrize(
    ("text", "place", "message"),
    [
        ("[filtr: x]", "0.filtr", "Unknown step 'filtr'. Did you mean: filter?"),
        ("[{filter: x, limit: 1}]", "0", "one key"),
        ("[limit: 1, filter: {conditon: x}]", "1.filter.conditon", "Did you mean: condition?"),
        ("[filter: {mode: exclude}]", "0.filter", "Give a `condition`"),
        ("[filter: ' ']", "0.filter.condition", "empty"),
        ("[derive: {colums: {a: b}}]", "0.derive.colums", "Did you mean: columns?"),
        ("[derive: {columns: {a: {expression: b, typ: c}}}]", "0.derive.columns.a.typ", "type?"),
        ("[derive: {columns: [a: b, a: c]}]", "0.derive.columns", "twice"),
        ("[cast: {columns: {a: integr}}]", "0.cast.columns.a.type", "Did you mean: integer"),
        ("[limit: -1]", "0.limit.count", "greater than or equal to 0"),
        ("[limit: many]", "0.limit.count", "integer"),
        ("[sort: []]", "0.sort.by", "at least 1"),
        ("[sort: [{column: a, nulls: top}]]", "0.sort.by.0.nulls", "'first' or 'last'"),
        ("[join: {with: a.b}]", "0.join", "Give the keys"),
        ("[join: {with: a.b, on: k, how: sideways}]", "0.join.how", "left_anti"),
        ("[join: {with: a.b, on: k, how: cross}]", "0.join", "no keys"),
        ("[aggregate: {aggregations: {a: {function: sum}}}]", "0.aggregate.aggregations.a", "sum"),
        ("[aggregate: {mode: cube, aggregations: {a: count}}]", "0.aggregate", "group_by"),
        ("[window: {functions: {a: ntile}}]", "0.window.functions.a", "buckets"),
        ("[window: {functions: {a: rank}, frame: {rows: [1, 0]}}]", "0.window.frame", "ends"),
        ("[sample: 10]", "0.sample", "at most 1"),
        ("[fill_na: {columns: a}]", "0.fill_na", "Give a `value`"),
        ("[lookup: {with: a.b, on: k, duplicates: first}]", "0.lookup", "order_by"),
        ("[udf: {function: 'a:b', inputs: a, as: b}]", "0.udf", "needs `returns`"),
        ("[mask: {columns: a, length: 2}]", "0.mask", "truncate"),
        ("[mask: {columns: a, replacement: x}]", "0.mask", "replace"),
        ("[data_quality: [range: a]]", "0.data_quality.rules.0", "`min` or `max`"),
        ("[data_quality: [unique: a], data_quality: [unique: a]]", "1.data_quality", "unique_a"),
        ("[repartition: {strategy: range, partitions: 2}]", "0.repartition", "columns"),
        ("[normalize_timestamps: Asia/Jakrta]", "0.normalize_timestamps.target_timezone", "arta"),
    ],
)
def test_a_fault_is_located_and_explained(text, place, message):
    with pytest.raises(ValidationError) as caught:
        parse(text)
    faults = {".".join(map(str, f["loc"])): f["msg"] for f in caught.value.errors()}
    assert message in faults[place]


@pytest.mark.parametrize("name", CASES)
def test_a_dump_keeps_every_option(name):
    steps = parse(CASES[name]["steps"])
    assert parse(STEPS.dump_python(steps)) == steps


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("[derive: {a: '1', b: '2'}]", "[derive: {b: '2', a: '1'}]"),
        ("[fill_na: 1]", "[fill_na: '1']"),
        ("[fill_na: .inf]", "[fill_na: .nan]"),
        ("[select: a]", "[drop_columns: a]"),
        ("[broadcast_variable: {values: {1: a}}]", "[broadcast_variable: {values: {'1': a}}]"),
    ],
)
def test_steps_that_differ_dump_differently(one, other):
    assert fingerprint(one) != fingerprint(other)


def test_a_short_form_dumps_as_its_long_form():
    long = "[join: {with: a.b, how: left_semi, 'on': {k: k}}, limit: {count: 3}]"
    assert fingerprint("[join: {how: SEMI, on: k, with: a.b}, limit: '3']") == fingerprint(long)


class Parameter(Substituted):
    def as_sql(self, dialect=None):
        return self.replace("O'Hara", "O''Hara")


def test_a_parameter_is_escaped_in_sql_and_not_in_data(duck):
    steps = [
        {"filter": Parameter("id = 3 AND status <> 'O'Hara'")},
        {"sort": Parameter("concat(status, 'O'Hara') desc")},
        {"fill_na": Parameter("O'Hara")},
        {"select": ["email", Parameter("'O'Hara' AS name")]},
    ]
    assert duck.rows(run(duck, steps).query) == [("O'Hara", "O'Hara")]


@pytest.mark.parametrize(
    ("text", "fact", "value"),
    [
        ("union: [a.b, a.c]", "other_inputs", ("a.b", "a.c")),
        ("lookup: {with: a.b, on: k}", "other_inputs", ("a.b",)),
        ("data_quality: [not_null: a]", "side_tables", ()),
        (
            "data_quality: {action: quarantine, rules: [not_null: a]}",
            "side_tables",
            ("quarantine",),
        ),
        ("udf: {function: 'a.b:c', inputs: a, as: b, returns: int}", "python_modules", ("a.b",)),
        ("limit: 1", "python_modules", ()),
        ("audit_columns", "reads_clock", True),
        ("audit_columns: {load_ts: null}", "reads_clock", False),
        ("sequence: {column: a, functions: [current_date]}", "reads_clock", True),
        ("sequence: {column: a, functions: [trim]}", "reads_clock", False),
        ("mask: a", "hides_input", True),
    ],
)
def test_static_facts(text, fact, value):
    found = getattr(parse(f"- {text}")[0], fact)
    assert (found() if callable(found) else found) == value


def test_check_names_suit_dagster_and_stay_apart():
    [step] = parse("[data_quality: [not_null: größe, not_null: grüße, custom: a<b, custom: a>b]]")
    names = step.check_names()
    assert len(set(names)) == 4
    assert all(name.isascii() and name.isidentifier() for name in names)


def test_the_schema_has_every_step_and_no_broken_reference():
    schema = STEPS.json_schema()
    assert list(schema["items"]["anyOf"][0]["properties"]) == registry.step_names()
    referenced = {part.split('"')[0] for part in json.dumps(schema).split("#/$defs/")[1:]}
    assert referenced == set(schema["$defs"])
    assert "The keys. With none, all rows are one group." in json.dumps(schema)


def test_validating_imports_nothing_heavy():
    program = (
        "import json, sys; from pydantic import TypeAdapter;"
        "from seeknal_dagster.components.steps import StepList;"
        "[TypeAdapter(StepList).validate_python(steps) for steps in json.load(sys.stdin)];"
        "print([m for m in ('duckdb', 'sqlglot', 'pandas', 'pyarrow') if m in sys.modules])"
    )
    steps = json.dumps([STEPS.dump_python(parse(c["steps"]), mode="json") for c in CASES.values()])
    done = subprocess.run(
        [sys.executable, "-c", program], input=steps, capture_output=True, text=True, check=True
    )
    assert done.stdout == "[]\n"
