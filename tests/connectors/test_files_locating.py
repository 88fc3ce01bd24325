import subprocess
import sys
from datetime import date

import pytest
from pydantic import ValidationError

from seeknal_dagster.connectors.files import FileOptions, locate
from seeknal_dagster.errors import BuildError
from tests.connectors.file_sources import Folder, Table


@pytest.fixture
def folder(tmp_path, duck):
    return Folder.under(tmp_path, duck)


def located(folder, source_type, table, **params):
    files = locate(source_type, table, FileOptions(**params), folder.root)
    return [path.relative_to(folder.root).as_posix() for path in files.paths]


@pytest.mark.parametrize(
    ("table", "names"),
    [
        ("in/*.csv", ["in/_c.csv", "in/a[1].csv", "in/b.csv"]),
        ("in/*", ["in/_c.csv", "in/a[1].csv", "in/b.csv", "in/e.dat"]),
        ("in/a[1].csv", ["in/a[1].csv"]),
        ("in/[b-d].csv", ["in/b.csv"]),
        ("in/**/d.csv", ["in/sub/d.csv"]),
        ("in/s*", ["in/sub/d.csv"]),
        ("in/", ["in/_c.csv", "in/a[1].csv", "in/b.csv", "in/sub/d.csv"]),
    ],
)
def test_matches(folder, table, names):
    data = ["b.csv", "a[1].csv", "_c.csv", "sub/d.csv", "e.dat"]
    for name in [*data, "_SUCCESS", ".b.csv", "_temporary/d.csv", "b.parquet"]:
        folder.save(f"in/{name}", "")
    assert located(folder, "csv", table) == names
    assert located(folder, "csv", f"{folder.root}/{table}") == names


def test_no_match(folder):
    folder.save("in/orders.csv", "")
    with pytest.raises(BuildError, match=r"in/order\.csv.*`table`.*Did you mean: orders\.csv"):
        located(folder, "csv", "in/order.csv")


@pytest.mark.parametrize(
    ("table", "params", "name"),
    [
        ("shop.orders", {}, "data/shop/orders/day=1/000000_0"),
        ("shop.orders", {}, "data/shop/orders.parquet"),
        ("shop.orders", {"warehouse": "lake"}, "lake/shop/orders.csv"),
        ("shop.csv", {}, "data/shop/csv.csv"),
        ("orders.csv", {}, "orders.csv"),
        ("lake/orders.parquet", {}, "lake/orders.parquet"),
    ],
)
def test_hive_table(folder, table, params, name):
    if name.endswith(".csv"):
        folder.save(name, "id\n7\n")
    else:
        folder.save_parquet(name, "SELECT 7 AS id")
    assert folder.read("hive", table, **params).rows[0][0] == 7


@pytest.mark.parametrize("table", ["v=2/t", "v=2/t/**/*.{}", "v=2/t/day=*"])
@pytest.mark.parametrize("source_type", ["csv", "json", "parquet"])
def test_partition_folders_become_columns(folder, source_type, table):
    folders = [
        "day=2024-01-05/n=1/zip=00123/city=S%C3%A3o%20Paulo",
        "day=2024-01-06/n=__HIVE_DEFAULT_PARTITION__/zip=75001/city=O'Fallon",
    ]
    for number, partition in enumerate(folders):
        name = f"v=2/t/{partition}/part.{source_type}"
        if source_type == "parquet":
            folder.save_parquet(name, f"SELECT {number}::BIGINT AS id")
        else:
            folder.save(name, f"id\n{number}\n" if source_type == "csv" else f'{{"id": {number}}}')
    folder.save("v=2/t/_SUCCESS", "")
    assert folder.read(source_type, table.format(source_type)) == Table(
        {"id": "BIGINT", "day": "DATE", "n": "BIGINT", "zip": "VARCHAR", "city": "VARCHAR"},
        [
            (0, date(2024, 1, 5), 1, "00123", "São Paulo"),
            (1, date(2024, 1, 6), None, "75001", "O'Fallon"),
        ],
    )


def test_partitions_follow_their_files_across_layouts(folder):
    for month, content in enumerate(["a,b\n1,x\n", "", "b,a\ny,3\n", "b,a\nz,4\n"], start=1):
        folder.save(f"t/month=0{month}/b=ignored/part.csv", content)
    table = folder.read("csv", "t", types={"month": "int"})
    assert table.rows == [(1, "x", 1), (3, "y", 3), (4, "z", 4)]


def test_delta_table_is_not_read_as_plain_files(folder):
    folder.save("t/_delta_log/0.json", "")
    with pytest.raises(BuildError, match="Delta table"):
        located(folder, "parquet", "t")


@pytest.mark.parametrize("params", [{"encoding": "hex"}, {"skip": "-1"}, {"delimiter": '"'}])
def test_unusable_option(params):
    with pytest.raises(ValidationError, match=next(iter(params))):
        FileOptions(**params)


def test_locating_loads_no_engine(folder):
    folder.save("in.csv", "")
    script = (
        "import pathlib, sys\n"
        "from seeknal_dagster.connectors.files import FileOptions, locate\n"
        "locate('csv', 'in.csv', FileOptions(), pathlib.Path(sys.argv[1]))\n"
        "assert 'duckdb' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, folder.root], check=True)
