"""Seeknal's own results, with every node that can run on Spark running there."""

import json

import pytest

from tests.conformance.test_conformance import CASES, Case
from tests.spark.support import engines

pytestmark = pytest.mark.spark


def test_every_case_gives_seeknals_results_and_most_sql_runs_on_spark(spark, tmp_path, subtests):
    transforms = {}
    for name in sorted(path.name for path in CASES.iterdir()):
        with subtests.test(name), pytest.MonkeyPatch.context() as monkeypatch:
            case = Case(name, tmp_path)
            for variable, value in case.facts["env"].items():
                monkeypatch.setenv(variable, value)
            arguments = "--engine", "spark", "--params", json.dumps(case.facts["params"])
            result = case.run(*arguments, code=1 if case.failing_rules else 0)
            for id in sql_transforms(case):
                transforms[name, id] = result.nodes[id]["metrics"]

            assert result.built == result.nodes.keys() - case.failing_rules
            verdicts = {id: result.nodes[id]["verdict"] for id in case.facts["checks"]}
            assert verdicts == case.facts["checks"]
            for id, verdicts in case.facts.get("audits", {}).items():
                assert [each["verdict"] for each in result.nodes[id]["checks"].values()] == verdicts
            for id in result.built:
                if id.startswith(("rule.", "profile.", "aggregation.")):
                    assert engines(result)[id] == "spark", result.nodes[id]
            case.assert_tables_and_files()
    elsewhere = {key: said for key, said in transforms.items() if said["engine"] != "spark"}
    assert 1 - len(elsewhere) / len(transforms) >= 0.9, elsewhere


def sql_transforms(case):
    nodes = json.loads((case.expected / "manifest.json").read_text())["nodes"]
    return [
        id
        for id, node in nodes.items()
        if id.startswith("transform.") and not node["file_path"].endswith(".py")
    ]
