"""Entries of a `sequence` step: their validation, and `on_error` on both engines."""

from itertools import product

import pytest
from pydantic import ValidationError

from seeknal_dagster.components.steps.built_in.sequence.entry import (
    FunctionCall,
    library,
)
from seeknal_dagster.components.steps.built_in.sequence.entry_sql import call_sql
from seeknal_dagster.dialects.to_duckdb.functions.reference import example_arguments
from seeknal_dagster.dialects.translate import translate_query
from seeknal_dagster.engines.datatypes import parse_type
from seeknal_dagster.errors import BuildError
from tests.dialects.compare import fetch, load
from tests.dialects.outcomes import RAISES, on_duckdb, on_spark

DEFAULT = {"on_error": "use_default", "default": -1}
# The columns of `edge` that can stand in for an example's input.
EDGE_INPUTS = {
    "string": ["s", "n", "ds"],
    "int": ["i"],
    "decimal": ["m", "x"],
    "double": ["x"],
    "date": ["d", "ds"],
    "timestamp": ["ts", "ds"],
    "boolean": ["b"],
    "binary": ["bin"],
    "struct": ["st"],
}


def sql_of(entry, column, session, table="edge", dialect="spark"):
    call, columns = FunctionCall.model_validate(entry), session.columns(f"SELECT * FROM {table}")
    return call_sql(call, column, dialect=dialect, session=session, columns=columns)


def results(entry, session, schema, rows, dialect="spark"):
    load(session, "given", {"id": "int", **schema}, [(n, *row) for n, row in enumerate(rows)])
    sql = sql_of(entry, next(iter(schema)), session, "given", dialect)
    return [
        row[0] for row in fetch(session, f"SELECT {sql} FROM given ORDER BY id", ordered=True).rows
    ]


def test_any_letter_case_is_read():
    call = FunctionCall.model_validate(
        {"Function": "toDate", "FORMAT": "yyyy", "onError": "RETURN_NULL"}
    )
    assert (call.function, call.arguments, call.on_error) == (
        "to_date",
        {"format": "yyyy"},
        "return_null",
    )
    assert FunctionCall.model_validate("TRIM").function == "trim"


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("trimm", "Unknown function 'trimm'. Did you mean: trim"),
        ("row_number", "Unknown function"),
        ({"function": "to_date", "fromat": "y"}, "no parameter 'fromat'. Did you mean: format"),
        ({"function": "lpad", "pad": "0"}, "needs the parameter 'length'"),
        ({"function": "cast", "type": "intger"}, "Did you mean: integer"),
        ({"function": "expr", "expression": 1}, "must be text"),
        ({"function": "abs", "on_error": "use_default"}, "needs a `default`"),
        ({"function": "abs", "default": 0}, "no effect"),
        ({"function": "abs", "on_error": "ignore"}, "return_null"),
        ({"format": "y"}, "function"),
    ],
)
def test_a_bad_entry_is_rejected(entry, message):
    with pytest.raises(ValidationError, match=message):
        FunctionCall.model_validate(entry)


def test_schema_lists_each_function_with_its_parameters():
    bare, *mappings = FunctionCall.model_json_schema()["anyOf"]
    by_name = {name: m for m in mappings for name in m["properties"]["function"]["enum"]}
    assert by_name.keys() == library().keys()
    assert {"trim", "lpad"} & set(bare["enum"]) == {"trim"}
    assert {"search", "replacement", "on_error", "default"} < by_name["replace"][
        "properties"
    ].keys()
    assert by_name["slice"]["required"] == ["function", "length"]
    assert by_name["slice"]["anyOf"] == [{"required": ["start"]}, {"required": ["column"]}]


