import shutil
from pathlib import Path

import pytest

CATALOGUE = "seeknal/common/sources.yml"
TRAVEL = "seeknal/pipelines/travel.py"
GROUPS = {"feature_group.habits", "feature_group.spending"}


@pytest.fixture
def ferries(shop):
    shutil.copytree(Path(__file__).with_name("cases") / "ferries", shop.root, dirs_exist_ok=True)
    return shop


def test_undecorated_functions_and_catalogue_entries_become_nodes_and_edges(ferries):
    ferries.edit(TRAVEL, "    trips =", "    raise RuntimeError('never called')\n    trips =")
    manifest = ferries.manifest()
    assert {edge["from"] for edge in manifest["edges"] if edge["to"].endswith("habits")} == {
        "source.crossings",
        "transform.blanks_to_zero",
        "rule.boarded",
    }
    assert {edge["from"] for edge in manifest["edges"] if edge["to"].endswith("spending")} == {
        "source.kiosk_sales",
        "source.crm.cards",
        "transform.harbour_time",
        "rule.paid",
        "aggregation.per_day",
        "aggregation.two_days",
        "feature_group.habits",
    }
    habits = manifest["nodes"]["feature_group.habits"]
    assert (habits["owner"], habits["tags"]) == ("deck", ["travel"])


def test_the_groups_have_the_right_rows(ferries):
    ferries.run()
    assert ferries.records("FROM feature_group.habits") == [
        {"card": "A", "fare": 15, "bags": 3},
        {"card": "C", "fare": 12, "bags": 0},
    ]
    columns = "card, event_date, spent, recent, bags, tier"
    assert ferries.rows(f"SELECT {columns} FROM feature_group.spending ORDER BY ALL") == [
        ("A", "2025-06-01", 6, 6, 3, "gold"),
        ("A", "2025-06-02", 10, 8, 3, "gold"),
        ("A", "2025-06-03", 20, 15, 3, "gold"),
        ("C", "2025-06-03", 3, 3, 0, None),
    ]
    assert ferries.run().built == set()


@pytest.mark.parametrize(
    ("file", "old", "new", "built"),
    [
        (CATALOGUE, "NOT voided", "price > 3", {"rule.paid", "feature_group.spending"}),
        (CATALOGUE, "', 30)", "', 300)", {"rule.boarded", *GROUPS}),
        (
            CATALOGUE,
            "1 PRECEDING",
            "2 PRECEDING",
            {"aggregation.two_days", "feature_group.spending"},
        ),
        (CATALOGUE, "Asia/Makassar", "UTC", {"transform.harbour_time", "feature_group.spending"}),
        (CATALOGUE, "rules:\n", "rules:\n  - {id: new, rule: {condition: x}}\n", {"rule.new"}),
        (CATALOGUE, "NOT voided", "NOT  voided -- refunds", set()),
        (CATALOGUE, "went aboard", "sailed", set()),
        (CATALOGUE, "org.ferries.CleanNulls", "com.other.CleanNulls", set()),
        (TRAVEL, 'owner="deck"', 'owner="bridge"', set()),
        (TRAVEL, '"mean"', '"max"', GROUPS),
    ],
)
def test_an_edit_rebuilds_its_users_and_nothing_else(ferries, file, old, new, built):
    ferries.run()
    ferries.edit(file, old, new)
    assert ferries.run().built == built


def test_parse_lists_what_a_change_reaches(ferries):
    ferries.cli("parse")
    ferries.edit(CATALOGUE, "rules:\n", "rules:\n  - {id: unused, rule: {condition: x}}\n")
    assert "Nodes requiring rebuild: 0" in ferries.cli("parse").out
    ferries.edit(CATALOGUE, "port.crossings", "port.crossings_v2")
    assert "Nodes requiring rebuild: 3" in ferries.cli("parse").out


def test_a_rule_that_reads_the_clock_rebuilds_its_users_the_next_day(ferries):
    ferries.edit(CATALOGUE, "NOT voided", "sold_at < CURRENT_DATE")
    ferries.run("--date", "2025-07-01")
    assert ferries.run("--date", "2025-07-02").built == {"rule.paid", "feature_group.spending"}


