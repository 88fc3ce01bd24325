"""What Dagster shows, and what its jobs execute."""

import json
import subprocess
import sys
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import dagster as dg
import pytest

from seeknal_dagster import (
    SeeknalResource,
    SeeknalTranslator,
    build_definitions,
    changed_assets,
    load_seeknal_assets,
)
from seeknal_dagster.errors import ProjectError
from seeknal_dagster.orchestration.asset_graph import LONGEST_CHAIN
from tests.dagster_runs import executed, failures, key_of, materializations, run_job, stale_nodes

PAID = "SELECT id, amount * 2 AS amount, note FROM input_0 WHERE {{ rules.settled }}"


@pytest.fixture
def shop(project):
    project.rules(settled="status = 'paid'")
    project.source("orders", "id,amount,status,note\n1,10,paid,a|*b*\n2,20,open,<i>\n")
    audits = [{"type": "unique", "columns": ["id"]}]
    project.transform("paid", PAID, "source.orders", audits=audits, columns={"id": "The key"})
    project.transform("total", "SELECT sum(amount) AS total FROM transform.paid", "transform.paid")
    project.transform("ids", "SELECT id FROM input_0", "transform.paid", tags=["daily"])
    return project


def spec_of(defs, node_id):
    return next(spec for spec in defs.resolve_all_asset_specs() if spec.key == key_of(node_id))


def selected(selection, project):
    return {".".join(key.path) for key in selection.resolve(load_seeknal_assets(project.root))}


def test_a_dimension_shows_what_its_load_did(project):
    scd = {"type": 2, "keys": ["k"], "deletes": "close"}
    project.node("transform.d", ["source.s"], steps=[{"scd": scd}])
    for csv in ("k,v\n1,a\n2,a\n3,a\n", "k,v\n1,a\n2,b\n4,a\n5,a\n"):
        project.source("s", csv)
        shown = materializations(run_job(project.root))["transform.d"]
    counts = [shown[f"rows_{name}"] for name in ("inserted", "changed", "closed", "unchanged")]
    assert counts == [2, 1, 1, 1]


def test_an_asset_shows_its_node(shop):
    path = shop.transform("t", "SELECT 1", description="One", owner="Till & co", tags=["a b", "ok"])
    spec = spec_of(build_definitions(shop.root), "transform.t")
    assert (spec.description, spec.owners, spec.group_name) == (
        "One",
        ["team:Till & co"],
        "shop",
    )
    assert {"a_b", "ok"} <= spec.tags.keys()
    assert spec.metadata["seeknal/tags"] == ["a b", "ok"]
    assert spec.kinds == {"sql", "duckdb"}
    assert spec.metadata["dagster/code_references"].code_references[0].file_path == str(path)

    shop.transform("t", "SELECT  1 -- same", owner="data@shop.example")
    same = spec_of(build_definitions(shop.root), "transform.t")
    assert (same.code_version, same.owners) == (spec.code_version, ["data@shop.example"])
    shop.transform("t", "SELECT 2")
    assert spec_of(build_definitions(shop.root), "transform.t").code_version != spec.code_version


def test_a_materialization_shows_its_build(shop):
    shown = materializations(run_job(shop.root))
    paid = shown["transform.paid"]
    assert (paid["rows_in"], paid["dagster/row_count"]) == (2, 1)
    assert paid["dagster/column_schema"].columns[0] == dg.TableColumn("id", "BIGINT", "The key")
    assert "WHERE status = 'paid'" in paid["sql"]
    assert paid["preview"].endswith(r"| 1 | 20 | a\|\*b\* |")
    assert paid["reason"] == "it has never been built"
    assert paid["seconds"] > 0
    assert shown["transform.total"]["dagster/column_lineage"].deps_by_column == {
        "total": [dg.TableColumnDep(key_of("transform.paid"), "amount")]
    }
    assert shop.run().built == set()


def test_a_failure_shows_the_message_and_the_sql(shop):
    shop.rules(settled="nope = 1")
    result = run_job(shop.root, succeeds=False)
    [(node_id, error)] = failures(result).items()
    assert node_id == "transform.paid"
    assert 'column "nope" not found' in error
    assert "SELECT id, amount * 2" in error
    assert materializations(result).keys() == {"source.orders"}


def test_only_the_changed_job_skips(shop):
    defs, instance = build_definitions(shop.root), dg.DagsterInstance.ephemeral()
    everything = executed(run_job(defs, instance=instance))
    assert executed(run_job(defs, instance=instance)) == everything
    assert executed(run_job(defs, nodes=["transform.ids"], instance=instance)) == {"transform.ids"}

    skipping = run_job(defs, "seeknal_changed", instance=instance)
    assert executed(skipping) == set()
    assert materializations(skipping).keys() == everything
    assert [check.passed for check in skipping.get_asset_check_evaluations()] == [True]

    shop.edit("seeknal/transform.paid.yml", "* 2", "* 3")
    edited = run_job(defs, "seeknal_changed", instance=instance)
    assert executed(edited) == {"transform.paid", "transform.total"}
    assert materializations(edited)["transform.total"]["reason"] == "reads transform.paid.amount"


