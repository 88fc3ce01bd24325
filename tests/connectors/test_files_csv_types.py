from datetime import date, datetime, time
from decimal import Decimal

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.connectors.file_sources import Folder


@pytest.fixture
def folder(tmp_path, duck):
    return Folder.under(tmp_path, duck)


def column_of(cells, delimiter="\t"):
    return f"k{delimiter}v\n" + "".join(f'x{delimiter}"{cell}"\n' for cell in cells)


def typed(folder, cells, delimiter="\t", **params):
    folder.save("in.csv", column_of(cells, delimiter))
    query = f"SELECT typeof(v), CAST(v AS VARCHAR) FROM ({folder.query('csv', 'in.csv', **params)})"
    rows = folder.session.rows(query)
    return rows[0][0], [text for _, text in rows]


@pytest.mark.parametrize(
    ("cells", "sql_type", "values"),
    [
        (["1", "", " -2 "], "BIGINT", ["1", None, "-2"]),
        (["9223372036854775807"], "BIGINT", ["9223372036854775807"]),
        (["1", "1.75", ".5", "1e-05"], "DOUBLE", ["1.0", "1.75", "0.5", "1e-05"]),
        (["0.30000000000000004", "NaN"], "DOUBLE", ["0.30000000000000004", "nan"]),
        (["1.000000000000000056e-01"], "DOUBLE", ["0.1"]),
        (
            ["9007199254740993", "0.5"],
            "DECIMAL(38,9)",
            ["9007199254740993.000000000", "0.500000000"],
        ),
        (["2,50", "1.234,5", "1 000,25"], "DOUBLE", ["2.5", "1234.5", "1000.25"]),
        (["1,234.50", "7"], "DOUBLE", ["1234.5", "7.0"]),
        (["1.5e308", "5e-324"], "DOUBLE", ["1.5e+308", "5e-324"]),
        (["1.234"], "DOUBLE", ["1.234"]),
        (["TRUE", "false", "yes"], "BOOLEAN", ["true", "false", "true"]),
        (["2024/1/5"], "DATE", ["2024-01-05"]),
        (["03/04/2024", "03/25/2024"], "DATE", ["2024-03-04", "2024-03-25"]),
        (["03.04.2024", "25.03.2024"], "DATE", ["2024-04-03", "2024-03-25"]),
        (["5 Jan 2024"], "DATE", ["2024-01-05"]),
        (["March 5, 2024"], "DATE", ["2024-03-05"]),
        (["3/25/2024 1:05 PM"], "TIMESTAMP", ["2024-03-25 13:05:00"]),
        (["2024-01-05T10:00"], "TIMESTAMP", ["2024-01-05 10:00:00"]),
        (["2024-01-05 10:00:00.123456789"], "TIMESTAMP_NS", ["2024-01-05 10:00:00.123456789"]),
        (["2024-01-05T10:00:00+02:00"], "TIMESTAMP WITH TIME ZONE", ["2024-01-05 08:00:00+00"]),
        (["2024-01-05T10:00Z"], "TIMESTAMP WITH TIME ZONE", ["2024-01-05 10:00:00+00"]),
        (["10:30", "9:05:01"], "TIME", ["10:30:00", "09:05:01"]),
        ([""], "VARCHAR", [None]),
    ],
)
def test_inferred_type(folder, cells, sql_type, values):
    assert typed(folder, cells) == (sql_type, values)


@pytest.mark.parametrize(
    "cells",
    [
        ["1", "00123"],
        ["0x1F", "1", "2"],
        ["1", "+491511234567"],
        ["1", "1_000"],
        ["1234567890123456789012345"],
        ["9223372036854775808"],
        ["231009E13"],
        ["1.5", "1e999"],
        ["1.5", "1e-400"],
        ["1.5", "99.9e307"],
        ["1.5", "1.23456789e-320"],
        ["1.5", "2,5"],
        ["1", "#N/A"],
        ["NO"],
        ["F", "T"],
        ["1.2.10"],
        ["192.168.100.200"],
        ["555 123 456"],
        ["2024-01-05", "2024-02-30"],
        ["25/03/2024", "03/25/2024"],
        ["2024-01-05 10:00:00", "2024-01-05 10:00:00+02:00"],
    ],
    ids=" ".join,
)
def test_text_that_a_type_would_change_stays_text(folder, cells):
    assert typed(folder, cells) == ("VARCHAR", cells)


@pytest.mark.parametrize(
    ("usual", "late", "value"),
    [
        ("1", "1.75", 1.75),
        ("1", "00123", "00123"),
        ("1", " 7 ", 7),
        ("", "7", 7),
        ("1.5", "0.123456789012345678", Decimal("0.123456789012345678")),
        ("2024-01-05", "2024-01-05 10:30:00", datetime(2024, 1, 5, 10, 30)),
        ("03/04/2024", "03/25/2024", date(2024, 3, 25)),
        ("10:30", "10:30:00.5", time(10, 30, 0, 500_000)),
        ("x", '"a,""b"""', 'a,"b"'),
    ],
)
def test_value_that_first_appears_late(folder, usual, late, value):
    content = "k,v\n" + f"1,{usual}\n" * 100_001 + f"2,{late}\n"
    assert folder.last_row("csv", content) == (2, value)


