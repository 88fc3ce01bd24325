import subprocess
import sys

import pytest

from seeknal_dagster.loading import load_project
from seeknal_dagster.planning.tasks import bind
from seeknal_dagster.project.parameters import RunParameters
from tests.projects import Project

USES_VALUE = """
@transform(inputs=["source.orders"])
def out(ctx):
    return pd.DataFrame({"value": [VALUE]})
"""
STEP = """
from seeknal_dagster import Step, register_step

@register_step("stamp")
class Stamp(Step):
    def compile(self, table):
        from marks import MARK
        return table.assign({"mark": f"'{MARK}{SUFFIX}'"})

SUFFIX = "!"
"""


@pytest.mark.parametrize(
    ("file", "statement"),
    [
        ("shared.py", "from shared import VALUE"),
        ("lib/deep/shared.py", "from lib.deep import shared\nVALUE = shared.VALUE"),
        ("seeknal/pipelines/_shared.py", "from _shared import VALUE"),
        ("seeknal/pipelines/_shared.py", "from ._shared import *"),
        ("seeknal/common/shared.py", "from seeknal.common.shared import VALUE"),
        ("lib/shared.py", "import sys\nsys.path.insert(0, 'lib')\nfrom shared import VALUE"),
        ("shared.py", "import importlib\nVALUE = importlib.import_module('sha' + 'red').VALUE"),
    ],
)
def test_project_modules_are_importable_and_watched(shop, monkeypatch, file, statement):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    shop.python(statement + USES_VALUE)
    for value in (1, 2):
        shop.write(file, f"VALUE = {value}\n")
        shop.run()
        assert shop.rows("transform.out") == [(value,)]


def test_nothing_of_a_project_stays_in_the_process(shop, monkeypatch):
    theirs = type(sys)("seeknal")
    monkeypatch.setitem(sys.modules, "seeknal", theirs)
    shop.write("shared.py", "VALUE = 1\n")
    shop.python("from shared import VALUE" + USES_VALUE)
    finders, path = list(sys.meta_path), list(sys.path)
    shop.run()
    assert sys.modules["seeknal"] is theirs
    assert [name for name in sys.modules if name.startswith(("seeknal.", "shared"))] == []
    assert sys.path == path
    assert [f for f in sys.meta_path if f not in finders and "seeknal" in repr(f)] == []


def test_a_pipeline_file_does_not_hide_a_library(shop):
    shop.write("seeknal/pipelines/calendar.py", "")
    shop.write("seeknal/pipelines/yaml.py", "")
    shop.python(
        "import calendar, yaml\nVALUE = calendar.isleap(yaml.safe_load('2024'))" + USES_VALUE
    )
    shop.run()
    assert shop.rows("transform.out") == [(True,)]


def test_importing_another_pipeline_file_does_not_repeat_its_nodes(shop):
    shop.python(
        "VALUE = 4" + USES_VALUE.replace("def out", "def base"), "seeknal/pipelines/base.py"
    )
    shop.python("from base import VALUE" + USES_VALUE)
    assert shop.run().built == {"source.orders", "transform.base", "transform.out"}


def test_an_unchanged_project_loads_without_its_files_or_pandas(shop):
    shop.python("open('imports.txt', 'a').write('x')\nVALUE = 1" + USES_VALUE)
    shop.run()
    imports = (shop.root / "imports.txt").read_text()
    script = (
        "import sys, atexit; from seeknal_dagster.cli.app import main\n"
        "atexit.register(lambda: print('pandas' in sys.modules)); main(['run'])"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=shop.root, capture_output=True)
    assert (done.returncode, done.stdout.split()[-1]) == (0, b"False")
    assert (shop.root / "imports.txt").read_text() == imports