def test_descendants_are_not_stale_when_the_data_is_the_same(shop):
    instance = dg.DagsterInstance.ephemeral()
    run_job(shop.root, instance=instance)
    shop.rules(settled="status <> 'open'")
    defs = build_definitions(shop.root)
    assert stale_nodes(defs, instance) == {"transform.paid"}
    run_job(defs, nodes=["transform.paid"], instance=instance)
    assert stale_nodes(defs, instance) == set()


def test_placeholders_are_resolved_when_the_op_runs(project, monkeypatch):
    project.transform("t", "SELECT '{{ today }} {{ env:SHOP_SITE }} {{ who }}' AS text")
    defs = build_definitions(project.root)
    assert "SHOP_SITE is not set" in failures(run_job(defs, succeeds=False))["transform.t"]
    monkeypatch.setenv("SHOP_SITE", "north")
    run_job(defs, date="2025-03-04", params={"who": "O'Hara"})
    assert project.rows("transform.t") == [("2025-03-04 north O'Hara",)]


def test_run_config_keeps_the_resources_other_fields(project):
    project.transform("t", "SELECT '{{ today }} {{ who }}' AS text")
    run_job(SeeknalResource(project.root, params={"who": "set"}), date="2025-03-04")
    assert project.rows("transform.t") == [("2025-03-04 set",)]


def test_an_unbuilt_input_is_named(shop):
    error = failures(run_job(shop.root, nodes=["transform.ids"], succeeds=False))["transform.ids"]
    assert "transform.paid has not been built" in error


def test_a_failed_rule_blocks_in_later_runs_too(shop):
    rule = {"type": "range", "column": "amount", "params": {"max_val": 15}}
    shop.node("rule.small", ["source.orders"], rule=rule)
    shop.transform("guarded", "FROM input_0", "source.orders", "rule.small")
    result = run_job(shop.root, succeeds=False)
    [check] = [
        c for c in result.get_asset_check_evaluations() if c.asset_key == key_of("rule.small")
    ]
    assert (check.passed, check.metadata["failing_rows"].value) == (False, 1)
    assert r"\<i\>" in check.metadata["sample"].value
    later = run_job(shop.root, nodes=["transform.guarded"], succeeds=False)
    assert "rule.small failed when it last ran" in failures(later)["transform.guarded"]


def test_retries(project):
    sql = "CREATE TABLE seen AS FROM glob('tried'); COPY (SELECT 1) TO 'tried' (FORMAT csv);"
    project.transform("t", f"{sql} SELECT if(count(*) = 0, error('no'), 1) FROM seen", retries=1)
    assert run_job(project.root).retry_attempts_for_node("transform__t") == 1


def test_changed_assets(shop):
    shop.run()
    shop.cli("parse")
    assert selected(changed_assets(shop.root), shop) == set()
    shop.rules(settled="true")
    expected = {"transform.paid", "transform.total", "transform.ids"}
    assert selected(changed_assets(shop.root), shop) == expected
    assert selected(changed_assets(shop.root / "target/manifest.json", shop.root), shop) == expected


def test_a_schedule_runs_its_tags_for_the_scheduled_day(shop):
    schedule = "{name: early bird, cron: '30 0 * * *', timezone: Asia/Tokyo, tags: [daily]}"
    shop.write("seeknal.yml", f"schedules: [{schedule}]")
    defs = build_definitions(shop.root)
    schedule = defs.resolve_schedule_def("early_bird")
    moment = datetime(2025, 3, 4, 0, 30, tzinfo=ZoneInfo("Asia/Tokyo"))
    context = dg.build_schedule_context(
        scheduled_execution_time=moment, repository_def=defs.get_repository_def()
    )
    [request] = schedule.evaluate_tick(context).run_requests
    assert (schedule.job_name, schedule.execution_timezone) == ("seeknal_changed", "Asia/Tokyo")
    assert request.run_config["resources"]["seeknal"]["config"]["date"] == "2025-03-04"
    assert set(request.asset_selection) == set(
        map(key_of, ["source.orders", "transform.paid", "transform.ids"])
    )


def test_users_assets_upstream_and_downstream(project):
    project.node("source.raw", source="csv", table="raw.csv", dagster={"deps": ["ingest/raw"]})

    @dg.asset(key=["ingest", "raw"])
    def ingest():
        project.write("raw.csv", "n\n3\n4\n")

    @dg.asset(deps=[["source", "raw"]])
    def report(seeknal: SeeknalResource):
        with seeknal.get_connection() as connection:
            return connection.sql("SELECT sum(n) FROM source.raw").fetchall()

    result = dg.materialize(
        [report, ingest, *load_seeknal_assets(project.root)],
        resources={"seeknal": SeeknalResource(project_dir=project.root)},
    )
    assert result.output_for_node("report") == [(7,)]


