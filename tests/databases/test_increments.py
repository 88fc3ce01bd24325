import random

import pytest

from tests.databases.support import connect_to, error_of, read_table, texts_of, types_of

FRESHNESS = {"time_column": "seen"}


def add(server, *rows):
    """Each row is an id and a day of January, or None."""
    values = (f"({id}, " + (f"'2024-01-{day:02} 10:00')" if day else "NULL)") for id, day in rows)
    server.execute(f"INSERT INTO t (id, seen) VALUES {', '.join(values)}")


def ids(project, *arguments):
    return [id for (id,) in project.rows("SELECT id FROM source.t ORDER BY id", *arguments)]


@pytest.fixture
def events(project, pg):
    pg.execute("CREATE TABLE t (id int, seen timestamptz)")
    read_table(project, freshness=FRESHNESS)
    return pg


def test_only_new_rows_are_read_and_children_see_all(project, events):
    project.transform("count", "SELECT count(*) FROM input_0", "source.t")
    add(events, (1, 1), (2, 1), (3, 2), (4, None))
    project.run()
    settled = {file for file in project.data_files() if "source" in file.name}
    add(events, (5, 2), (3, 2), (6, None), (7, 3))
    assert project.run().nodes["source.t"]["metrics"]["rows read"] == 6
    assert ids(project) == [1, 2, 3, 3, 4, 5, 6, 7]
    assert project.rows("transform.count") == [(8,)]
    assert project.run().built == {"source.t"}
    project.cli("gc")
    assert settled & set(project.data_files())
    assert len(ids(project)) == 8


@pytest.mark.parametrize(
    ("fixture", "source"),
    [("pg", "postgresql"), ("mysql", "mysql"), ("maria", "mysql"), ("maria", "starrocks")],
)
def test_any_series_of_loads_equals_the_table(project, request, fixture, source):
    server, chance, day, count = request.getfixturevalue(fixture), random.Random(6), 1, 0
    type = "timestamp" if fixture == "pg" else "datetime(6)"
    server.execute(f"CREATE TABLE t (id int, seen {type})")
    read_table(project, source, freshness=FRESHNESS)
    for _ in range(12):
        for _ in range(chance.randrange(3)):
            day, count = day + chance.randrange(2), count + 1
            add(server, (count // 2, chance.choice([day, day, None])))
        if chance.random() < 0.3:
            server.execute(f"UPDATE t SET seen = '2024-01-{day:02} 10:00' WHERE seen IS NULL")
        project.run(*["--full"] * chance.randrange(2))
        assert ids(project) == [id for (id,) in server.rows("SELECT id FROM t ORDER BY id")]


def test_rows_outlive_a_purge_until_a_reset(project, events):
    add(events, (1, 1), (2, 2))
    project.run()
    events.execute("TRUNCATE t")
    project.run("--full")
    add(events, (3, 3))
    project.run()
    assert ids(project) == [1, 2, 3]
    project.run("--reset", "source.t")
    assert ids(project) == [3]


def test_a_row_in_the_future_hides_no_later_arrival(project, events):
    events.execute("INSERT INTO t VALUES (1, 'infinity'), (2, '9999-12-31'), (3, '2024-01-01')")
    project.run()
    add(events, (4, 5))
    project.run()
    assert ids(project) == [1, 2, 3, 4]


def test_steps_see_every_row_and_may_be_edited(project, events):
    read_table(project, freshness=FRESHNESS, steps=[{"filter": "id > 1"}])
    add(events, (1, 1), (2, 2), (3, 3))
    project.run()
    events.execute("TRUNCATE t")
    project.cli("gc")
    add(events, (4, 4))
    total = {"aggregate": {"aggregations": {"id": "sum"}}}
    read_table(project, freshness=FRESHNESS, steps=[total])
    project.run()
    assert ids(project) == [10]


def test_columns_may_come_go_and_widen(project, events):
    events.execute("ALTER TABLE t ADD price numeric DEFAULT 1.125, ADD old text DEFAULT 'x'")
    add(events, (1, 1), (2, 2))
    project.run()
    events.execute(
        "DELETE FROM t WHERE id = 2",
        "ALTER TABLE t DROP old, ADD new int DEFAULT 7, ALTER id TYPE bigint,"
        " ALTER price SET DEFAULT 2.5",
    )
    add(events, (2**40, 3))
    project.run()
    assert texts_of(project, "(SELECT id, price, old, new FROM source.t)") == [
        ("1", "1.125", "x", None),
        ("2", "1.125", "x", None),
        (str(2**40), "2.500", None, "7"),
    ]
    events.execute("ALTER TABLE t ADD old int DEFAULT 1")
    project.run()
    assert types_of(project, "source.t")["old"] == "VARCHAR"
    events.execute("ALTER TABLE t DROP price, ADD price date DEFAULT '2024-01-01'")
    assert "--reset source.t" in error_of(project, "source.t")


def test_files_do_not_pile_up(project, events, monkeypatch):
    monkeypatch.setattr("seeknal_dagster.kinds.reading.increments._MOST_FILES", 2)
    for day in range(1, 8):
        add(events, (day, day))
        project.run()
    assert ids(project) == list(range(1, 8))
    project.cli("gc")
    assert len(project.data_files()) <= 3


def test_another_database_is_read_from_the_start(project, events):
    add(events, (1, 1), (2, 9))
    project.run()
    other = connect_to(project, events.new_database())
    other.execute("CREATE TABLE t (id int, seen timestamptz)")
    add(other, (3, 2))
    project.run()
    assert ids(project) == [3]


def test_an_environment_or_a_dry_run_leaves_the_mark(project, events):
    add(events, (1, 1))
    project.run()
    add(events, (2, 2), (3, 3))
    project.cli("dry-run", "source.t")
    project.run("--env", "dev")
    assert (ids(project), ids(project, "--env", "dev")) == ([1], [1, 2, 3])
    project.run()
    assert ids(project) == [1, 2, 3]


def test_an_unknown_time_column_is_named(project, events):
    read_table(project, freshness={"time_column": "sen"})
    assert "no column 'sen'. Did you mean: seen?" in error_of(project, "source.t")
