import datetime
from decimal import Decimal

import pytest

from seeknal_dagster.dialects.casting import cast
from seeknal_dagster.dialects.literals import literal
from seeknal_dagster.engines.datatypes import parse_type
from seeknal_dagster.errors import BuildError
from tests.dialects.compare import fetch


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("long", "BIGINT"),
        ("Double Precision", "DOUBLE"),
        ("varchar(20)", "VARCHAR"),
        ("numeric(12)", "DECIMAL(12,0)"),
        ("timestamp", "TIMESTAMP WITH TIME ZONE"),
        ("timestamp_ntz", "TIMESTAMP"),
        ("map<string, array<int>>", "MAP(VARCHAR, INTEGER[])"),
        ('STRUCT("a b" TEXT, c INT8[])[]', 'STRUCT("a b" VARCHAR, "c" BIGINT[])[]'),
    ],
)
def test_either_spelling_names_a_type(written, expected):
    assert parse_type(written).duckdb == expected


@pytest.mark.parametrize(
    "written", ["strng", "", "decimal(40,2)", "array<int", "map<int>", "int; 1"]
)
def test_an_unknown_type_is_an_error(written):
    with pytest.raises(BuildError, match="is not a type"):
        parse_type(written)


@pytest.mark.spark
def test_literals_are_the_same_on_both_engines(duck, spark):
    values = [
        "O'Hara \\ ${x} \0 é",
        True,
        -5,
        2**40,
        1.5,
        1e-9,
        Decimal("0.10"),
        b"\xff",
        [1, None],
    ]
    values += [datetime.date(2024, 2, 29), {"a": 1}, float("nan"), datetime.datetime(2024, 1, 1, 9)]
    results = [
        fetch(s, "SELECT " + ", ".join(f"{literal(v, s)} AS c{n}" for n, v in enumerate(values)))
        for s in (duck, spark)
    ]
    assert results[0] == results[1]
    assert list(results[0].rows[0][:11]) == values[:11]


@pytest.mark.spark
def test_casts_are_the_same_on_both_engines(edge_duck, edge_spark):
    casts = [
        ("n", "int", None),
        ("x", "string", None),
        ("m", "bigint", None),
        ("ds", "date", "dd/MM/yyyy"),
        ("ds", "timestamp", "yyyy-MM-dd HH:mm:ss"),
        ("ds", "timestamp_ntz", "yyyy-MM-dd"),
        ("ts", "string", "d MMM yyyy"),
        ("d", "string", "yyyyMMdd"),
        ("ts", "date", "yyyy"),
    ]

    def result(session):
        types = dict(session.columns("SELECT * FROM edge"))
        selected = (
            f"{cast(name, types[name], target, session, format=pattern, lenient=True)} AS c{n}"
            for n, (name, target, pattern) in enumerate(casts)
        )
        return fetch(session, f"SELECT {', '.join(selected)} FROM edge")

    assert result(edge_duck) == result(edge_spark)


def test_a_format_needs_a_time(duck):
    with pytest.raises(BuildError, match="between text and a time"):
        cast("x", "VARCHAR", "int", duck, format="yyyy")
