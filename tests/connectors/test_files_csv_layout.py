import gzip

import pyarrow
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from seeknal_dagster.errors import BuildError
from tests.connectors.file_sources import Folder, Table

CLEAN = "id,name,price\n1,Zoë,2.5\n2,Bo,3.75\n"
EXPECTED = Table(
    {"id": "BIGINT", "name": "VARCHAR", "price": "DOUBLE"}, [(1, "Zoë", 2.5), (2, "Bo", 3.75)]
)
MANY = "id,name\n" + "".join(f"{number},n{number}\n" for number in range(1, 101))


@pytest.fixture
def folder(tmp_path, duck):
    return Folder.under(tmp_path, duck)


SAVED_FORMS = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed endings": CLEAN.replace("\n", "\r\n", 1),
    "no last newline": CLEAN.rstrip(),
    "bom": "\ufeff" + CLEAN,
    "bom and blank line": "\ufeff\n" + CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "excel hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "spaces": CLEAN.replace(",", ", "),
    "spaces and quotes": 'id, name, price\n1, "Zoë", 2.5\n2, "Bo", 3.75\n',
    "spaces after quotes": 'id,name,price\n1,"Zoë" ,2.5\n2,"Bo" ,3.75\n',
    "all quoted": '"id","name","price"\n"1","Zoë","2.5"\n"2","Bo","3.75"\n',
    "blank lines": "\n\n" + CLEAN.replace("\n", "\n\n"),
    "empty rows": CLEAN.replace("\n", "\n,,\n"),
    "lines of spaces": CLEAN.replace("\n", "\n  \n"),
    "title": "Prices\n" + CLEAN,
    "title with a comma": "Prices, March 2024\n" + CLEAN,
    "title with quotes": '"Best" prices\n\n' + CLEAN,
    "title of two lines": '"Best\nprices"\n' + CLEAN,
    "padded titles": "Prices,,\nMarch,,\n,,\n" + CLEAN,
    "trailing delimiters": CLEAN.replace("\n", ",,\n"),
    "trailing delimiters on rows": "id,name,price\n1,Zoë,2.5,\n2,Bo,3.75,\n",
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_saved_form_reads_as_the_clean_file(folder, form):
    assert folder.load("csv", SAVED_FORMS[form]) == EXPECTED


@pytest.mark.parametrize(
    ("content", "params"),
    [
        (CLEAN.encode("cp1252"), {"encoding": "windows-1252"}),
        (CLEAN.encode("utf-16"), {"encoding": "utf-16"}),
        (CLEAN.encode("utf-16"), {"encoding": "utf-16-le"}),
        ('a,b,c\n"x\n' + CLEAN, {"skip": "2", "header": "on", "unrelated": [1]}),
        (CLEAN.replace(",", "\t"), {"delim": "\\t"}),
        (CLEAN.replace(",", "||"), {"delimiter": "||"}),
        (CLEAN.replace("Bo", "'Bo'"), {"quote": "'"}),
        (CLEAN + "Total,,6.25\n\nExported today\n", {"footer": 2}),
    ],
)
def test_setting_reads_as_the_clean_file(folder, content, params):
    assert folder.load("csv", content, **params) == EXPECTED


@pytest.mark.parametrize(("suffix", "codec"), [("gz", "gzip"), ("zst", "zstd")])
def test_compressed(folder, suffix, codec):
    folder.save(f"in.csv.{suffix}", pyarrow.compress(CLEAN.encode(), codec, asbytes=True))
    assert folder.read("csv", f"in.csv.{suffix}") == EXPECTED


def test_truncated_archive(folder):
    folder.save("in.csv.gz", gzip.compress(MANY.encode())[:-20])
    with pytest.raises(BuildError, match=r"^in\.csv\.gz cannot be read"):
        folder.query("csv", "in.csv.gz")


