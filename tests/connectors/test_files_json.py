import gzip
import json
from datetime import date, datetime
from decimal import Decimal

import pytest

from tests.connectors.file_sources import Folder, Table

RECORDS = [
    {"id": 1, "day": "2025-02-01", "wind": {"speed": 3, "at": ["2025-02-01 06:00:00"]}, "ok": True},
    {"id": 2, "day": None, "wind": {"speed": 7.25, "at": []}, "note": ""},
    {"id": 3, "wind": None, "note": "Zoë"},
]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
EXPECTED = Table(
    {
        "id": "BIGINT",
        "day": "DATE",
        "wind": 'STRUCT(speed DOUBLE, "at" TIMESTAMP[])',
        "ok": "BOOLEAN",
        "note": "VARCHAR",
    },
    [
        (1, date(2025, 2, 1), {"speed": 3.0, "at": [datetime(2025, 2, 1, 6)]}, True, None),
        (2, None, {"speed": 7.25, "at": []}, None, ""),
        (3, None, None, None, "Zoë"),
    ],
)


@pytest.fixture
def folder(tmp_path, duck):
    return Folder.under(tmp_path, duck)


@pytest.mark.parametrize(
    ("content", "params"),
    [
        (LINES, {}),
        (LINES.replace("\n", "\r\n\r\n"), {"format": "newline"}),
        ("\ufeff" + LINES, {}),
        (json.dumps(RECORDS, indent=2), {"format": "array"}),
        ("\ufeff" + json.dumps(RECORDS), {}),
        (LINES.encode("utf-16"), {"encoding": "utf-16"}),
    ],
    ids=range(6),
)
def test_saved_forms(folder, content, params):
    assert folder.load("json", content, **params) == EXPECTED


def test_gzipped(folder):
    folder.save("in.jsonl.gz", gzip.compress(LINES.encode()))
    assert folder.read("jsonl", "in.jsonl.gz") == EXPECTED


@pytest.mark.parametrize(
    ("usual", "late", "row"),
    [
        ('{"a": 1}', '{"a": 1.75, "b": "x"}', (1.75, "x")),
        ('{"a": "2024-01-05"}', '{"a": "2024-01-05 10:30:00"}', (datetime(2024, 1, 5, 10, 30),)),
        ('{"a": [{"b": "2024-01-05"}]}', '{"a": [{"b": "soon"}]}', ([{"b": "soon"}],)),
    ],
)
def test_value_that_first_appears_late(folder, usual, late, row):
    assert folder.last_row("jsonl", f"{usual}\n" * 100_001 + late) == row


def test_second_file_widens_the_first(folder):
    folder.save("in/1.json", '{"a": 1}')
    folder.save("in/2.json", "[]")
    folder.save("in/3.json", '[{"b": "x", "a": 1.75}]')
    assert folder.read("json", "in/*.json").rows == [(1.0, None), (1.75, "x")]


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("1234567890123456789012345", Decimal("1234567890123456789012345")),
        ("[9007199254740993, 0.5]", [Decimal("9007199254740993"), Decimal("0.5")]),
        ("0.30000000000000004", 0.30000000000000004),
        ("-0.12345678901234567890123", Decimal("-0.12345678901234567890123")),
        (
            r'{"s": "\" 1.2345678901234567890", "n": 1234567890.123456789, "t": "\\"}',
            {"s": '" 1.2345678901234567890', "n": Decimal("1234567890.123456789"), "t": "\\"},
        ),
        ("1e-400", "1e-400"),
        ("1e400", "1e400"),
        ("[1.5,-1.23456789E-320]", ["1.5", "-1.23456789E-320"]),
        ("[1e-300, 0e-400]", [1e-300, 0.0]),
        ("12345678901234567890123e2", "12345678901234567890123e2"),
        ('[1, {"k": 1, "k": 2}]', ["1", '{"k":1,"k":2}']),
        ('{"*": {"k": 1}, "a\\"\\\\.b": [{"k": 2}]}', {"*": {"k": 1}, 'a"\\.b': [{"k": 2}]}),
        ('"03/04/24"', "03/04/24"),
        ('"00123"', "00123"),
        ('"123"', "123"),
        ('["2024-01-05", ""]', ["2024-01-05", ""]),
        ('[1, "x"]', ["1", '"x"']),
        ('{"k": 1, "K": 2}', '{"k":1,"K":2}'),
        ("[[1], null, []]", [[1], None, []]),
        ("{}", "{}"),
    ],
)
def test_value_is_kept(folder, written, value):
    assert folder.load("json", f'{{"v": {written}}}').rows == [(value,)]


