import pytest

# The ages of A's rows are 0, 7, 8, 30 and -1 days.
PAYMENTS = """\
account,paid_at,scored_on,amount
A,2024-03-31 18:00:00,2024-03-31,1
A,2024-03-24 00:00:00,2024-03-31,2
A,2024-03-23 23:59:00,2024-03-31,4
A,2024-03-01 00:00:00,2024-03-31,8
A,2024-04-01 00:00:00,2024-03-31,16
B,2024-03-31 00:00:00,2024-03-31,0
C,2023-01-01 00:00:00,2024-03-31,5
"""
COLUMNS = {"id_col": "account", "feature_date_col": "paid_at", "application_date_col": "scored_on"}


@pytest.fixture(autouse=True)
def payments(project):
    project.source("payments", PAYMENTS)


def aggregation(project, feature, inputs=("source.payments",), **keys):
    features = [{"name": "amount", **feature}]
    project.node("aggregation.totals", inputs, **COLUMNS, features=features, **keys)


def second_order(project, features, **keys):
    keys = {"source": "source.payments", **COLUMNS, "features": features, **keys}
    project.node("second_order_aggregation.history", **keys)


def columns_of(project, table, skip):
    records = project.records(f"FROM {table}")
    return {name: [record[name] for record in records] for name in list(records[0])[skip:]}


def test_rolling_windows_and_ratios_look_back_from_the_application_date(project):
    rolling = [{"window": [7, 30], "aggs": ["sum", "MEAN"]}]
    aggregation(project, {"rolling": rolling, "ratio": [{"numerator": [7], "denominator": [30]}]})
    project.run()
    assert list(columns_of(project, "aggregation.totals", 2).items()) == [
        ("amount_sum_7d", [3, 0, None]),
        ("amount_avg_7d", [1.5, 0, None]),
        ("amount_sum_30d", [15, 0, None]),
        ("amount_avg_30d", [3.75, 0, None]),
        ("amount_sum_ratio_7d_30d", [0.2, None, None]),
    ]


def test_conditions_count_rows_and_need_no_column(project):
    since = [{"condition": "amount > 4 -- large"}, {"condition": "amount = 0"}]
    aggregation(project, {"name": "seen", "since": since})
    project.run()
    found = columns_of(project, "aggregation.totals", 2)
    assert found == {"seen_count_if": [2, 0, 1], "seen_count_if_1": [0, 1, 0]}


def test_a_condition_may_be_spark_sql(project):
    since = [{"condition": 'account = "A" AND `amount` > 4', "aggs": ["sum"]}]
    aggregation(project, {"since": since}, dialect="spark")
    project.run()
    assert columns_of(project, "aggregation.totals", 2) == {"amount_sum_if": [24, 0, 0]}


@pytest.mark.parametrize(("source", "total"), [(None, 31), ("transform.tenfold", 310)])
def test_it_reads_its_source_or_else_its_first_input(project, source, total):
    sql = "SELECT * REPLACE (amount * 10 AS amount) FROM input_0"
    project.transform("tenfold", sql, "source.payments")
    inputs = ["source.payments", "transform.tenfold"]
    aggregation(project, {"basic": ["sum"]}, inputs, source=source)
    project.run()
    assert columns_of(project, "aggregation.totals", 2)["amount_sum"][0] == total


def test_a_transform_reads_an_aggregation(project):
    aggregation(project, {"basic": ["sum"]})
    project.transform("all", "SELECT sum(amount_sum) FROM input_0", "aggregation.totals")
    project.run()
    assert project.rows("transform.all") == [(36,)]


def test_a_transform_without_inputs_sees_no_other_nodes_input(project):
    aggregation(project, {"basic": ["sum"]})
    project.transform("a", "FROM input_0", "source.payments")
    project.transform("b", "FROM input_0")
    assert project.run(code=1).with_status("failed") == {"transform.b"}


def test_an_unknown_column_gets_a_close_match(project):
    aggregation(project, {"column": "amont", "basic": ["sum"]})
    error = project.run(code=1).nodes["aggregation.totals"]["error"]
    assert error == "source.payments has no column 'amont'. Did you mean: amount, account?"


@pytest.mark.parametrize(
    ("feature", "message"),
    [
        ({}, "amount computes nothing"),
        ({"basic": ["total"]}, "not 'total'"),
        ({"rolling": [{"window": [-1]}]}, "greater than or equal to 0"),
    ],
)
def test_an_invalid_feature_is_refused(project, feature, message):
    aggregation(project, feature)
    assert message in project.run(code=2).err


def test_a_second_order_aggregation_reads_a_source(project):
    ratio = {"numerator": [0, 7], "denominator": [8, 30]}
    second_order(
        project,
        {
            "amount": {"basic": ["sum"], "window": [7, 8], "ratio": ratio},
            "again": {"source_feature": "amount", "basic": ["sum"], "since": {"condition": ""}},
            "large": {"source_feature": "amount", "since": {"condition": "amount == 16"}},
        },
    )
    project.run()
    assert list(columns_of(project, "second_order_aggregation.history", 1).items()) == [
        ("amount_SUM", [15, 0, 5]),
        ("amount_SUM_7_8", [6, None, None]),
        ("amount_SUM0_7_SUM8_30", [0.25, None, None]),
        ("amount_SUM_1", [15, 0, 5]),
        ("SINCE_COUNT_amount_GEO_D", [4, 1, 1]),
        ("SINCE_COUNT_amount_GEO_D_1", [1, 0, 0]),
    ]


def test_editing_a_second_order_feature_rebuilds_it(project):
    for function in ("sum", "median"):
        second_order(project, {"amount": {"basic": [function]}})
        project.run()
    assert project.rows("second_order_aggregation.history")[0] == ("A", 3)


def test_a_second_order_aggregation_needs_its_application_date(project):
    second_order(project, {"amount": {"basic": ["sum"]}}, application_date_col=None)
    assert "`application_date_col` is required" in project.run(code=2).err
