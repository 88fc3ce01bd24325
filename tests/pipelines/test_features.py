import pytest

GROUPS = """
@feature_group(entity="user", materialization={"event_time_col": "at", "ttl_days": 30})
def spend(ctx):
    at = pd.to_datetime(["2025-01-01", "2025-01-10", "2024-01-01"])
    return pd.DataFrame({"user_id": [1, 1, 2], "at": at, "total": [5, 8, 3]})

@feature_group(entity={"name": "user", "join_keys": ["user_id"]})
def visits(ctx):
    return pd.DataFrame({"user_id": [1], "event_time": pd.to_datetime(["2025-01-03"]), "n": [7]})

SPINE = pd.DataFrame({"user_id": [1, 1, 2], "label": ["a", "b", "c"],
                      "day": ["2025-01-02", "2025-01-20", "2025-01-20"]})

@transform()
def out(ctx):
    return """


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("ctx.ref('feature_group.spend').as_of('2025-01-05')[['user_id', 'total']]", [(1, 5)]),
        (
            "ctx.ref('feature_group.spend').pit_join(SPINE, 'day')[['label', 'total']]",
            [("a", 5), ("b", 8), ("c", None)],
        ),
        ("ctx.ref('feature_group.spend').groupby('user_id').total.sum().to_frame()", [(13,), (3,)]),
        (
            "ctx.features('user', ['visits.n', 'spend.total'], spine=SPINE, date_col='day',"
            " keep_cols=['label']).drop(columns='day')",
            [(1, "a", None, 5), (1, "b", 7, 8), (2, "c", None, None)],
        ),
        (
            "ctx.entity('user', as_of='2025-01-20')[['user_id', 'spend__total', 'visits__n']]",
            [(1, 8, 7)],
        ),
        ("ctx.features('user', ['spend.total'])[['spend__total']]", [(5,), (8,), (3,)]),
    ],
)
def test_python_feature_groups_answer_point_in_time_reads(shop, expression, expected):
    shop.python(GROUPS + expression)
    shop.run()
    assert shop.rows("transform.out") == expected


def test_duckdb_scans_a_feature_frame(shop):
    body = "(lambda g: ctx.duckdb.sql('SELECT sum(total) FROM g'))(ctx.ref('feature_group.spend'))"
    shop.python(GROUPS + body)
    shop.run()
    assert shop.rows("transform.out") == [(16,)]


def test_unknown_entities_and_features_name_the_nearest(shop):
    shop.python(GROUPS + "ctx.entity('users')")
    assert "No feature group has the entity 'users'. Did you mean: user" in shop.fault()
    shop.python(GROUPS + "ctx.features('user', ['spend.totl'])")
    assert "Did you mean: spend.total" in shop.error()


def test_a_group_needs_no_entity_and_takes_seeknals_store_options(shop):
    shop.python("""
        @feature_group(materialization=Materialization(
            offline=OfflineConfig(format="parquet", partition_by=["day"]),
            online=OnlineConfig(enabled=True, ttl_seconds=60),
        ))
        def amounts(ctx):
            return ctx.ref("source.orders")[["amount"]]
    """)
    shop.run()
    assert shop.rows("feature_group.amounts") == [(10,), (20,)]
