"""Dimensions under generated series of loads, against plain models."""

import random

import pytest

from tests.history.layouts import patch_small_tables

KEYS = [None, 1, 2, 3]


def load(project, day, rows, *, code=0, more_steps=(), **scd):
    """Each row is a key, a tracked value, an untracked one and the day it became true."""
    lines = (",".join("" if cell is None else str(cell) for cell in row) for row in rows)
    types = {"k": "INTEGER", "v": "INTEGER", "u": "INTEGER", "d": "INTEGER"}
    project.source("s", "\n".join(["k,v,u,d", *lines, ""]), params={"types": types})
    columns = "k, v, u, DATE '2024-12-31' + d AS since" if "effective" in scd else "k, v, u"
    steps = [{"scd": {"type": 2, "keys": ["k"], "track": ["v"], **scd}}, *more_steps]
    project.transform("d", f"SELECT {columns} FROM input_0", "source.s", steps=steps)
    return project.run("--date", f"2025-01-{day:02}", code=code)


def assert_history(project, kind, versions):
    """Each version is a key, both values, its first day, its last day or None, and the value before."""

    def check(items, table, expected):
        found = project.rows(f"SELECT k, v, u, {items} FROM transform.{table}")
        assert sorted(found, key=repr) == sorted(expected, key=repr)

    current = [version for version in versions if version[4] is None]
    if kind == 2:
        expected = [(*version[:5], version[4] is None) for version in versions]
        check("day(start_date), day(end_date), is_current", "d", expected)
    elif kind == 3:
        check("prev_v", "d", [(*version[:3], version[5]) for version in current])
    else:
        check("0", "d", [(*version[:3], 0) for version in current])
    if kind == 4:
        closed = [version[:5] for version in versions if version not in current]
        check("day(effective_date), day(end_date)", "d_history", closed)


def observe(versions, day, k, v, u):
    last = next((version for version in versions if version[0] == k and version[4] is None), None)
    if last and last[1] == v:
        last[2] = u
        return
    if last:
        last[4] = day
    versions.append([k, v, u, day, None, last[1] if last else None])


@pytest.mark.usefixtures("either_layout")
@pytest.mark.parametrize("deletes", ["close", "ignore"])
@pytest.mark.parametrize("kind", [1, 2, 3, 4])
def test_generated_loads_agree_with_a_model(project, kind, deletes, days=9):
    draw, versions = random.Random(f"{kind} {deletes}"), []
    for day in range(1, days):
        keys = draw.sample(KEYS, draw.randint(1, 4))
        rows = [(k, draw.choice([None, 1, 2]), draw.choice([0, 1]), day) for k in keys]
        load(project, day, rows, type=kind, deletes=deletes)
        for version in versions:
            if deletes == "close" and version[4] is None and version[0] not in keys:
                version[4] = day
        for k, v, u, _ in rows:
            observe(versions, day, k, v, u)
        if draw.random() < 0.3:
            project.run("--full")
        assert_history(project, kind, [tuple(version) for version in versions])


@pytest.mark.parametrize(
    ("seed", "either_layout"), [(0, "rewritten"), (1, "patched")], indirect=["either_layout"]
)
@pytest.mark.usefixtures("either_layout")
@pytest.mark.parametrize("kind", [1, 2, 3, 4])
@pytest.mark.slow
def test_dated_rows_give_one_history_in_any_order(project, kind, seed, loads=6):
    draw, arrived = random.Random(f"{kind} {seed}"), set()
    facts = [
        (k, draw.choice([None, 1, 1, 2]), draw.choice([0, 1]), d)
        for k in KEYS[:3]
        for d in range(1, 8)
    ]
    for _ in range(loads):
        rows = draw.choices(facts, k=draw.randint(1, 6))
        load(project, draw.randint(1, 28), rows, type=kind, effective="since")
        arrived.update(rows)
        versions = []
        for k, v, u, day in sorted(arrived, key=lambda row: row[3]):
            observe(versions, day, k, v, u)
        assert_history(project, kind, [tuple(version) for version in versions])


@pytest.mark.parametrize("kind", [1, 2, 3, 4])
@pytest.mark.slow
def test_dated_rows_that_arrive_in_order_agree_with_the_model(project, kind, monkeypatch):
    patch_small_tables(monkeypatch)
    draw, versions = random.Random(kind), []
    for day in range(1, 10):
        keys = draw.sample(KEYS, draw.randint(2, 4))
        rows = [(k, draw.choice([None, 1, 1, 1]), draw.choice([None, 0, 1]), day) for k in keys]
        load(project, day, rows, type=kind, deletes="close", effective="since")
        for version in versions:
            if version[4] is None and version[0] not in keys:
                version[4] = day
        for k, v, u, _ in rows:
            observe(versions, day, k, v, u)
        assert_history(project, kind, [tuple(version) for version in versions])


