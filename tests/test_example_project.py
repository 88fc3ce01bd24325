from tests.projects import copy_example


def test_it_builds_and_takes_a_second_day(tmp_path):
    example = copy_example(tmp_path)
    assert example.run().with_status("unchanged") == set()
    assert len(example.rows("transform.settled_orders_quarantine")) == 7
    assert (example.root / "exports/daily_revenue.csv").exists()

    second = example.run("--param", "snapshot=day2")
    assert "source.orders" not in second.built
    assert second.nodes["transform.customer_history"]["metrics"] == {
        "rows_inserted": 1,
        "rows_changed": 6,
        "rows_closed": 2,
        "rows_unchanged": 112,
    }