@pytest.mark.parametrize(
    ("cells", "delimiter", "setting"),
    [
        (["03/04/2024", "05/06/2024"], ",", "date_format"),
        (["03.04.2024 10:00"], ",", "date_format"),
        (["03/04/24", "03/25/24"], ",", "date_format"),
        (["1,234", "7"], ";", "decimal"),
        (["1.234", "7"], ";", "decimal"),
        (["1,2"], ",", "decimal"),
    ],
)
def test_ambiguous_column_names_its_setting(folder, cells, delimiter, setting):
    message = folder.refusal("csv", column_of(cells, delimiter))
    assert message.startswith(f"in.csv, line 2: the column 'v' holds {cells[0]!r}")
    assert f"`{setting}: " in message
    assert typed(folder, cells, delimiter, types={"v": "text"}) == ("VARCHAR", cells)


def test_another_column_shows_the_decimal_mark(folder):
    assert folder.load("csv", "a;b;c\n1,234;2,50;1.234\n").rows == [(1.234, 2.5, 1234)]


@pytest.mark.parametrize(
    ("cell", "params", "sql_type", "value"),
    [
        ("03/04/2024", {"date_format": "%d/%m/%Y"}, "DATE", "2024-04-03"),
        ("03/04/24", {"date_format": "MM/dd/yy"}, "DATE", "2024-03-04"),
        ("03/04/2024 10:30", {"date_format": "DD/MM/YYYY"}, "TIMESTAMP", "2024-04-03 10:30:00"),
        ("3.4.24 10h", {"date_format": "%d.%m.%y %Hh"}, "TIMESTAMP", "2024-04-03 10:00:00"),
        ("20240403", {"date_format": "%Y%m%d"}, "DATE", "2024-04-03"),
        ("202443", {"date_format": "%Y%m%d"}, "BIGINT", "202443"),
        ("2024-04-03", {"date_format": "%d/%m/%Y"}, "DATE", "2024-04-03"),
        ("1,234", {"decimal": ","}, "DOUBLE", "1.234"),
        ("1,234", {"decimal": "."}, "BIGINT", "1234"),
        ("007", {"types": {"V": "int"}}, "INTEGER", "7"),
        ("7.00", {"types": {"v": "int"}}, "INTEGER", "7"),
        ("1.234,5", {"types": {"v": "decimal(8,2)"}}, "DECIMAL(8,2)", "1234.50"),
        ("1", {"types": {"v": "boolean"}}, "BOOLEAN", "true"),
        ("2024-04-03", {"types": {"v": "timestamp"}}, "TIMESTAMP", "2024-04-03 00:00:00"),
        ("2024-04-03 00:00:00", {"types": {"v": "date"}}, "DATE", "2024-04-03"),
    ],
)
def test_setting(folder, cell, params, sql_type, value):
    assert typed(folder, [cell], **params) == (sql_type, [value])


@pytest.mark.parametrize("lead", [1, 100])
@pytest.mark.parametrize(
    ("fitting", "misfit", "params"),
    [
        ("1", "1.75", {"types": {"v": "bigint"}}),
        ("1", "300", {"types": {"v": "tinyint"}}),
        ("1.5", "1.755", {"types": {"v": "decimal(8,2)"}}),
        ("1.5", "n/a", {"types": {"v": "double"}}),
        ("2024-01-05", "2024-01-05 10:30:00", {"types": {"v": "date"}}),
        ("2024-01-05", "2024-01-05 10:30:00.123456789", {"types": {"v": "timestamp"}}),
        ("03/04/2024", "03/25/2024", {"date_format": "%d/%m/%Y"}),
    ],
)
def test_value_that_a_setting_would_change(folder, lead, fitting, misfit, params):
    message = folder.refusal("csv", column_of([fitting] * lead + [misfit]), **params)
    assert message.startswith(f"in.csv, line {lead + 2}: the column 'v' holds {misfit!r}")
    assert next(iter(params)) in message


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"types": {"prize": "double"}}, "Did you mean: price?"),
        ({"types": {"price": "money"}}, "unknown type 'money'"),
        ({"types": {"price": "int[]"}}, "plain types"),
        ({"date_format": "dd/mm/yyyy"}, "lacks a year or a month"),
        ({"date_format": "%Y-%m-%Q"}, "`date_format`"),
    ],
)
def test_mistaken_setting(folder, params, words):
    assert words in folder.refusal("csv", "day,price\n2024-01-05,2\n", **params)


@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.from_regex(r"-?[0-9]{1,22}(\.[0-9]{1,22})?", fullmatch=True), min_size=1, max_size=3
    )
)
def test_no_number_loses_a_digit(folder, cells):
    table = folder.load("csv", column_of(cells))
    for cell, (_, value) in zip(cells, table.rows, strict=True):
        if isinstance(value, float):
            digits = len(cell.replace(".", "").strip("-0"))
            assert Decimal(cell) in (Decimal(repr(value)), Decimal(f"{value:.{digits}g}"))
        else:
            assert value == (cell if isinstance(value, str) else Decimal(cell))


@pytest.mark.parametrize(
    ("sql_type", "cell"),
    [("float", "1e-60"), ("float", "1e60"), ("double", "1e-400"), ("double", "99.9e307")],
)
def test_a_number_beyond_its_declared_type_becomes_neither_zero_nor_infinity(
    folder, sql_type, cell
):
    fitting, params = ["0.0", "0e10", "-inf", "1.5"], {"types": {"v": sql_type}}
    assert typed(folder, fitting, **params)[1] == ["0.0", "0.0", "-inf", "1.5"]
    assert f"holds '{cell}'" in folder.refusal("csv", column_of([*fitting, cell]), **params)