@pytest.mark.parametrize("options", [{}, {"effective": "since"}], ids=["undated", "dated"])
def test_present_absent_absent_present(project, options):
    stays, leaves = (1, 1, 0, 1), (2, 1, 0, 1)
    for day, rows in enumerate([[stays, leaves], [stays], [(1, 1, 0, "01")], [stays, leaves]], 1):
        load(project, day, rows, deletes="close", **options)
    assert_history(project, 2, [(1, 1, 0, 1, None), (2, 1, 0, 1, 2), (2, 1, 0, 4, None)])


def test_a_dated_column_that_is_dropped_and_comes_back_loses_no_value(project):
    scd = {"type": 2, "keys": ["k"], "track": ["v"], "effective": "since"}
    project.node("transform.d", ["source.s"], steps=[{"scd": scd}])
    for header, row in [
        ("v,u,w", "1,1,7,2025-01-01"),
        ("v,u,w", "1,1,,2025-01-02"),
        ("v,u,w", "2,1,8,2025-01-04"),
        ("v,u", "2,2,2025-01-04"),  # It takes the place of the row before.
        ("v,u", "2,3,2025-01-05"),
        ("v,u", "1,1,2025-01-01"),
        ("v,u,w", "3,3,9,2025-01-06"),
        ("v,u,w", "0,0,0,2024-12-31"),  # All the key's versions are worked out again.
    ]:
        project.source("s", f"k,{header},since\n1,{row}\n")
        project.run()
    versions = project.rows("SELECT v, u, w FROM transform.d ORDER BY start_date")
    assert versions == [(0, 0, 0), (1, 1, None), (2, 3, 8), (3, 3, 9)]


def test_refused_loads_lose_nothing(project):
    assert "such as: 7" in load(project, 2, [(7, 1, 0, 0), (7, 1, 0, 0)], code=1).out
    load(project, 2, [(1, 1, 0, 0)])
    assert "such as: NULL" in load(project, 3, [(None, 1, 0, 0), (None, 2, 0, 0)], code=1).out
    for repeated in (
        [(1, 1, 0, 0)] * 2,
        [(1, 1, 0, 0), (1, 2, 0, 0)],
        [(1, 1, 0, 0), *[(5, 1, 0, 0)] * 2],
    ):
        assert "more than once" in load(project, 3, repeated, deletes="close", code=1).out
    assert "before the newest" in load(project, 1, [(1, 2, 0, 0)], code=1).out
    assert "allow_empty" in load(project, 3, [], deletes="close", code=1).out
    assert "--reset" in load(project, 3, [(1, 2, 0, 0)], code=1, type=1).out
    assert "--reset" in load(project, 3, [(1, 2, 0, 0)], code=1, keys=["k", "u"]).out
    assert_history(project, 2, [(1, 1, 0, 2, None)])
    load(project, 3, [], deletes="close", allow_empty=True)
    assert_history(project, 2, [(1, 1, 0, 2, 3)])


def test_two_values_at_one_instant_are_refused(project):
    dated = {"effective": "since"}
    assert "such as: 1" in load(project, 9, [(1, 1, 0, 2), (1, 2, 0, 2)], code=1, **dated).out
    load(project, 9, [(1, 1, 0, 2)], **dated)
    assert "such as: 1" in load(project, 9, [(1, 2, 0, 2)], code=1, **dated).out
    assert "such as: 1" in load(project, 9, [(1, 1, 0, 2), (1, 1, 5, 2)], code=1, **dated).out
    assert "is NULL" in load(project, 9, [(1, 2, 0, None)], code=1, **dated).out


def test_counts_and_files(project):
    load(project, 1, [(k, 0, 0, 0) for k in range(10)], deletes="close")
    rows = [(k, int(k < 2), 0, 0) for k in range(7)] + [(k, 0, 0, 0) for k in range(10, 14)]
    metrics = load(project, 2, rows, deletes="close").nodes["transform.d"]["metrics"]
    assert metrics == {"rows_inserted": 4, "rows_changed": 2, "rows_closed": 3, "rows_unchanged": 5}
    [closed] = project.rows(
        "SELECT DISTINCT filename FROM read_parquet('"
        + str(project.data_files()[0].parent)
        + "/transform_d*', union_by_name = true) WHERE NOT is_current"
    )
    for day in (3, 4, 5):
        load(project, day, [(0, day, 0, 0)])
    assert closed[0] in map(str, project.data_files())


@pytest.mark.parametrize("options", [{}, {"effective": "since"}], ids=["undated", "dated"])
@pytest.mark.parametrize("strategy", ["monotonic", "row_number", "uuid"])
def test_a_surrogate_key_never_changes_and_is_never_reused(project, strategy, options):
    step = {"surrogate_key": {"column": "sk", "strategy": strategy, "order_by": ["k"]}}
    draw, seen = random.Random(strategy), set()
    for day in range(1, 5):
        rows = [(k, draw.choice([1, 2]), 0, day) for k in draw.sample(KEYS, 3)]
        load(project, day, rows, deletes="close", more_steps=[step], **options)
        project.run("--full")
        now = set(project.rows("SELECT sk, k, start_date FROM transform.d"))
        assert seen <= now
        assert len({sk for sk, _, _ in now} - {None}) == len(now)
        seen = now
