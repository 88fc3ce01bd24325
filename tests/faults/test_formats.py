"""Warehouses from other releases, and damaged ones."""

import shutil
import sqlite3
from pathlib import Path

import pytest

from tests.projects import Project


def state_file(project):
    return project.root / "warehouse/_seeknal/state.sqlite"


def from_the_future(path):
    with sqlite3.connect(path) as state:
        state.execute("PRAGMA user_version = 99")
    state.close()


def overwritten_in_the_middle(path):
    content = path.read_bytes()
    path.write_bytes(content[:4096] + b"\xff" * (len(content) - 4096))


@pytest.mark.parametrize(
    ("harm", "words"),
    [
        (from_the_future, "Upgrade seeknal-dagster"),
        (lambda path: path.write_bytes(b"not a database" * 99), "Restore its folder from a backup"),
        (overwritten_in_the_middle, "Restore its folder from a backup"),
        (lambda path: path.write_bytes(b""), "missing or empty"),
        (Path.unlink, "missing or empty"),
    ],
    ids=["newer", "garbage", "pages", "emptied", "deleted"],
)
def test_it_is_refused_and_left_alone(project, harm, words):
    project.transform("t", "SELECT 1")
    project.run()
    harm(state := state_file(project))
    before = project.data_files(), state.exists() and state.read_bytes()
    for command in (["run", "--full"], ["plan"], ["gc"], ["query", "FROM transform.t"]):
        assert words in project.cli(*command, code=2).err
    assert (project.data_files(), state.exists() and state.read_bytes()) == before


def test_a_warehouse_of_format_1_opens_whole(tmp_path):
    """The fixture was written by the first release. Never write it again."""
    old = Project(shutil.copytree(Path(__file__).with_name("cases") / "format_1", tmp_path / "old"))
    versions = "SELECT id, tier, is_current FROM transform.versions ORDER BY id, start_date"
    assert old.rows(versions) == [(1, "a", False), (1, "b", True), (2, "a", False)]
    assert old.rows("SELECT count(*) FROM transform.log") == [(3,)]
    assert old.rows("SELECT big::VARCHAR, span::VARCHAR FROM transform.types") == [
        ("9007199254740993", "-1 day")
    ]
    assert old.rows("transform.days") == [("2026-01-01",), ("2026-01-02",)]
    assert old.rows("SELECT count(*) FROM transform.only_in_dev", "--env", "dev") == [(1,)]

    old.run("--full")
    assert old.rows("SELECT count(*) FROM transform.log") == [(3,)]
    old.write("data/customers.csv", "id,tier\n1,c\n")
    old.run()
    assert old.rows(versions) == [(1, "a", False), (1, "b", False), (1, "c", True), (2, "a", False)]


def test_dated_and_patched_histories_of_format_1_go_on(tmp_path):
    """Never write this fixture again either. Its dated node has no table of recent rows."""
    cases = Path(__file__).with_name("cases")
    old = Project(shutil.copytree(cases / "format_1_histories", tmp_path / "old"))
    patched = "SELECT id, units, is_current FROM transform.patched ORDER BY id, start_date"
    closed = [(1, 1, False), (1, 10, True), (2, 2, True), (3, 3, False)]
    assert old.rows(patched) == [*closed, (4, 4, True)]

    old.write("data/stock.csv", "id,units\n1,10\n2,2\n4,5\n")
    old.write("data/customers.csv", "id,tier,since\n1,b,2026-01-07\n2,c,2026-01-03\n")
    old.run()
    assert old.rows(patched) == [*closed, (4, 4, False), (4, 5, True)]
    dated = old.rows(
        "SELECT id, tier, day(start_date) FROM transform.dated ORDER BY id, start_date"
    )
    assert dated == [(1, "a", 1), (1, "b", 5), (2, "a", 1), (2, "c", 3), (2, "a", 5), (3, "a", 1)]