def test_a_run_parameter_in_a_rule_is_data(ferries):
    ferries.edit(CATALOGUE, "NOT voided", "card IN ('C', '{{ card }}')")
    ferries.run("--param", "card=O'Hara\\")
    assert ferries.rows("SELECT card FROM feature_group.spending") == [("C",)]


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        (CATALOGUE, "CleanNulls", "Polish", "names no step. Its last part must be one of"),
        (CATALOGUE, "Asia/Makassar", "Asia/Makasar", "Did you mean: Asia/Makassar"),
        (CATALOGUE, "    window:", "    group_by: [card]\n    window:", "not both"),
        (TRAVEL, '"boarded"', '"bordered"', "Did you mean: rule.boarded"),
        (TRAVEL, '"boarded"', "input()", "travel.py:18: The name in `use_rule(...)` must be known"),
        (TRAVEL, 'source("crossings")', 'ref("crosings")', "Did you mean: crossings"),
        (TRAVEL, "def travel_habits()", "def travel_habits(x)", "called with no arguments"),
    ],
)
def test_mistakes_are_faults_of_the_project(ferries, file, old, new, expected):
    ferries.edit(TRAVEL, "import source,", "import ref, source,")
    ferries.edit(file, old, new)
    assert expected in ferries.fault()


def test_a_bare_name_of_two_nodes_is_refused(ferries):
    ferries.transform("habits", "SELECT 1")
    assert "may mean transform.habits or feature_group.habits" in ferries.fault()


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('"fare"', '"fares"', "There is no column 'fares'. Did you mean: fare?\n  File"),
        (".load()", ".pivot()", "call `to_pandas()` first"),
        (".set_dataframe(totals)", "", "Call `set_dataframe`"),
    ],
)
def test_a_mistake_in_the_function_fails_the_node(ferries, old, new, expected):
    ferries.edit(TRAVEL, old, new)
    assert expected in ferries.error("feature_group.habits")


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("orders.filter('id = 2').to_pandas()[['amount']] + 1", [(21,)]),
        ("orders.groupby([]).agg({'amount': ['min', 'max']}, n=('id', 'nunique'))", [(10, 20, 2)]),
        ("orders.join(extra, 'id')[['id', 'amount', 'amount_right']]", [(2, 20, 5)]),
        ("orders.join(extra, ['id'], how='left_anti').select('id')", [(1,)]),
        ("orders.join(extra, 'id', how='full_outer').select('id')", [(1,), (2,), (3,)]),
        ("use_aggregation('total', extra)", [(11, 2)]),
    ],
)
def test_the_lazy_frame_works_in_decorated_functions_too(shop, expression, expected):
    functions = "[{column: amount, function: SUM}, {function: count}]"
    shop.write(CATALOGUE, f"aggregations: [{{id: total, agg_functions: {functions}}}]")
    shop.returning(
        "from seeknal.dag import ref, use_aggregation",
        "orders, extra = ref('orders'), pd.DataFrame({'id': [2, 3], 'amount': [5, 6]})",
        f"return {expression}",
    )
    shop.run()
    assert shop.rows("FROM transform.out ORDER BY ALL") == expected


def test_seeknal_dag_gives_the_manifest_api(shop):
    shop.returning(
        "from seeknal.dag.diff import ManifestDiff",
        "from seeknal.dag.manifest import Manifest",
        "from seeknal.dag.parser import ProjectParser",
        "new = ProjectParser('shop', ctx.project_path).parse()",
        "diff = ManifestDiff.compare(Manifest.from_json(new.to_json()), new)",
        "return pd.DataFrame({'nodes': [len(new.nodes)], 'changed': [diff.has_changes()]})",
    )
    shop.run()
    assert shop.rows("transform.out") == [(2, False)]


@pytest.mark.slow
def test_a_group_with_a_header_is_built_through_uv(ferries):
    header = "# /// script\n# dependencies = ['inflection']\n# ///\nimport inflection\n"
    ferries.write(TRAVEL, header + (ferries.root / TRAVEL).read_text())
    (ferries.root / "seeknal/pipelines/spending.py").unlink()
    ferries.run()
    assert ferries.rows("feature_group.habits") == [("A", 15, 3), ("C", 12, 0)]
