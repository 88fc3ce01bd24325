"""Old files go, but never from under anyone."""

from seeknal_dagster import SeeknalResource


def build(project, n, *arguments):
    project.transform("t", f"SELECT {n} AS n")
    project.run(*arguments)


def test_disk_use_stays_bounded(project):
    for n in range(5):
        build(project, n)
    assert len(project.data_files()) == 1


def test_a_reader_keeps_its_files_until_it_leaves(project):
    build(project, 1)
    with SeeknalResource(project.root).get_connection() as reader:
        build(project, 2)
        project.cli("gc")
        assert reader.sql("FROM transform.t").fetchall() == [(1,)]
    assert project.cli("gc").out.startswith("Removed 1 file ")
    assert project.rows("transform.t") == [(2,)]


def test_a_later_reader_does_not_keep_what_it_never_saw(project):
    build(project, 1)
    with SeeknalResource(project.root).get_connection():
        build(project, 2)
    with SeeknalResource(project.root).get_connection():
        project.cli("gc")
        assert len(project.data_files()) == 1


def test_an_environment_keeps_its_files_until_it_is_dropped(project):
    build(project, 1)
    project.run("--env", "dev")
    build(project, 2)
    project.cli("gc")
    assert project.rows("transform.t", "--env", "dev") == [(1,)]
    project.cli("gc", "--drop-env", "dev")
    assert len(project.data_files()) == 1


def test_other_peoples_files_are_left_alone(project):
    mine = project.write("warehouse/normals.parquet", "mine")
    build(project, 1)
    misplaced = project.write("warehouse/_seeknal/data/notes.txt", "mine")
    build(project, 2)
    assert mine.exists()
    assert misplaced.exists()
    assert (project.root / "warehouse/_seeknal/.gitignore").read_text() == "*\n"


def test_a_node_that_is_in_the_project_cannot_be_dropped(project):
    build(project, 1)
    assert "run --reset" in project.cli("gc", "--drop", "transform.t", code=2).err
