"""The function table, and the page that is made from it."""

from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest

from seeknal_dagster.components.steps.built_in.sequence.entry import FunctionCall
from seeknal_dagster.components.steps.built_in.sequence.entry_sql import call_sql
from seeknal_dagster.dialects.casting import cast
from seeknal_dagster.dialects.to_duckdb.functions import CATEGORIES, FUNCTIONS
from seeknal_dagster.dialects.to_duckdb.functions.definition import VARIES
from seeknal_dagster.dialects.to_duckdb.functions.reference import example_arguments, render
from seeknal_dagster.dialects.translate import translate_query
from seeknal_dagster.sqltext import code_tokens
from tests.dialects.edge_rows import SCHEMA
from tests.dialects.outcomes import CASE_FILES, read_cases

ENTRIES = [function for category in CATEGORIES for function in category.functions]
IN_SEQUENCE = [function for function in ENTRIES if not function.sql_only]
LEAST_COUNTS = {
    "Convert": 3,
    "String": 25,
    "Date / Time": 44,
    "Regex": 5,
    "Conditional / Null Handling": 7,
    "Arithmetic": 4,
    "Numeric": 42,
    "Type / Encoding": 5,
    "String Extras / Hashing": 16,
    "Crypto": 2,
    "JSON": 2,
    "Array": 7,
    "Struct / Map": 3,
    "Boolean Aggregates": 4,
}


def run(session, query):
    return session.rows(translate_query(query, dialect="spark", session=session))


def test_page_is_current():
    page = Path(__file__).parents[2] / "docs" / "functions.md"
    assert page.read_text("utf-8") == render(), "Write reference.render() to docs/functions.md"


def test_sequence_offers_enough_functions_in_each_category():
    counts = Counter(c.title for c in CATEGORIES for f in c.functions if not f.sql_only)
    assert counts >= Counter(LEAST_COUNTS)


def test_every_function_of_sql_has_a_case_on_the_edge_rows():
    cases = [line for name in CASE_FILES for line in read_cases(name)]
    called = {
        "bitwise_not" if token.text == "~" else token.name
        for tokens in (code_tokens(case, "spark") for case in cases)
        if any(token.name in SCHEMA for token in tokens)
        for token, after in pairwise(tokens)
        if after.text == "(" or token.text == "~"
    }
    assert [f.name for f in ENTRIES if f.duckdb and called.isdisjoint(f.names)] == []


def test_no_name_is_defined_twice():
    assert len(FUNCTIONS) == sum(len(function.names) for function in ENTRIES)


@pytest.mark.parametrize("policy", [{}, {"on_error": "return_null"}], ids=["fail", "return_null"])
def test_sequence_examples_give_their_results(session, policy):
    entries = [f for f in IN_SEQUENCE if not policy or f.name not in ("expr", "case_when")]
    inputs = ", ".join(f"{function.example[0]} AS c{n}" for n, function in enumerate(entries))
    source = translate_query(f"SELECT {inputs}", dialect="spark", session=session)
    columns = session.columns(source)
    calls = [
        call_sql(
            FunctionCall(function=function.name, **example_arguments(function), **policy),
            column.name,
            dialect="spark",
            session=session,
            columns=[column],
        )
        + f" AS {column.name}"
        for function, column in zip(entries, columns, strict=True)
    ]
    results = f"SELECT {', '.join(calls)} FROM ({source}) AS inputs"
    texts = [
        f"{name} IS NOT NULL"
        if function.example[-1] == VARIES
        else cast(name, type_, "string", session)
        for function, (name, type_) in zip(entries, session.columns(results), strict=True)
    ]
    (row,) = session.rows(f"SELECT {', '.join(texts)} FROM ({results}) AS results")
    assert {function.name: cell for function, cell in zip(entries, row, strict=True)} == {
        function.name: function.example[-1] == VARIES or function.example[-1]
        for function in entries
    }


@pytest.mark.parametrize("role", ["scalar", "aggregate", "window", "generator"])
def test_sql_examples_give_their_results(session, role):
    entries = [function for function in ENTRIES if function.sql_only and function.role == role]
    table = "VALUES 1, 2, 6 AS t(n)"
    texts = ", ".join(f"CAST({function.example[0]} AS STRING)" for function in entries)
    if role == "generator":
        results = [run(session, f"SELECT {function.example[0]}") for function in entries]
        shown = [", ".join(" ".join(map(str, row)) for row in rows) for rows in results]
    elif role == "window":
        rows = run(session, f"SELECT {texts} FROM {table} ORDER BY n")
        shown = [", ".join(cell or "NULL" for cell in cells) for cells in zip(*rows, strict=True)]
    else:
        # One group of all three rows, under a rollup so that `grouping` has something to say.
        grouping = "FROM (SELECT n, 0 AS g FROM " + table + ") GROUP BY g, ROLLUP (g)"
        shown = run(session, f"SELECT {texts} {grouping if role == 'aggregate' else ''}")[0]
    assert list(zip((f.name for f in entries), shown, strict=True)) == [
        (function.name, function.example[-1]) for function in entries
    ]
