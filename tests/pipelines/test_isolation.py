import importlib.util
import os

import pytest


def with_header(shop, dependencies, body):
    header = f"# /// script\n# requires-python = '>=3.11'\n# dependencies = {dependencies}\n# ///\n"
    shop.write("seeknal/pipelines/nodes.py", f"{header}from seeknal.pipeline import *\n{body}")


def test_a_satisfied_header_runs_in_this_process(shop):
    body = "import os\n@transform()\ndef out(ctx): return ctx.duckdb.sql(f'SELECT {os.getpid()}')"
    with_header(shop, ["pandas>=2", "duckdb", "seeknal", "absent; os_name == 'none'"], body)
    shop.run()
    assert shop.rows("transform.out") == [(os.getpid(),)]


@pytest.mark.slow
def test_a_missing_package_is_provided_by_uv_for_discovery_and_the_call(shop):
    assert importlib.util.find_spec("inflection") is None
    body = """import inflection
@transform(name=inflection.underscore("Out"), word="order")
def plural(ctx):
    print("in another process")
    ctx.state.set("runs", ctx.state.get("runs", 0) + 1)
    word = inflection.pluralize(ctx.params["word"])
    return ctx.ref("source.orders")[["id"]].assign(word=word, runs=ctx.state.get("runs"))
"""
    with_header(shop, ["inflection", "pandas"], body)
    assert "in another process" in shop.run().err
    shop.run("--param", "word=box")
    assert shop.rows("transform.out") == [(1, "boxes", 2), (2, "boxes", 2)]
    shop.edit("seeknal/pipelines/nodes.py", '["word"]', '["typo"]')
    assert "KeyError: 'typo'\n  File \"seeknal/pipelines/nodes.py\", line 11" in shop.error()


def test_a_header_that_cannot_be_met_fails_with_uvs_reason(shop, monkeypatch):
    monkeypatch.setenv("UV_OFFLINE", "1")
    with_header(shop, ["pandas>=9999"], "@transform()\ndef out(ctx): ...")
    error = shop.error()
    assert "`uv run` ended with status" in error
    assert "pandas" in error