@pytest.mark.parametrize(
    ("entry", "schema", "rows", "expected"),
    [
        (
            {"function": "cast", "type": "int", **DEFAULT},
            {"v": "string"},
            [("7",), ("x",), (None,)],
            [7, -1, None],
        ),
        (
            {"function": "abs", **DEFAULT},
            {"v": "string"},
            [("-1.5",), ("x",), (None,)],
            [1.5, -1, None],
        ),
        (
            {"function": "divide", "column": "by", **DEFAULT},
            {"v": "int", "by": "int"},
            [(1, 2), (1, 0), (1, None), (None, 0)],
            [0.5, -1, None, None],
        ),
        ({"function": "add", "value": "by"}, {"v": "int", "by": "int"}, [(1, 2)], [3]),
        ({"function": "add", "value": "2"}, {"v": "int"}, [(1,)], [3]),
        ({"function": "nullif", "value": 1, **DEFAULT}, {"v": "int"}, [(1,), (2,)], [None, 2]),
        ({"function": "nvl", "value": 0, **DEFAULT}, {"v": "string"}, [("x",), (None,)], [-1, 0]),
        (
            {"function": "element_at", "index": 2, **DEFAULT},
            {"v": "array<int>"},
            [([1, 2],), ([1, None],), ([1],), (None,)],
            [2, None, -1, None],
        ),
        (
            {"function": "concat", "values": ["${x}", {"column": "By"}]},
            {"v a": "string", "by": "int"},
            [("a", 1)],
            ["a${x}1"],
        ),
        (
            {"function": "str_to_map", "on_error": "return_null"},
            {"v": "string"},
            [("a:1",), ("a:1,a:2",)],
            [{"a": "1"}, None],
        ),
        (
            {"function": "map_concat", "others": {"a": 2}, "on_error": "return_null"},
            {"v": "map<string,int>"},
            [({},), ({"a": 1},)],
            [{"a": 2}, None],
        ),
        (
            {"function": "encode", "charset": "us-ascii", "on_error": "return_null"},
            {"v": "string"},
            [("e",), ("é",)],
            [b"e", None],
        ),
        (
            {"function": "bit_get", "column": "at", **DEFAULT},
            {"v": "int", "at": "int"},
            [(2, 1), (2, 32)],
            [1, -1],
        ),
        (
            {"function": "case_when", "condition": "{input} < 0", "then": 0.5},
            {"v": "int"},
            [(-1,), (2,)],
            [0.5, 2],
        ),
        ("count_if", {"v": "boolean"}, [(True,), (None,), (False,)], [1, 1, 1]),
    ],
)
def test_results(entry, schema, rows, expected, session):
    assert results(entry, session, schema, rows) == expected


@pytest.mark.parametrize(
    ("dialect", "sql"),
    [("duckdb", "{input}::INT // 2"), ("spark", "int(year(date({input} || '000-01-01')) / 2000)")],
)
def test_free_sql_is_in_the_dialect_of_the_node(dialect, sql, duck):
    entry = {"function": "expr", "expression": f"nullif({sql}, 0)", **DEFAULT}
    rows = [("9",), ("1",), ("x",), (None,)]
    assert results(entry, duck, {"v": "string"}, rows, dialect) == [4, None, -1, None]


def test_a_value_beside_free_duckdb_sql_keeps_its_meaning(session):
    entry = {"function": "case_when", "condition": "len({input}) // 2 = 0", "then": "O'Hara \\n"}
    rows = [("a",), ("ab",)]
    assert results(entry, session, {"v": "string"}, rows, "duckdb") == ["O'Hara \\n", "ab"]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"function": "add", "column": "idd"}, "no column 'idd'. Did you mean: id"),
        ({"function": "abs", "on_error": "use_default", "default": "none"}, "not a valid int"),
    ],
)
def test_a_fault_is_explained(entry, message, edge_duck):
    with pytest.raises(BuildError, match=message):
        sql_of(entry, "i", edge_duck)


@pytest.mark.spark
def test_no_function_raises_under_return_null_and_the_engines_agree(edge_duck, edge_spark):
    cases = {}
    for name, function in library().items():
        varies = function.example[-1] == "varies" or name in ("expr", "case_when")
        if name != function.name or varies or function.role != "scalar":
            continue
        example = translate_query(
            f"SELECT {function.example[0]}", dialect="spark", session=edge_duck
        )
        kind = parse_type(edge_duck.columns(example)[0].type, "duckdb").name
        entry = {"function": name, "on_error": "return_null", **example_arguments(function)}
        entry |= {"field": "q"} if name == "get_field" else {}
        # With the largest integer, these give gigabytes or a year that Python lacks.
        for column in (
            ["k"]
            if name in ("space", "sequence", "date_from_unix_date")
            else EDGE_INPUTS.get(kind, [])
        ):
            cases[name, column] = [sql_of(entry, column, s) for s in (edge_duck, edge_spark)]
    # SQL has no name for these, so they have no other case. Steps try the two that take free SQL.
    only_here = {f.name for f in library().values() if f.duckdb is None} - {"expr", "case_when"}
    assert only_here <= {name for name, _ in cases}
    expected = on_spark(edge_spark, [spark_sql for _, spark_sql in cases.values()])
    outcomes = {
        case: (on_duckdb(edge_duck, ours), expected[theirs])
        for case, (ours, theirs) in cases.items()
    }
    assert {
        case: (ours, theirs)
        for case, (ours, theirs) in outcomes.items()
        if ours != theirs or RAISES in theirs.values
    } == {}


@pytest.mark.spark
@pytest.mark.parametrize("name", ["ceil", "floor", "round", "bround"])
def test_rounding_past_a_types_end_gives_null_under_return_null(name, edge_duck, edge_spark):
    for scale, column in product([{}, {"scale": -1}, {"scale": 1}], "xfilm"):
        entry = {"function": name, "on_error": "return_null", **scale}
        ours, theirs = (sql_of(entry, column, session) for session in (edge_duck, edge_spark))
        expected = on_spark(edge_spark, [theirs])[theirs]
        assert RAISES not in expected.values, (scale, column)
        assert on_duckdb(edge_duck, ours) == expected, (scale, column)