@pytest.mark.parametrize(
    ("content", "params", "names", "rows"),
    [
        ("region,2023,2024\nN,2000,2010\n", {}, ["region", "2023", "2024"], [("N", 2000, 2010)]),
        ("site,2024-01-31\nN,5\n", {}, ["site", "2024-01-31"], [("N", 5)]),
        ("a,b\n#N/A,x\ny,z\n", {}, ["a", "b"], [("#N/A", "x"), ("y", "z")]),
        ("#id,b\n1,x\n", {}, ["#id", "b"], [(1, "x")]),
        ("a,b\n", {}, ["a", "b"], []),
        ("Full name\nAnn Lee\nBo\n", {}, ["Full name"], [("Ann Lee",), ("Bo",)]),
        ("v\nn/a\n1\n", {}, ["v"], [("n/a",), ("1",)]),
        ("v\n1\nsoon\n2\n", {}, ["v"], [("1",), ("soon",), ("2",)]),
        ("v\nAnn\n\nBo\nCy\n", {}, ["v"], [("Ann",), ("Bo",), ("Cy",)]),
        ("v\n\n1\n2\n", {}, ["v"], [(1,), (2,)]),
        ("Prices\nprice\n1\n", {"skip": 1}, ["price"], [(1,)]),
        ("version\nlatest\n1\n", {"skip": 0}, ["version"], [("latest",), ("1",)]),
        ("a;b", {}, ["a", "b"], []),
        (",a,A\n0,x,y\n", {}, ["column0", "a", "A_1"], [(0, "x", "y")]),
        ('"a\nb",c\r\n1,"x\ny"\r\n', {}, ["a\nb", "c"], [(1, "x\ny")]),
        ("name\nAnn\nB|o\nCy\n", {}, ["name"], [("Ann",), ("B|o",), ("Cy",)]),
        ("id,tags\n1,a|b;c\n2,d|e;f\n", {}, ["id", "tags"], [(1, "a|b;c"), (2, "d|e;f")]),
        ("Staff list\na,b,c\nx,y,z\n", {}, ["a", "b", "c"], [("x", "y", "z")]),
        ("Staff\na,b\nx,y\n", {}, ["a", "b"], [("x", "y")]),
        ("a,b\n x ,y\n", {}, ["a", "b"], [(" x ", "y")]),
        ("1,2\n1,2\n", {"header": True}, ["1", "2"], [(1, 2)]),
        ("1;2,50\n", {"header": "false"}, ["column0", "column1"], [(1, 2.5)]),
        ("1,a|b\n", {"header": False}, ["column0", "column1"], [(1, "a|b")]),
        ("a,b\nx,1\nTotal,1\n", {"footer": 0}, ["a", "b"], [("x", 1), ("Total", 1)]),
        ('a,b\n"\\"x\\"",C:\\d\n', {"escape": "\\"}, ["a", "b"], [('"x"', "C:\\d")]),
        ('a,b\r\n"\\"x\\"",C:\\d\n', {"escape": "\\"}, ["a", "b"], [('"x"', "C:\\d")]),
    ],
)
def test_names_and_rows(folder, content, params, names, rows):
    table = folder.load("csv", content, **params)
    assert (list(table.types), table.rows) == (names, rows)


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        ("7,2024-01-05,3.5\n8,2024-01-06,4.5\n", 1, "`header: false`"),
        ("7,2024-01-05,3.5\n", 1, "`header: false`"),
        ("Ann,1990\nBo,1985\n", 1, "`header: false`"),
        ("name\nSmith, John\nDoe, Jane\n", 2, "`skip: 1`"),
        ("price\n2,50\n3,10\n", 2, "`delimiter`"),
        ("Prices\nprice\n1.5\n2\n", 2, "`skip: 1`"),
        ("Price list\nMarch 2024\nday\n2024-01-05\n2024-01-06\n", 3, "`skip: 2`"),
        ("Customers\nemail\na@example.com\n", 2, "`skip: 1`"),
        ("Staff list\n\nname\nAnn\nBo\n", 3, "`skip: 2`"),
        ("name,price\n,$\nx,1\n", 2, "second header"),
        ("tags\na|b|c\nd|e|f\n", 2, "`delimiter`"),
        ("Item,,Money\n" + CLEAN, 2, "`skip: 1`"),
        ("name,mass\n,(kg)\nx,1\ny,2\n", 2, "second header"),
        ("id,name\n1,Smith,John\n2,Doe,Jane\n", 2, "has 3 cells, but the table has 2"),
        ('a,b\n"x\ny",1\n\nz\nw,2\n', 5, "has 1 cell, but the table has 2"),
        (MANY + "101,x,y\n", 102, "has 3 cells"),
        (MANY + "Smith, John,\n1,x\n", 102, "has 3 cells"),
        (MANY + "100 rows\n", 102, "`footer`"),
        (MANY + "Exported today,\n\n", 102, "`footer: 1`"),
        (CLEAN + "Total,,6.25\n", 4, "`footer: 1`"),
        (MANY + MANY, 102, "repeats the header"),
        (MANY + '101,"open\n102,x\n', 102, "not closed"),
        (CLEAN.encode("cp1252"), 2, "`encoding`"),
        (CLEAN.encode("utf-16"), 1, "`encoding`"),
        ("a,b\n1,2\n".encode("utf-16-le"), 1, "`encoding`"),
        pytest.param(b"a,b\n" + b"x,y\n" * 9000 + b"x,\xe9\n", 9002, "`encoding`", id="late byte"),
    ],
    ids=lambda value: repr(value)[-30:],
)
def test_refusal_names_the_line_and_the_remedy(folder, content, line, words):
    message = folder.refusal("csv", content)
    assert message.startswith(f"in.csv, line {line}: ")
    assert words in message


