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
