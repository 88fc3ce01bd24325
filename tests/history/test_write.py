"""Appending and upserting."""


def test_append_adds_each_load_once(project):
    project.source("a", "k\n1\n")
    project.transform("t", "FROM input_0", "source.a", write={"mode": "append"})
    project.run()
    project.source("a", "k\n2\n")
    project.run()
    project.run("--full")
    assert project.rows("transform.t") == [(1,), (2,)]
    project.edit("seeknal/transform.t.yml", "FROM input_0", "SELECT k, 5 AS v FROM input_0")
    project.run()
    assert project.rows("transform.t") == [(1, None), (2, 5)]
    project.transform("t", "FROM input_0", "source.a", write={"mode": "upsert", "keys": "k"})
    assert "--reset" in project.run(code=1).out


def test_upsert_replaces_matches_and_keeps_the_rest(project):
    project.source("a", "k,v\n1,a\n2,b\n")
    project.transform("t", "FROM input_0", "source.a", write={"mode": "upsert", "keys": "k"})
    project.run("--date", "2026-02-01")
    project.source("a", "k,v\n2,c\n3,d\n")
    project.run("--date", "2026-01-01")
    assert sorted(project.rows("transform.t")) == [(1, "a"), (2, "c"), (3, "d")]


def test_a_dimension_follows_its_columns(project):
    project.transform("t", None, "source.a", steps=[{"scd": {"type": 2, "keys": "k"}}])
    for day, csv in enumerate(["k,v\n1,a\n", "k,v,w\n1,a,x\n", "k,w\n1,y\n"], 1):
        project.source("a", csv)
        project.run("--date", f"2026-01-0{day}")
    found = project.rows("SELECT v, w, is_current FROM transform.t ORDER BY start_date")
    assert found == [("a", None, False), ("a", "x", False), (None, "y", True)]
