"""The package as someone else gets it: outside the checkout, with no extras and no Java."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.live.server import dagster_dev
from tests.projects import CHECKOUT, Project, cli

pytestmark = pytest.mark.slow

UV = [sys.executable, "-m", "uv"]
BIN = Path(sys.executable).parent


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def as_wheel(folder):
    call(*UV, "build", "--wheel", "--out-dir", folder, CHECKOUT)
    return next(folder.glob("*.whl"))


def as_git_url(folder):
    shutil.copytree(CHECKOUT / "seeknal_dagster", folder / "seeknal_dagster")
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(CHECKOUT / name, folder)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Test"]):
        call(*git, *arguments, cwd=folder)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("package", [as_wheel, as_git_url])
def test_init_and_run(package, tmp_path):
    source, venv = package(tmp_path / "package"), tmp_path / "venv"
    call(*UV, "venv", "--python", sys.executable, venv)
    call(*UV, "pip", "install", "--python", venv, "-c", CHECKOUT / "constraints.txt", source)
    assert not list(venv.glob("lib/*/site-packages/pyspark"))

    bare = {"cwd": tmp_path, "env": {"PATH": str(venv / "bin"), "HOME": str(tmp_path)}}
    call(venv / "bin/seeknal-dagster", "init", "shop", **bare)
    assert "3 built" in call(venv / "bin/seeknal-dagster", "run", "--path", "shop", **bare)
    call(
        venv / "bin/dagster",
        "job",
        "execute",
        "-f",
        "shop/definitions.py",
        "-j",
        "seeknal_all",
        **bare,
    )


def test_plain_dagster_dev_in_the_checkout(tmp_path):
    shutil.copytree(CHECKOUT / "example_project", tmp_path / "example_project")
    for name in ("workspace.yaml", "dagster.yaml"):
        shutil.copy(CHECKOUT / name, tmp_path)
    with dagster_dev(tmp_path, [BIN / "dagster", "dev"]) as server:
        assert {"assetKey": {"path": ["transform", "sales"]}} in server.assets()


def test_the_component_in_a_new_dg_project(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{BIN}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("VIRTUAL_ENV", str(BIN.parent))
    call("create-dagster", "project", "platform_code", "--no-uv-sync", cwd=tmp_path)
    dg = Project(tmp_path / "platform_code")
    monkeypatch.setenv("PYTHONPATH", str(dg.root / "src"))
    cli("init", dg.root / "analytics")

    component = "seeknal_dagster.SeeknalProjectComponent"
    call("dg", "scaffold", "defs", component, "shop", "--project", "analytics", cwd=dg.root)
    with (dg.root / "src/platform_code/defs/shop/defs.yaml").open("a") as file:
        file.write("  key_prefix: shop\n  translation:\n    group_name: 'shop_{{ node.kind }}'\n")
    call("dg", "check", "yaml", cwd=dg.root)
    call("dg", "check", "defs", cwd=dg.root)
    call("dg", "launch", "--job", "shop_seeknal_all", cwd=dg.root)
    assert len(Project(dg.root / "analytics").rows("transform.daily_revenue")) == 3
    with dagster_dev(dg.root, ["dg", "dev"]) as server:
        assets = server.graphql("{ assetNodes { groupName assetKey { path } } }")["assetNodes"]
    assert {
        "groupName": "shop_source",
        "assetKey": {"path": ["shop", "source", "orders"]},
    } in assets
