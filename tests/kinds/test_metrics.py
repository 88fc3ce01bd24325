from pathlib import Path

import pytest

from tests.projects import Project

ORDERS = """\
order_id,customer_id,placed_at,status,amount
1,1,2023-12-31 23:00:00,paid,10
2,1,2024-01-05 10:00:00,paid,20
3,2,2024-01-05 11:00:00,open,20
4,3,2024-02-10 09:00:00,paid,40
5,9,2024-04-01 00:00:00,open,80
"""
CUSTOMERS = "id,region,credit\n1,north,100\n2,north,100\n3,south,50\n"
LINES = "order_id,product\n1,tea\n1,tea\n1,jam\n2,tea\n3,tea\n"
METRICS = {
    "paid": {"type": "simple", "measure": "revenue", "filter": "status = 'paid'"},
    "northern": {"type": "simple", "measure": "revenue", "filter": "region = 'north'"},
    "paid_share": {"type": "ratio", "numerator": "paid", "denominator": "revenue"},
    "running": {"type": "cumulative", "measure": "revenue"},
    "year_to_date": {"type": "cumulative", "measure": "revenue", "grain_to_date": "year"},
    "last_40_days": {"type": "cumulative", "measure": "revenue", "window": "40 days"},
    "buyers_so_far": {"type": "cumulative", "measure": "buyers"},
    "mean_so_far": {"type": "cumulative", "measure": "mean_amount"},
    "headroom": {"type": "derived", "expr": "credit - paid", "inputs": ["credit", "paid"]},
    "growth": {
        "type": "derived",
        "expr": "revenue - earlier",
        "inputs": [
            {"metric": "revenue"},
            {"metric": "revenue", "alias": "earlier", "offset": "1 month"},
        ],
    },
}


def write_shop(project):
    for name, rows in (("orders", ORDERS), ("customers", CUSTOMERS), ("lines", LINES)):
        project.source(name, rows)
    project.node(
        "semantic_model.orders",
        model="ref('source.orders')",
        default_time_dimension="order_date",
        entities=[{"name": "order_id"}, {"name": "customer_id", "type": "foreign"}],
        dimensions=[
            {"name": "order_date", "type": "time", "expr": "placed_at"},
            {"name": "status", "expr": "upper(status)"},
        ],
        measures=[
            {"name": "revenue", "expr": "amount", "aliases": ["sales"]},
            {"name": "order_count", "agg": "count"},
            {"name": "large", "agg": "count", "expr": "*", "filters": [{"sql": "amount > 30"}]},
            {"name": "buyers", "agg": "count_distinct", "expr": "customer_id"},
            {"name": "mean_amount", "agg": "average", "expr": "amount"},
        ],
        joins=[{"name": "lines", "sql": "{orders}.order_id = lines.order_id"}],
        metrics=[
            {"name": "basket", "type": "ratio", "numerator": "sales", "denominator": "order_count"}
        ],
    )
    project.node(
        "semantic_model.customers",
        model="ref('source.customers')",
        entities=[{"name": "customer_id", "expr": "id"}],
        dimensions=[{"name": "region"}],
        measures=[{"name": "credit"}],
    )
    lines = {"model": "ref('source.lines')", "dimensions": [{"name": "product"}]}
    project.node("semantic_model.lines", **lines)
    for name, keys in METRICS.items():
        metric(project, name, **keys)
    return project


def metric(project, name, inputs=(), **keys):
    path = project.node(f"metric.{name}", **keys)
    path.write_text(f"{path.read_text()}inputs: {list(inputs)}\n")


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    project = write_shop(Project(tmp_path_factory.mktemp("shop")))
    project.run()
    return project


def ask(project, metrics, dimensions="", *filters, code=0):
    arguments = ["--metrics", metrics, "--dimensions", dimensions, "--format", "json"]
    arguments += [part for condition in filters for part in ("--filter", condition)]
    result = project.cli("query", *arguments, code=code)
    return result.err if code else [tuple(record.values()) for record in result.json]


def by_month(*values):
    return list(zip(("2023-12-01", "2024-01-01", "2024-02-01", "2024-04-01"), values, strict=True))


@pytest.mark.parametrize(
    ("metrics", "dimensions", "expected"),
    [
        ("sales,paid,basket,northern", "", [(170, 70, 34, 50)]),
        ("revenue", "order_date__year", [("2023-01-01", 10), ("2024-01-01", 160)]),
        ("paid", "metric_time", [("2023-12-31", 10), ("2024-01-05", 20), ("2024-02-10", 40)]),
        ("paid_share,buyers", "status", [("OPEN", None, 2), ("PAID", 1, 2)]),
        ("revenue,large", "region", [("north", 50, 0), ("south", 40, 1), (None, 80, 1)]),
        ("headroom", "customers.region", [("north", 170), ("south", 10)]),
        ("running", "", [(170,)]),
        ("running", "order_date__month", by_month(10, 50, 90, 170)),
        ("year_to_date", "order_date__month", by_month(10, 40, 80, 160)),
        ("last_40_days", "order_date__month", by_month(10, 50, 40, 80)),
        ("buyers_so_far", "order_date__month", by_month(1, 2, 3, 4)),
        ("mean_so_far", "order_date__month", by_month(10, 50 / 3, 22.5, 34)),
        ("growth", "order_date__month", by_month(None, 30, 0, None)),
        (
            "running",
            "status,order_date__year",
            [("OPEN", "2024-01-01", 100), ("PAID", "2023-01-01", 10), ("PAID", "2024-01-01", 70)],
        ),
    ],
)
def test_answers(shop, metrics, dimensions, expected):
    assert ask(shop, metrics, dimensions) == expected