def test_keys_that_are_no_column_names(folder):
    table = folder.load("json", '{"": 0, "id": 1, "ID": {"a/b": "x"}, "json": 3, "a\\"b.c": 4}')
    assert list(table.types) == ["column0", "id", "ID_1", "json", 'a"b.c']
    assert table.rows == [(0, 1, {"a/b": "x"}, 3, 4)]


def test_many_keys_stay_columns(folder):
    record = {f"k{number}": number for number in range(300)}
    table = folder.load("json", json.dumps(record))
    assert dict(zip(table.types, table.rows[0], strict=True)) == record


def test_keys_that_are_data_stay_json(folder):
    scores = {f"user{number}": number for number in range(1001)}
    assert json.loads(folder.load("json", json.dumps({"scores": scores})).rows[0][0]) == scores


def test_record_larger_than_the_default_limit(folder):
    folder.save("in.json", json.dumps({"text": "x" * 40_000_000}))
    query = folder.query("json", "in.json")
    assert folder.session.rows(f"SELECT length(text) FROM ({query})") == [(40_000_000,)]


def test_empty_array(folder):
    assert folder.load("json", "[]").rows == []
    assert folder.load("json", "[]", types={"id": "int"}) == Table({"id": "INTEGER"}, [])


def test_declared_type_of_an_object(folder):
    assert "`types`" in folder.refusal("json", LINES, types={"wind": "text"})


def test_settings(folder):
    content = '{"day": "03/04/24", "n": "7"}\n{"n": 8}'
    table = folder.load("json", content, date_format="%d/%m/%y", types={"n": "int"})
    assert table.rows == [(date(2024, 4, 3), 7), (None, 8)]


@pytest.mark.parametrize(
    ("content", "params", "line", "words"),
    [
        ('{"a": 1}\n\n{"a": }\n', {}, 3, "not valid"),
        ('{"a": 1}\n{"a": 2', {}, 2, "ends inside"),
        ('[\n{"a": 1},\n{"a": 2}\n{"a": 3}]', {}, 4, "not valid"),
        ('{"a": 1}\n' * 25_000 + "oops\n", {}, 25_001, "not valid"),
        ("[\n" + '{"a": 1},\n' * 25_000 + "oops]", {}, 25_002, "not valid"),
        ('{"a": 1}\n{"a": 1, "a": 2}\n', {}, 2, "'a' twice"),
        ('{\n"a": 1}\n', {"format": "newline"}, 1, "`format`"),
        ('{"a": 1}\n', {"format": "array"}, 1, "`format`"),
        (LINES.encode("cp1252"), {}, 3, "`encoding`"),
        (LINES.encode("utf-16"), {}, 1, "`encoding`"),
    ],
    ids=range(10),
)
def test_refusal_names_the_line(folder, content, params, line, words):
    message = folder.refusal("json", content, **params)
    assert message.startswith(f"in.json, line {line}: ")
    assert words in message


@pytest.mark.parametrize(
    "form",
    [
        '{"a": %s}',
        '{"a": {"b": %s}}',
        '{"a": [{"k": 0}, %s]}',
        '{"a": [[{"b": %s}]]}',
        '{"": %s}',
        '{"*": %s}',
        r'{"a\".\\b[0]": %s}',
        "[[%s]]",
    ],
)
def test_a_key_repeated_at_any_depth_is_refused(folder, form):
    content = f"{form}\n" % '{"k": 1}' * 3000 + form % '{"k": 1, "k": 2}'
    message = folder.refusal("json", content, format="newline")
    assert message.startswith("in.json, line 3001: ")
    assert "'k' twice" in message


def test_a_key_repeated_in_an_object_that_first_appears_late(folder):
    content = '{"a": 1}\n' * 3000 + '{"b": {"k": 1}}\n{"b": {"k": 1, "k": 2}}'
    assert folder.refusal("json", content).startswith("in.json, line 3002: ")
