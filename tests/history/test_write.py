"""Appending, upserting, merging, and surrogate keys without `scd`."""

import pytest


def load(project, csv, *arguments, **keys):
    project.source("a", csv)
    project.transform("t", "SELECT * FROM input_0", "source.a", **keys)
    project.run(*arguments)
    return project.rows("FROM transform.t ORDER BY ALL")


def test_append_adds_each_load_once(project):
    append = {"write": {"mode": "append"}}
    for csv in ("k\n1\n", "k\n2\n", "k\n1\n"):
        load(project, csv, **append)
    assert load(project, "k\n1\n", "--full", **append) == [(1,), (1,), (2,)]
    project.edit("seeknal/transform.t.yml", "SELECT *", "SELECT k, 5 AS v")
    project.run()
    assert project.rows("transform.t") == [(1, None), (2, None), (1, 5)]
    project.transform("t", "FROM input_0", "source.a", write={"mode": "upsert", "keys": "k"})
    assert "--reset" in project.run(code=1).out


def test_a_parameter_that_the_node_uses_makes_another_load(project):
    project.transform("t", "SELECT '{{ today }}' AS day", write={"mode": "append"})
    for day in ("2025-01-01", "2025-01-02", "2025-01-02"):
        project.run("--full", "--date", day)
    assert project.rows("transform.t") == [("2025-01-01",), ("2025-01-02",)]


def test_a_parameter_given_in_place_of_its_default_makes_another_load(project):
    project.source("a", "k\n1\n")
    keys = {"write": {"mode": "append"}, "params": {"who": "own"}}
    project.transform("t", "SELECT '{{ who }}' AS who FROM input_0", "source.a", **keys)
    for arguments in ([], ["--param", "who=own"], ["--param", "who=given"], []):
        project.run("--full", *arguments)
    assert project.rows("transform.t") == [("own",), ("given",), ("own",)]


def test_a_large_input_in_another_order_is_the_same_load_under_full(project):
    project.transform("groups", "SELECT i FROM range(600_000) t(i) GROUP BY i")
    project.transform(
        "t", "SELECT count(*) AS n FROM input_0", "transform.groups", write={"mode": "append"}
    )
    project.run()
    project.edit("seeknal/transform.groups.yml", "range(600_000)", "range(599_999, -1, -1)")
    project.run("--full")
    assert project.rows("transform.t") == [(600_000,)]


def test_without_inputs_the_rows_identify_the_load(project):
    for sql in ("FROM range(3)", "FROM range(2, -1, -1)", "FROM range(1)"):
        project.transform("t", sql, write={"mode": "append"})
        project.run()
    assert len(project.rows("transform.t")) == 4


def test_upsert_replaces_matches_and_keeps_the_rest(project):
    upsert = {"write": {"mode": "upsert", "keys": "k"}}
    load(project, "k,v\n1,a\n2,b\n,n\n", "--date", "2026-02-01", **upsert)
    found = load(project, "k,v\n2,c\n3,d\n,m\n", "--date", "2026-01-01", **upsert)
    assert found == [(1, "a"), (2, "c"), (3, "d"), (None, "m")]


@pytest.mark.parametrize("dialect", ["duckdb", "spark"])
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"delete_when": "op = 'D'"}, [(2, 1, "U"), (3, 9, "U"), (4, 4, "I")]),
        ({"insert": False}, [(1, 0, "D"), (2, 1, "U"), (3, 9, "U")]),
        (
            {"update_when": "v > target.v"},
            [(1, 5, "I"), (2, 5, "I"), (3, 9, "U"), (4, 4, "I"), (5, 0, "D")],
        ),
        ({"update": ["v"]}, [(1, 0, "I"), (2, 1, "I"), (3, 9, "I"), (4, 4, "I"), (5, 0, "D")]),
    ],
)
def test_merge(project, options, expected, dialect):
    merge = {"write": {"mode": "merge", "keys": "k", **options}, "dialect": dialect}
    load(project, "k,v,op\n1,5,I\n2,5,I\n3,5,I\n", write={"mode": "upsert", "keys": "k"})
    changes = "k,v,op\n1,0,D\n2,1,U\n3,9,U\n4,4,I\n5,0,D\n"
    assert load(project, changes, **merge) == load(project, changes, "--full", **merge) == expected


@pytest.mark.parametrize(
    ("write", "expected"),
    [
        (None, [("a", 3), ("c", 2), ("c", 4)]),
        ({"mode": "append"}, [("a", 3), ("b", 1), ("c", 2), ("c", 4), ("c", 5)]),
    ],
)
def test_surrogate_keys_last_from_load_to_load(project, write, expected):
    steps = [{"surrogate_key": {"column": "sk", "strategy": "row_number", "order_by": "k"}}]
    assert load(project, "k\nc\nb\n", steps=steps, write=write) == [("b", 1), ("c", 2)]
    assert load(project, "k\nc\na\nc\n", steps=steps, write=write) == expected
    assert load(project, "k\nc\na\nc\n", "--full", steps=steps, write=write) == expected