def test_a_join_to_many_rows_counts_nothing_twice(shop):
    assert ask(shop, "revenue,order_count,credit", "product") == [
        ("jam", 10, 1, 100),
        ("tea", 50, 3, 200),
        (None, 120, 2, 50),
    ]
    assert ask(shop, "revenue", "", "lines.product IN ('tea', 'jam')") == [(50,)]


@pytest.mark.parametrize(
    ("filters", "revenue"),
    [
        (["status = 'PAID'", "amount BETWEEN 20 AND 40 -- not small"], 60),
        (["region = 'south' OR amount = 10 AND status = 'PAID'"], 50),
        (["order_date__month = DATE '2024-01-01' AND orders.amount > 0"], 40),
        (["order_date > '2024-01-05 10:30'"], 140),
    ],
)
def test_filters_name_dimensions_and_columns(shop, filters, revenue):
    assert ask(shop, "revenue", "", *filters) == [(revenue,)]


@pytest.mark.parametrize("time", ["order_date", "placed_at", "orders.placed_at", "metric_time"])
def test_a_filter_on_time_does_not_hide_the_past_from_a_metric(shop, time):
    condition = f"{time} >= '2024-01-01' AND status = 'PAID'"
    found = ask(shop, "running,growth", "order_date__month", condition)
    assert found == [("2024-01-01", 30, 10), ("2024-02-01", 70, 20)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["revenu"], "No metric or measure is named revenu. Did you mean: revenue?"),
        (["revenue", "regio"], "Did you mean: region?"),
        (["revenue", "status__month"], "status is not a time dimension"),
        (["growth", "region"], "--dimensions order_date__month"),
        (["revenue", "", "colour = 1"], "colour"),
    ],
)
def test_a_wrong_request_is_explained(shop, arguments, message):
    assert message in ask(shop, *arguments, code=2)


def test_metrics_are_no_edges_and_need_built_tables(project):
    write_shop(project).cli("parse")
    edges = (project.root / "target/manifest.json").read_text().partition('"edges"')[2]
    assert "semantic_model.orders" in edges
    assert "metric." not in edges
    assert "No built table is named source.orders" in ask(project, "revenue", code=2)


def test_an_edit_validates_again_only_what_uses_it(project):
    write_shop(project).run()
    assert project.run().built == set()
    project.edit("seeknal/metric.paid.yml", "'paid'", "'open'")
    users = {"metric.paid", "metric.paid_share", "metric.headroom", "semantic_model.orders"}
    assert project.run().built == users
    project.edit("seeknal/semantic_model.customers.yml", "credit", "credit\n  agg: max")
    assert project.plan()["metric.headroom"] == ["semantic_model.customers changed"]


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("metric.paid", "revenue", "revenu", "Did you mean: revenue?"),
        ("metric.paid", "revenue", "paid_share", "cycle: paid -> paid_share -> paid"),
        ("metric.paid", "simple", "ratio", "needs `numerator` and `denominator`"),
        ("metric.growth", "1 month", "a while", "as in '1 month'"),
        ("semantic_model.customers", "credit", "revenue", "orders.revenue"),
        ("semantic_model.orders", "name: lines", "name: line", "Did you mean: lines?"),
        ("semantic_model.orders", "dimension: order_date", "dimension: day", "day is not one of"),
        ("semantic_model.lines", "ref('source.lines')", "lines", "Write the table as"),
    ],
)
def test_definitions_are_checked_against_each_other(project, file, old, new, message):
    write_shop(project).edit(f"seeknal/{file}.yml", old, new)
    assert message in project.run(code=2).err


@pytest.mark.parametrize(
    ("file", "old", "new", "failed", "message"),
    [
        ("data/customers.csv", "region", "area", "semantic_model.customers", "dimension region"),
        ("data/customers.csv", "credit", "limit", "semantic_model.customers", "measure credit"),
        ("seeknal/metric.paid.yml", "status", "state", "semantic_model.orders", "metric paid:"),
        ("seeknal/metric.growth.yml", "- earlier", "- later", "metric.growth", "`expr`"),
    ],
)
def test_definitions_are_checked_against_the_table(project, file, old, new, failed, message):
    write_shop(project).edit(file, old, new)
    result = project.run(code=1)
    assert result.with_status("failed") == {failed}
    assert message in result.nodes[failed]["error"]


def test_the_example_in_the_docs_runs(project):
    page = (Path(__file__).parents[2] / "docs" / "metrics.md").read_text()
    project.write("seeknal/orders.yml", page.partition("```yaml\n")[2].partition("```")[0])
    project.source("orders", ORDERS)
    project.transform("orders", "FROM input_0", "source.orders")
    project.run()
    found = ask(project, "basket,growth", "order_date__month", "status = 'paid'")
    assert found == [("2023-12-01", 10, None), ("2024-01-01", 20, 10), ("2024-02-01", 40, 20)]
