"""A project against its saved manifest."""

import pytest

from seeknal_dagster import Manifest, ManifestDiff, ProjectParser


@pytest.fixture
def shop(project):
    project.rules(settled="paid")
    project.source("orders", "id,paid\n1,true\n", columns={"id": "int"}, description="Orders")
    project.transform(
        "paid", "SELECT id, paid FROM input_0 WHERE {{ rules.settled }}", "source.orders"
    )
    project.transform("count", "SELECT count(*) AS n FROM input_0", "transform.paid")
    project.cli("parse")
    return project


ALL = ["source.orders", "transform.paid", "transform.count"]


@pytest.mark.parametrize(
    ("file", "old", "new", "category", "rebuild"),
    [
        ("source.orders", "Orders", "All orders", "metadata", []),
        ("transform.paid", "SELECT id,", "SELECT /* key */ id  ,", "metadata", []),
        ("common/rules", "paid", "NOT paid", "non_breaking", ALL[1:]),
        ("transform.paid", "id, paid", "id, paid, 1 AS one", "non_breaking", ALL[1:]),
        ("transform.paid", "id, paid", "id", "breaking", ALL[1:]),
        ("source.orders", "id: int", "id: text", "breaking", ALL),
        ("source.orders", "data/orders", "data/orders_v2", "non_breaking", ALL),
        ("transform.count", "ref: transform.paid", "ref: source.orders", "breaking", ALL[2:]),
    ],
)
def test_changes_are_classed_and_rebuilds_are_transitive(shop, file, old, new, category, rebuild):
    shop.edit(f"seeknal/{file}.yml", old, new)
    changes = shop.cli("diff", "--format", "json").json
    assert [change["category"] for change in changes["modified"].values()] == [category]
    assert list(changes["rebuild"]) == rebuild


def test_diff_saves_nothing_and_parse_does(shop):
    shop.edit("seeknal/common/rules.yml", "paid", "NOT paid")
    shop.transform("new", "SELECT 1")
    for _ in range(2):
        shown = shop.cli("diff").out
        assert "+SELECT id, paid FROM input_0 WHERE NOT paid" in shown
    assert shop.cli("diff", "--stat").out == "1 node(s) added, 1 node(s) modified\n"
    assert "transform.paid" not in shop.cli("diff", "--type", "added").out
    assert "Nodes requiring rebuild: 3" in shop.cli("parse").out
    assert shop.cli("diff").out == "No changes.\n"


def test_no_diff(shop):
    shop.transform("new", "SELECT 1")
    assert shop.cli("parse", "--no-diff", "--format", "json").json["changes"] is None


def test_python_api(shop):
    old = Manifest.load(shop.root / "target" / "manifest.json")
    parser = ProjectParser(project_name="shop", project_path=shop.root)
    assert not ManifestDiff.compare(old, parser.parse()).has_changes()

    (shop.root / "seeknal/transform.count.yml").unlink()
    new = parser.parse()
    changes = ManifestDiff.compare(old, Manifest.from_json(new.to_json()))
    assert changes.summary() == "1 node(s) removed, 1 edge(s) removed"
    assert changes.get_nodes_to_rebuild(new) == {}
    assert old.get_downstream_nodes("source.orders") == {"transform.paid"}
    with pytest.raises(FileNotFoundError):
        Manifest.load(shop.root / "absent.json")
