"""The SQL of real projects translates."""

import json
import shutil
from pathlib import Path

from seeknal_dagster.dialects.to_spark import Untranslatable, translate
from seeknal_dagster.kinds import transform
from seeknal_dagster.kinds.sql import scripts
from tests.projects import Project

ROOT = Path(__file__).parents[2]


def test_all_transforms_but_scripts_translate(tmp_path, monkeypatch):
    translated, refused = [], []

    def translate_and_run(context, sql):
        tables = {id: table.columns for id, table in context.tables.items()}
        aliases = scripts.input_aliases(context.node)
        tables |= {alias: tables[id] for alias, id in aliases.items() if id in tables}
        try:
            translated.append(
                translate(scripts.with_input_names(context.node, sql, "duckdb"), tables)
            )
        except Untranslatable as refusal:
            refused.append((sql, refusal.construct))
        return scripts.run_script(context, sql)

    monkeypatch.setattr(transform, "run_script", translate_and_run)
    for folder in [ROOT / "example_project", *(ROOT / "tests/conformance/cases").iterdir()]:
        case = folder / "expected" / "case.json"
        facts = json.loads(case.read_text()) if case.exists() else {"env": {}, "params": {}}
        for name, value in facts["env"].items():
            monkeypatch.setenv(name, value)
        unbuilt = shutil.ignore_patterns("_seeknal", "target")
        project = Project(shutil.copytree(folder, tmp_path / folder.name, ignore=unbuilt))
        project.run("--params", json.dumps(facts["params"]), code=None)

    assert [found for found in refused if not scripts.is_script(found[0], "duckdb")] == []
    assert len(translated) >= max(35, 9 * len(refused))
