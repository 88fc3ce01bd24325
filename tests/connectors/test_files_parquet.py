from datetime import datetime
from decimal import Decimal

import pytest

from seeknal_dagster.errors import BuildError
from tests.connectors.file_sources import Folder, Table


@pytest.fixture
def folder(tmp_path, duck):
    return Folder.under(tmp_path, duck)


def read_together(folder, *queries):
    for number, query in enumerate(queries):
        folder.save_parquet(f"in/{number}.parquet", f"SELECT {query}")
    return folder.read("parquet", "in/*.parquet")


def test_types_are_kept(folder):
    table = read_together(folder, "1.5::DECIMAL(5,2) AS file_index, 2::SMALLINT AS file_number")
    types = {"file_index": "DECIMAL(5,2)", "file_number": "SMALLINT"}
    assert table == Table(types, [(Decimal("1.50"), 2)])


def test_columns_are_matched_by_name(folder):
    table = read_together(folder, "1 AS a, 2 AS b", "4 AS B, 'x' AS c, 3 AS a", "5 AS a, 6 AS b")
    assert table.rows == [(1, 2, None), (3, 4, "x"), (5, 6, None)]


@pytest.mark.parametrize(
    ("first", "second", "values"),
    [
        ("1", "1.75::DOUBLE", [1.0, 1.75]),
        ("1.5::FLOAT", "123456789::BIGINT", [1.5, 123456789.0]),
        ("1.5::DECIMAL(4,1)", "1.755::DECIMAL(4,3)", [Decimal("1.5"), Decimal("1.755")]),
        (
            "DATE '2024-01-05'",
            "TIMESTAMP '2024-01-05 10:00'",
            [datetime(2024, 1, 5, h) for h in (0, 10)],
        ),
        ("1", "'007'", ["1", "007"]),
        ("[1]", "[1.75::DOUBLE]", [[1.0], [1.75]]),
        ("{'a': 1}", "{'b': 2, 'a': 3}", [{"a": 1, "b": None}, {"a": 3, "b": 2}]),
    ],
)
def test_differing_types_widen(folder, first, second, values):
    assert read_together(folder, f"{first} AS v", f"{second} AS v").rows == [(v,) for v in values]


def test_no_type_holds_both(folder):
    with pytest.raises(BuildError, match=r"^in/1\.parquet: the column 'v' .* 9007199254740993"):
        read_together(folder, "0.5::DOUBLE AS v", "9007199254740993 AS v")


def test_damaged_file_is_named(folder):
    folder.save("in/9.parquet", "id\n1\n")
    with pytest.raises(BuildError, match=r"^in/9\.parquet cannot be read as Parquet"):
        read_together(folder, "1 AS v")
