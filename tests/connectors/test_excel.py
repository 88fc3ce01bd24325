import zipfile
from datetime import date, datetime, time, timedelta

import pytest
from openpyxl import Workbook, load_workbook

CLEAN = [{"id": 1, "name": "a"}, {"id": 2, "name": "b"}]
TABLE = [["id", "name"], [1, "a"], [2, "b"]]


def save(project, rows, merged=(), formats=(), **params):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    for area in merged:
        book.active.merge_cells(area)
    for cell, number_format in formats:
        book.active[cell].number_format = number_format
    book.create_sheet("2024").append(["other"])
    project.node("source.book", source="excel", table="book.xlsx", params=params)
    book.save(project.root / "book.xlsx")


def read(project):
    project.run()
    return project.records("SELECT * FROM source.book")


@pytest.mark.parametrize(
    ("rows", "options", "expected"),
    [
        ([["Report"], [], *TABLE[:2], [], TABLE[2]], {"merged": ["A1:B1"]}, CLEAN),
        ([[], *([None, *row] for row in TABLE)], {}, CLEAN),
        ([["Report", "May"], *TABLE, ["Total", 2]], {"skip": 1, "footer": 1}, CLEAN),
        ([["Report"], *TABLE], {}, CLEAN),
        ([["id", "name"], ["x", "Ann", "Lee"]], {"merged": ["B1:C1"]}, [{"id": "x", "name": "Ann", "name_1": "Lee"}]),
        ([["id", "Sales"], [None, 2023, 2024], ["x", 1, 2]], {"merged": ["B1:C1"]}, [{"id": "x", "Sales 2023": 1, "Sales 2024": 2}]),
        (TABLE[1:2], {"header": False}, [{"column0": 1, "column1": "a"}]),
        ([["region", 2023, 2024], ["n", 1, 2]], {}, [{"region": "n", "2023": 1, "2024": 2}]),
        ([["k", "v"], ["a", 1], ["Total", 1]], {"footer": 0}, [{"k": "a", "v": 1}, {"k": "Total", "v": 1}]),
        ([["v", "v"], [1, 2]], {}, [{"v": 1, "v_1": 2}]),
        ([["Prices"], ["v"], [1]], {"skip": 1}, [{"v": 1}]),
        ([["code"], ["00123"], ["7"]], {}, [{"code": "00123"}, {"code": "7"}]),
        ([["code"], [123]], {"formats": [("A2", "00000")]}, [{"code": "00123"}]),
        ([["v"], [1], [2.5], ["n/a"], [True]], {}, [{"v": v} for v in ("1", "2.5", "n/a", "TRUE")]),
        ([["v"], [1], ["2"]], {"types": {"v": "integer"}}, [{"v": 1}, {"v": 2}]),
        ([["v"], [1], ["#DIV/0!"]], {"error_cells": "empty"}, [{"v": 1}, {"v": None}]),
        ([["v"], ["#N/A"]], {"error_cells": "text"}, [{"v": "#N/A"}]),
        (
            [["area", "Q1", None], [None, "in", "out"], ["n", 1, 2], [None, 3, 4]],
            {"merged": ["A1:A2", "B1:C1", "A3:A4"]},
            [{"area": "n", "Q1 in": 1, "Q1 out": 2}, {"area": "n", "Q1 in": 3, "Q1 out": 4}],
        ),
    ],
)  # fmt: skip
def test_sheets_as_people_save_them(project, rows, options, expected):
    save(project, rows, **options)
    assert read(project) == expected


def test_a_late_float_is_not_rounded(project):
    save(project, [["v"], *[[1]] * 3000, [1.75]])
    project.run()
    assert project.rows("SELECT max(v) FROM source.book") == [(1.75,)]


def test_dates_and_times_keep_their_types(project):
    day, moment = date(2024, 3, 4), datetime(2024, 3, 4, 5, 6, 7)
    save(
        project, [["a", "b", "c", "d"], [day, day, time(9, 30), timedelta(hours=30)], [day, moment]]
    )
    project.run()
    assert project.rows("SELECT CAST(COLUMNS(*) AS VARCHAR) FROM source.book") == [
        ("2024-03-04", "2024-03-04 00:00:00", "09:30:00", "30:00:00"),
        ("2024-03-04", "2024-03-04 05:06:07", None, None),
    ]


def test_a_formula_gives_its_saved_result(project):
    save(project, [["v"], ["=1+1"]])
    with zipfile.ZipFile(project.root / "book.xlsx") as book:
        parts = {name: book.read(name) for name in book.namelist()}
    with zipfile.ZipFile(project.root / "book.xlsx", "w") as book:
        for name, part in parts.items():
            book.writestr(
                name, part.replace(b"<v />", b"<v>2</v>").replace(b"<v></v>", b"<v>2</v>")
            )
    assert read(project) == [{"v": 2}]


def test_a_sheet_is_chosen_by_name_or_position(project):
    for sheet_name in (2024, 1):
        save(project, TABLE, sheet_name=sheet_name)
        project.run()
        assert project.rows("SELECT count(other) FROM source.book") == [(0,)]


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (TABLE[1:], {}, "row 1 looks like data. Set `header: false`"),
        ([["Report", "May"], ["a", "b", "c"], [1, 2, 3]], {}, "column C has values and no name"),
        ([["name"], ["a"], ["b", "a note"], ["c"]], {}, "row 1 may be a title or the header"),
        ([[None, "v"], ["a", "x"], ["b", "y"]], {}, "row 1 may be a title or the header"),
        ([*TABLE, ["Total", 3]], {}, "row 4 looks like a footer. Set `footer: 1`"),
        ([["name", "price"], [None, "$"], ["a", 1]], {}, "row 2 looks like a second header"),
        ([["A", "B"], ["id", "price"], [1, 2.5]], {}, "set `skip: 1` if it holds the names"),
        ([["Prices"], ["price"], [1], [2]], {}, "row 1 may be a title or the header"),
        ([["v"], [1e-60]], {"types": {"v": "float"}}, "holds '1e-60'"),
        ([["v"], ["#REF!"]], {}, "cell A2 holds the error #REF!"),
        ([["v"], ["=1+1"]], {}, "cell A2: the formula has no saved result"),
        ([["v"], [1.5]], {"types": {"v": "integer"}}, "holds '1.5'"),
        (TABLE, {"sheet_name": "Sales"}, "one of: Sheet, 2024"),
        ([], {}, "is empty"),
    ],
)
def test_what_is_unclear_is_refused(project, rows, options, message):
    save(project, rows, **options)
    assert message in project.run(code=1).nodes["source.book"]["error"]


def test_another_kind_of_file_is_refused(project):
    save(project, TABLE)
    project.write("book.xlsx", "id,name\n")
    assert "Save it as .xlsx" in project.run(code=1).nodes["source.book"]["error"]


def test_a_cover_sheet_is_not_taken_for_an_empty_table(project):
    save(project, [["Exported today"]])
    book = load_workbook(project.root / "book.xlsx")
    book["2024"].append([1])
    book.save(project.root / "book.xlsx")
    assert "Set `sheet_name`" in project.run(code=1).nodes["source.book"]["error"]
