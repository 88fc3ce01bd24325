"""Whole projects, against the results that Seeknal itself gave."""

import csv
import json
import shutil
from collections import defaultdict
from pathlib import Path

import duckdb
import pytest

from seeknal_dagster import build_definitions
from tests.dagster_runs import failures, key_of, run_job
from tests.projects import Project

CASES = Path(__file__).with_name("cases")
NARROWER = {"DOUBLE": {"HUGEINT"}, "TIMESTAMP": {"DATE"}}


class Case(Project):
    def __init__(self, name, folder):
        self.expected = CASES / name / "expected"
        self.facts = json.loads((self.expected / "case.json").read_text())
        self.root = Path(shutil.copytree(CASES / name, folder / name))

    @property
    def failing_rules(self):
        return {id for id, verdict in self.facts["checks"].items() if verdict == "fail"}

    def assert_tables_and_files(self):
        for id, types in self.facts["types"].items():
            self._assert_table(id, types)
        for expected in (self.expected / "files").rglob("*.*"):
            written = self.root / expected.relative_to(self.expected / "files")
            assert sorted(read_records(written), key=str) == sorted(read_records(expected), key=str)

    def _assert_table(self, id, types):
        described = self.rows(f"SELECT column_name, column_type FROM (DESCRIBE {id})")
        assert [name for name, _ in described] == list(types), id
        for name, type in described:
            assert type in {types[name], *NARROWER.get(types[name], ())}, (id, name)

        actual = self.root / "actual.parquet"
        casts = ", ".join(f'CAST("{name}" AS {type})' for name, type in types.items())
        self.cli("query", f"SELECT {casts} FROM {id}", "--output", actual)
        expected = duckdb.connect().execute(
            "FROM read_csv(?, columns = ?, header = true, allow_quoted_nulls = false) ORDER BY ALL",
            [str(self.expected / f"{id}.csv"), types],
        )
        found = duckdb.connect().execute("FROM read_parquet(?) ORDER BY ALL", [str(actual)])
        for row, wanted in zip(found.fetchall(), expected.fetchall(), strict=True):
            if id.startswith("profile."):
                row, wanted = profile_row(*row), profile_row(*wanted)
            assert list(row) == [close_to(value) for value in wanted], id


def close_to(value):
    return pytest.approx(value, rel=1e-9) if isinstance(value, float) else value


def profile_row(column, metric, value, detail):
    is_number = value and value.lstrip("-").replace(".", "", 1).isdigit()
    return column, metric, float(value) if is_number else value, detail and json.loads(detail)


def read_records(path):
    text = path.read_text()
    if path.suffix == ".csv":
        return list(csv.DictReader(text.splitlines()))
    return json.loads(text) if path.suffix == ".json" else list(map(json.loads, text.splitlines()))


@pytest.fixture(params=sorted(path.name for path in CASES.iterdir()))
def case(request, tmp_path, monkeypatch):
    case = Case(request.param, tmp_path)
    for name, value in case.facts["env"].items():
        monkeypatch.setenv(name, value)
    return case


def test_manifest_has_seeknals_nodes_and_edges(case):
    case.cli("parse")
    ours = json.loads((case.root / "target" / "manifest.json").read_text())
    theirs = json.loads((case.expected / "manifest.json").read_text())
    assert ours["metadata"]["project"] == theirs["metadata"]["project"]
    assert sorted(ours["edges"], key=str) == sorted(theirs["edges"], key=str)
    assert ours["nodes"].keys() == theirs["nodes"].keys()
    for id, node in theirs["nodes"].items():
        assert ours["nodes"][id].keys() == node.keys()
        for key in ("id", "name", "type", "tags", "columns", "file_path"):
            assert ours["nodes"][id][key] == node[key], (id, key)


def test_command_line(case):
    arguments = "--params", json.dumps(case.facts["params"])
    result = case.run(*arguments, code=1 if case.failing_rules else 0)
    assert result.built == result.nodes.keys() - case.failing_rules
    assert {id: result.nodes[id]["verdict"] for id in case.facts["checks"]} == case.facts["checks"]
    for id, verdicts in case.facts.get("audits", {}).items():
        assert [check["verdict"] for check in result.nodes[id]["checks"].values()] == verdicts
    case.assert_tables_and_files()

    again = case.run(*arguments, code=result.code)
    assert {id for id in again.built if not id.startswith("rule.")} == set()


@pytest.mark.slow
def test_dagster(case):
    result = run_job(case.root, succeeds=not case.failing_rules, params=case.facts["params"])
    assert failures(result).keys() == case.failing_rules
    verdicts = defaultdict(list)
    for check in result.get_asset_check_evaluations():
        verdicts[".".join(check.asset_key.path)].append(check.metadata["verdict"].value)
        assert check.passed == (check.metadata["verdict"].value == "pass")
    rules = {id: [verdict] for id, verdict in case.facts["checks"].items()}
    assert verdicts == rules | case.facts.get("audits", {})
    case.assert_tables_and_files()

    afterwards = case.run("--params", json.dumps(case.facts["params"]), code=None)
    assert {id for id in afterwards.built if not id.startswith("rule.")} == set()


@pytest.mark.slow
def test_dagster_from_the_manifest_that_seeknal_wrote(case):
    manifest = json.loads((case.expected / "manifest.json").read_text())
    for node in manifest["nodes"].values():
        node["file_path"] = f"/home/analyst/seeknal/{case.root.name}/{node['file_path']}"
    path = case.write("target/manifest.json", json.dumps(manifest).encode())

    defs = build_definitions(path)
    edges = {
        (dep.asset_key, spec.key) for spec in defs.resolve_all_asset_specs() for dep in spec.deps
    }
    assert edges == {(key_of(edge["from"]), key_of(edge["to"])) for edge in manifest["edges"]}
    run_job(defs, succeeds=not case.failing_rules, params=case.facts["params"])
    case.assert_tables_and_files()