def test_automation_and_freshness_from_yaml(project):
    options = {"group": "gold", "automation": "eager", "freshness": {"fail_after_hours": 24}}
    project.transform("t", "SELECT 1", dagster=options)
    project.transform("u", "SELECT 1", dagster={"automation": {"cron": "0 1 * * *"}})
    defs = build_definitions(project.root)
    spec = spec_of(defs, "transform.t")
    assert (spec.group_name, spec.automation_condition) == ("gold", dg.AutomationCondition.eager())
    assert spec.freshness_policy == dg.FreshnessPolicy.time_window(timedelta(hours=24))
    assert spec_of(defs, "transform.u").automation_condition == dg.AutomationCondition.on_cron(
        "0 1 * * *"
    )


def test_a_translator_changes_keys_and_the_edges_follow(shop):
    class Flat(SeeknalTranslator):
        def get_asset_spec(self, node):
            return super().get_asset_spec(node).replace_attributes(key=node.name, group_name="shop")

    defs = build_definitions(shop.root, translator=Flat())
    specs = {spec.key.to_user_string(): spec for spec in defs.resolve_all_asset_specs()}
    assert [dep.asset_key for dep in specs["paid"].deps] == [dg.AssetKey("orders")]
    assert executed(run_job(defs)) == {"orders", "paid", "total", "ids"}


def test_two_projects_share_a_location(shop, tmp_path):
    other = type(shop)(tmp_path / "other")
    other.transform("paid", "SELECT 'other' AS whose")
    parts = [(shop, "shop"), (other, "other")]
    defs = dg.Definitions.merge(
        *(build_definitions(p.root, translator=SeeknalTranslator(key_prefix=x)) for p, x in parts)
    )
    dg.Definitions.validate_loadable(defs)
    assert defs.resolve_implicit_global_asset_job_def().execute_in_process().success
    assert executed(run_job(defs, "other_seeknal_all")) == {"other.transform.paid"}
    assert other.rows("transform.paid") == [("other",)]
    assert len(shop.rows("transform.paid")[0]) == 3


def test_names_that_dagster_rejects_get_an_ascii_form(project):
    names = ["my-node", "my node 2", "café", "销售", "库存", "a.b"]
    for name in names:
        project.transform(name, "SELECT 1 AS n", tags=["été", "x" * 80])
    project.transform("all", "FROM input_0", *(f"transform.{name}" for name in names))
    defs = build_definitions(project.root)
    assert spec_of(defs, "transform.cafe").metadata["seeknal/id"] == "transform.café"
    assert len(spec_of(defs, "transform.all").deps) == len(names)
    assert {"transform.my-node", "transform.my_node_2"} < executed(run_job(defs))

    project.transform("cafe", "SELECT 1")
    with pytest.raises(ProjectError, match=r"transform\.café becomes the asset transform/cafe"):
        build_definitions(project.root)


def write_chain(project, length):
    nodes = ["kind: transform\nname: n0\ntransform: SELECT 1\n"] + [
        f"kind: transform\nname: n{n}\ninputs: [transform.n{n - 1}]\ntransform: FROM input_0\n"
        for n in range(1, length)
    ]
    project.write("seeknal/chain.yml", "---\n".join(nodes))


@pytest.mark.slow
def test_the_longest_chain_runs_and_a_longer_one_is_refused(project):
    write_chain(project, LONGEST_CHAIN)
    assert len(executed(run_job(project.root))) == LONGEST_CHAIN
    write_chain(project, LONGEST_CHAIN + 1)
    with pytest.raises(ProjectError, match="longest chain"):
        build_definitions(project.root)


def test_loading_starts_no_engine_and_touches_no_data(shop):
    (shop.root / "data/orders.csv").unlink()
    code = "import sys, seeknal_dagster as s; s.build_definitions('.'); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=shop.root, capture_output=True, text=True, check=True
    )
    assert not {"duckdb", "pandas", "pyspark", "sqlglot"} & set(done.stdout.split())
    assert not (shop.root / "warehouse").exists()
    assert done.stderr == ""


def test_a_manifest_without_its_files(project, caplog, capfd):
    project.write("data/a.csv", "n\n1\n")
    configs = {
        "source.a": {"source": "csv", "table": "data/a.csv"},
        "transform.b": {
            "inputs": [{"ref": "source.a"}],
            "transform": "SELECT n, '2020' FROM input_0",
        },
        "feature_group.c": {},
    }
    nodes = {
        id: {"id": id, "type": id.split(".")[0], "name": id.split(".")[1], "config": config}
        for id, config in configs.items()
    }
    edges = [{"from": "source.a", "to": id} for id in ("transform.b", "feature_group.c")]
    manifest = {"metadata": {"project": "short"}, "nodes": nodes, "edges": edges}
    path = project.write("elsewhere/deep/manifest.json", json.dumps(manifest).encode())

    result = run_job(build_definitions(path, root=project.root), succeeds=False)
    assert "holds no definition of feature_group.c" in failures(result)["feature_group.c"]
    assert project.rows("transform.b") == [(1, "2020")]
    assert "Seeknal froze" in capfd.readouterr().err