def test_two_possible_delimiters(folder):
    assert "`delimiter`" in folder.refusal("csv", "a,b;c\nd,e;f\n")


def test_blank_file(folder):
    assert "no header" in folder.refusal("csv", "\n")


def test_late_change_of_line_ending(folder):
    assert folder.load("csv", MANY + "101,x\r\n102,y\r\n").rows[-2:] == [(101, "x"), (102, "y")]


def test_very_long_cell(folder):
    assert folder.load("csv", f"a,b\n1,{'x' * 3_000_000}\n").rows == [(1, "x" * 3_000_000)]


def test_files_of_a_glob_are_matched_by_name(folder):
    folder.save("in/1.csv", "id,price\n1,2\n")
    folder.save("in/2.csv", "")
    folder.save("in/3.csv", "Export\nPrice;note;ID\n1,75;x;2\n")
    folder.save("in/4.csv", "id,price\n")
    assert folder.read("csv", "in/*.csv") == Table(
        {"id": "BIGINT", "price": "DOUBLE", "note": "VARCHAR"}, [(1, 2.0, None), (2, 1.75, "x")]
    )


def test_unrelated_file_in_a_glob(folder):
    folder.save("in/1.csv", CLEAN)
    folder.save("in/2.csv", "x,y\n1,2\n")
    with pytest.raises(BuildError, match=r"^in/2\.csv does not have the columns of in/1\.csv"):
        folder.query("csv", "in/*.csv")


CELLS = st.text(',;|\t"\n\r x#é\\', max_size=5).map("x{}".format)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    rows=st.lists(st.tuples(CELLS, CELLS), max_size=5),
    endings=st.lists(st.sampled_from(["\n", "\r\n", "\r"]), min_size=2, max_size=2),
    delimiter=st.sampled_from(",;|\t"),
    lead=st.sampled_from([0, 70]),
)
def test_text_survives_a_round_trip(folder, rows, endings, delimiter, lead):
    def written(cell):
        special = set(cell) & set(delimiter + '"\r\n')
        return '"' + cell.replace('"', '""') + '"' if special else cell

    first = [("x", "y")] * lead
    parts = zip(([("a", "b"), *first], rows), endings, strict=True)
    lines = [delimiter.join(map(written, row)) + ending for part, ending in parts for row in part]
    assert folder.load("csv", "".join(lines), delimiter=delimiter).rows == first + rows