@pytest.mark.parametrize(
    "damage", [lambda text: text[:40], lambda text: "7", lambda t: t.replace("out", "odd")]
)
def test_a_damaged_cache_is_harmless(shop, damage):
    shop.python("VALUE = 1" + USES_VALUE)
    shop.run()
    cache = shop.root / "target/cache/python_nodes.json"
    cache.write_text(damage(cache.read_text()))
    assert shop.run().nodes["transform.out"]["status"] == "unchanged"


def test_what_a_decorator_takes_from_the_environment_is_fresh_and_never_stored(shop, monkeypatch):
    shop.python("""
        import os
        REGION = os.environ["SHOP_REGION"]

        @transform(inputs=["source.orders"], region=f"eu-{REGION}")
        def out(ctx):
            return pd.DataFrame([ctx.params])
    """)
    shop.python(
        "@transform(password='opensesame')\ndef other(ctx): return ctx.ref('source.orders')",
        "seeknal/other.py",
    )
    for region in ("northern", "southern"):
        monkeypatch.setenv("SHOP_REGION", region)
        shop.run()
        assert shop.rows("transform.out") == [(f"eu-{region}",)]
    shop.cli("parse")
    stored = b"".join(f.read_bytes() for f in (shop.root / "target").rglob("*") if f.is_file())
    assert b"transform.out" in stored
    assert b"southern" not in stored
    assert b"opensesame" not in stored


def with_plugin(project, mark):
    project.write("seeknal.yml", "plugins: [own_steps]\n")
    project.write("own_steps.py", STEP)
    project.write("marks.py", f"MARK = {mark!r}\n")
    project.transform("out", "SELECT 1 AS id", steps=["stamp"])
    return project


def test_a_plugins_step_is_rebuilt_after_an_edit_and_rerun_as_it_was(project):
    run_id = with_plugin(project, "a").run().json["run_id"]
    project.edit("marks.py", "'a'", "'b'")
    project.edit("own_steps.py", '"!"', '"?"')
    assert project.plan() == {"transform.out": ["own_steps.py changed", "marks.py changed"]}
    project.run()
    assert project.rows("transform.out") == [(1, "b?")]
    project.cli("rerun", run_id)
    assert project.rows("transform.out", "--env", f"rerun-{run_id}") == [(1, "a!")]


def test_two_projects_in_one_process_keep_their_own_steps(tmp_path):
    one, other = (with_plugin(Project(tmp_path / name), name) for name in ("one", "other"))
    other.edit("own_steps.py", "class Stamp", "class OtherStamp")
    loaded = [load_project(each.root) for each in (one, other)]
    steps = [bind(each, RunParameters()).tasks["transform.out"].spec.steps for each in loaded]
    assert [type(step).__name__ for [step] in steps] == ["Stamp", "OtherStamp"]
    one.write("seeknal.yml", "name: one\n")
    assert "Unknown step 'stamp'" in one.cli("parse", code=2).err


def test_a_plugin_that_fails_is_a_fault(project):
    with_plugin(project, "a").write("own_steps.py", "\n1 / 0\n")
    assert "own_steps.py:2: A module under `plugins`" in project.cli("parse", code=2).err


def test_a_udf_is_importable_and_its_edit_rebuilds(shop):
    udf = {"function": "udfs:bump", "inputs": ["amount"], "output": "amount", "returns": "int"}
    shop.node("transform.out", ["source.orders"], steps=[{"udf": {"type": "python", **udf}}])
    for step in (1, 2):
        shop.write("udfs.py", f"def bump(x):\n    print('bumping')\n    return x + {step}\n")
        assert "transform.out" in shop.run().built
        assert shop.rows("SELECT amount FROM transform.out") == [(10 + step,), (20 + step,)]


def test_an_import_shows_no_environment_value(shop):
    shop.write(".env", "SHOP_KEY=hunter2hunter2\n")
    shop.python("import os\nKEY = os.environ['SHOP_KEY']\nprint(KEY)\nint(KEY)")
    fault = shop.fault()
    assert "invalid literal for int() with base 10: '{{ env:SHOP_KEY }}'" in fault
    assert "hunter2" not in fault
