"""Dimensions under a series of loads, against a plain model."""

import random

import pytest


def load(project, day, rows, code=0, **scd):
    values = ", ".join(f"({k}, {v})" for k, v in rows).replace("None", "NULL")
    sql = f"SELECT k::INT AS k, v::INT AS v FROM (VALUES {values}) t(k, v)"
    project.transform("d", sql, steps=[{"scd": {"type": 2, "keys": ["k"], **scd}}])
    return project.run("--full", "--date", f"2026-01-{day:02}", code=code)


@pytest.mark.parametrize("kind", [1, 2, 3, 4])
def test_generated_loads_agree_with_a_model(project, kind):
    draw, current, closed = random.Random(kind), {}, []
    for day in range(1, 7):
        rows = {k: draw.choice([None, 1, 2]) for k in draw.sample([None, 1, 2, 3], 3)}
        load(project, day, rows.items(), type=kind, deletes="close")
        before, current = current, {}
        for k, v in rows.items():
            old = before.get(k)
            current[k] = old if old and old[0] == v else (v, day, old[0] if old else None)
        closed += [(k, *old[:2], day) for k, old in before.items() if current.get(k) != old]
    load(project, 6, rows.items(), type=kind, deletes="close")

    def check(items, table, expected):
        found = project.rows(f"SELECT k, v, {items} FROM transform.{table}")
        assert sorted(found, key=repr) == sorted(expected, key=repr)

    opened = [(k, v, day, None) for k, (v, day, _) in current.items()]
    if kind == 1:
        check("0", "d", [(k, v, 0) for k, v in rows.items()])
    elif kind == 2:
        check("day(start_date), day(end_date)", "d", closed + opened)
    elif kind == 3:
        check("prev_v", "d", [(k, v, old) for k, (v, _, old) in current.items()])
    else:
        check("day(effective_date), NULL", "d", opened)
        check("day(effective_date), day(end_date)", "d_history", closed)


def test_refused_loads_lose_nothing(project):
    load(project, 2, [(1, 1)])
    assert "(7,)" in load(project, 3, [(7, 1), (7, 2)], code=1).out
    assert "before the newest" in load(project, 1, [(1, 2)], code=1).out
    assert "--reset" in load(project, 3, [(1, 2)], code=1, type=1).out
    assert project.rows("SELECT k, v, is_current FROM transform.d") == [(1, 1, True)]
