"""A query that is computed before its turn changes nothing that a user can see."""

import time

import dagster as dg
import pytest

from seeknal_dagster import SeeknalResource, load_seeknal_assets
from tests.dagster_runs import failures, key_of, materializations, run_job


@pytest.fixture
def chain(project):
    project.transform("other", "SELECT 10 AS n")
    project.transform("a", "SELECT 1 AS n")
    project.transform("b", "SELECT n + 1 AS n FROM input_0", "transform.a")
    sql = "SELECT x.n + y.n AS n FROM input_0 x, input_1 y"
    project.transform("c", sql, "transform.b", "transform.other")
    return project


def drafts_of_c(project):
    return [file for file in project.data_files() if file.name.startswith("transform_c")]


def run_with_gate(project, gate, **options):
    """`gate` runs once `c` has been computed, and before its turn."""

    @dg.asset_check(asset=key_of("transform.b"), blocking=True)
    def users_check():
        deadline = time.monotonic() + 20
        while not drafts_of_c(project) and time.monotonic() < deadline:
            time.sleep(0.01)
        assert drafts_of_c(project)
        return dg.AssetCheckResult(passed=gate())

    resources = {"seeknal": SeeknalResource(project.root)}
    assets = [*load_seeknal_assets(project.root), users_check]
    return dg.materialize(assets, resources=resources, raise_on_error=False, **options)


def test_the_draft_becomes_the_build(chain):
    early = []
    result = run_with_gate(chain, lambda: early.extend(drafts_of_c(chain)) or True)
    assert drafts_of_c(chain) == early
    assert chain.rows("transform.c") == [(12,)]
    shown = materializations(result)["transform.c"]
    assert "12" in shown["preview"] and "x.n + y.n" in shown["sql"]


def test_nothing_is_kept_of_a_node_that_dagster_does_not_run(chain):
    result = run_with_gate(chain, lambda: False)
    assert result.get_asset_check_evaluations() and not result.success
    assert chain.plan() == {"transform.c": ["it has never been built"]}
    assert drafts_of_c(chain) == []


def test_an_input_that_another_run_rebuilds_meanwhile_is_read_again(chain):
    def rebuild_other():
        chain.transform("other", "SELECT 20 AS n")
        return bool(chain.run("--nodes", "other", "--exclude-tags", "last").built)

    chain.edit("seeknal/transform.c.yml", "name: c", "name: c\ntags: [last]")
    chain.run("--exclude-tags", "last")
    selection = [key_of(f"transform.{name}") for name in "abc"]
    assert run_with_gate(chain, rebuild_other, selection=selection).success
    assert chain.rows("transform.c") == [(22,)]


def test_a_node_that_another_run_builds_meanwhile_is_compared_with_that_build(chain):
    sql = "SELECT n + k AS n FROM (VALUES {}) t(k) JOIN input_0 ON true"
    chain.transform("c", sql.format("(1), (2)"), "transform.b")
    chain.transform("d", "SELECT n FROM input_0", "transform.c")

    def build_c_in_another_order():
        chain.transform("c", sql.format("(2), (1)"), "transform.b")
        return bool(chain.run().built)

    selection = [key_of(f"transform.{name}") for name in "abc"]
    assert run_with_gate(chain, build_c_in_another_order, selection=selection).success
    assert chain.run().built == {"transform.c"}
    assert chain.plan() == {}


def test_a_failure_is_reported_by_its_own_node(chain):
    chain.edit("seeknal/transform.c.yml", "x.n +", "x.gone +")
    [(node_id, message)] = failures(run_job(chain.root, succeeds=False)).items()
    assert node_id == "transform.c" and "gone" in message
