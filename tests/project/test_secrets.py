"""Environment values and passwords reach nothing that is stored or shown."""

import sqlite3
import zlib

import pytest

from tests.dagster_runs import run_job

SECRET = "s3cr'et-0123456789-abcdefghij-0123456789"
PARTS = ["s3cr", "abcdefghij"]


def stored_text(project):
    files = [
        path
        for folder in ("target", "warehouse")
        for path in (project.root / folder).rglob("*")
        if path.is_file() and path.suffix != ".parquet"
    ]
    with sqlite3.connect(project.root / "warehouse/_seeknal/state.sqlite") as state:
        snapshots = [
            zlib.decompress(blob) for (blob,) in state.execute("SELECT content FROM snapshots")
        ]
    return b"".join([*(path.read_bytes() for path in files), *snapshots]).decode("latin-1")


def assert_hidden(text):
    assert not [part for part in PARTS if part in text]


@pytest.fixture
def leaky(project, monkeypatch):
    monkeypatch.setenv("TOKEN", SECRET)
    padding = "'" + "x" * 200 + "'"
    project.transform("shows", "SELECT '{{ env:TOKEN }}' AS token")
    project.transform("passes_on", "FROM input_0", "transform.shows")
    project.transform("casts", "SELECT CAST('{{ env:TOKEN }}' AS INTEGER)")
    project.transform(
        "excerpt", f"SELECT {padding}, '{{{{ env:TOKEN }}}}', 123456789012, nope, {padding}"
    )
    project.node("source.path", source="csv", table="{{ env:TOKEN }}/a.csv")
    project.transform(
        "written", "SELECT length('{{ password }}') AS n", params={"password": "abcdefghij"}
    )
    return project


def test_command_line(leaky):
    results = [leaky.cli("parse"), leaky.run(code=1), leaky.cli("plan"), leaky.cli("history")]
    results += [leaky.cli("dry-run", "shows"), leaky.cli("dry-run", "casts", code=1)]
    assert "{{ env:TOKEN }}" in results[1].nodes["transform.casts"]["error"]
    assert_hidden("".join(result.out + result.err for result in results))
    assert_hidden(stored_text(leaky))
    assert leaky.rows("transform.passes_on") == [(SECRET,)]


def test_dagster(leaky, capfd):
    result = run_job(leaky.root, succeeds=False)
    assert_hidden(repr(result.all_events))
    assert_hidden("".join(capfd.readouterr()))


def test_a_secret_run_parameter_is_not_recorded_and_is_asked_for_again(project):
    project.transform("t", "SELECT length('{{ api_key }}') AS n")
    run_id = project.run("--param", f"api_key={SECRET}").json["run_id"]
    assert_hidden(stored_text(project))
    assert "--param api_key=VALUE" in project.cli("rerun", run_id, code=2).err
    project.cli("rerun", run_id, "--param", "api_key=four")
    assert project.rows("transform.t", "--env", f"rerun-{run_id}") == [(4,)]


def test_a_rerun_takes_a_written_password_from_todays_project(project):
    project.transform(
        "t", "SELECT length('{{ password }}') AS n", params={"password": "abcdefghij"}
    )
    run_id = project.run().json["run_id"]
    project.transform("t", "SELECT 0 AS n", params={"password": "new"})
    project.cli("rerun", run_id)
    assert project.rows("transform.t", "--env", f"rerun-{run_id}") == [(3,)]


def test_an_error_before_a_mask_shows_no_value(project):
    project.source("people", "card\nabcdefghij\n")
    steps = [
        {"derive": {"columns": {"n": "CAST(card AS INTEGER)"}}},
        {"mask": {"columns": ["card"], "method": "hash"}},
    ]
    project.node("transform.masked", ["source.people"], steps=steps)
    result = project.run(code=1)
    assert_hidden(result.out + result.err)
