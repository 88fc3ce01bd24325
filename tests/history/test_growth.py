"""What keeps a load's cost apart from the size of the table and of its past."""

import pytest

from seeknal_dagster.kinds.history import patching, small_files
from tests.history.test_scd import assert_history, load


def files_of(project):
    return {file for file in project.data_files() if file.name.startswith("transform_d")}


def test_a_large_table_is_patched_until_a_quarter_of_it_has_changed(project):
    def change(rows):
        sql = f"SELECT i AS k, (i < {rows})::INT AS v FROM range({patching.SMALLEST_BASE}) t(i)"
        project.transform("s", sql)
        project.run()
        assert project.rows(
            "SELECT count(*), count(DISTINCT k), sum(v)::INT FROM transform.d WHERE is_current"
        ) == [(patching.SMALLEST_BASE, patching.SMALLEST_BASE, rows)]
        assert project.rows("SELECT count(end_date) FROM transform.d") == [(rows,)]

    project.node("transform.d", ["transform.s"], steps=[{"scd": {"type": 2, "keys": ["k"]}}])
    change(0)
    base = max(files_of(project), key=lambda file: file.stat().st_size)
    for rows in (10, 20, 30):
        change(rows)
    assert [file for file in files_of(project) if file.stat().st_size > 10_000] == [base]
    change(100_000)
    change(100_001)
    assert base not in files_of(project)


@pytest.mark.parametrize("options", [{}, {"effective": "since"}], ids=["undated", "dated"])
def test_an_ordinary_load_does_not_read_the_past(project, options):
    def next_day(day):
        load(project, day, [(1, day, 0, day)], deletes="close", **options)

    for day in (1, 2):
        next_day(day)
    early = files_of(project)
    for day in (3, 4):
        next_day(day)
    past = {file: file.read_bytes() for file in early & files_of(project)}
    assert past
    for file in past:
        file.write_bytes(b"unreadable")
    next_day(5)
    for file, content in past.items():
        file.write_bytes(content)
    versions = [(1, day, 0, day, day + 1 if day < 5 else None) for day in range(1, 6)]
    assert_history(project, 2, versions)


@pytest.mark.parametrize("options", [{}, {"effective": "since"}], ids=["undated", "dated"])
def test_the_small_files_of_a_history_are_merged(project, monkeypatch, options):
    monkeypatch.setattr(small_files, "MOST_SMALL_FILES", 3)
    counts = []
    for day in range(1, 11):
        load(project, day, [(1, day, 0, day)], **options)
        counts.append(len(files_of(project)))
    assert max(counts[7:]) <= max(counts[:7])
    versions = [(1, day, 0, day, day + 1 if day < 10 else None) for day in range(1, 11)]
    assert_history(project, 2, versions)


def test_merged_appends_keep_their_order_and_a_repeat_adds_nothing(project, monkeypatch):
    monkeypatch.setattr(small_files, "MOST_SMALL_FILES", 3)
    for number in range(8):
        project.transform("d", f"SELECT {number} AS k", write={"mode": "append"})
        project.run()
        project.run("--full")
    assert project.rows("transform.d") == [(number,) for number in range(8)]
    assert len(files_of(project)) <= 3
