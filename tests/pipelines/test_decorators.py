import json

import pytest


def test_a_name_that_differs_from_the_functions_keeps_its_inputs(shop):
    shop.python("""
        @transform(name="doubled")
        def anything(context):
            orders = context.ref("source.orders")
            return context.duckdb.sql("SELECT amount * 2 AS amount FROM orders").df()
    """)
    shop.run()
    assert shop.manifest()["nodes"]["transform.doubled"]["config"]["inputs"] == [
        {"ref": "source.orders"}
    ]
    assert shop.rows("transform.doubled") == [(20,), (40,)]


def test_inputs_are_found_in_helpers_constants_and_factories(shop):
    shop.source("returns", "id\n2\n")
    shop.python("""
        ORDERS = "orders"

        def load(ctx):
            return ctx.ref(f"source.{ORDERS}")

        @transform
        def out(ctx):
            return load(ctx)[["id"]]

        def counter(table):
            @transform(name=f"count_{table}")
            def count(ctx):
                return pd.DataFrame({"n": [len(ctx.ref("source." + table))]})

        for table in ("orders", "returns"):
            counter(table)
    """)
    shop.run()
    assert shop.rows("transform.out") == [(1,), (2,)]
    assert shop.rows("FROM transform.count_orders, transform.count_returns") == [(2, 1)]


def test_materialize_counts_above_and_below_the_nodes_decorator(shop):
    shop.python("""
        @materialize(type="postgresql", connection="db", table="a.above", enabled=False)
        @transform(materialization=MaterializationConfig(enabled=False, table="c.n.own"))
        @materialize(type="postgresql", connection="db", table="a.below", enabled=False)
        def out(ctx):
            return ctx.ref("source.orders")
    """)
    targets = shop.manifest()["nodes"]["transform.out"]["config"]["materializations"]
    assert [target["table"] for target in targets] == ["c.n.own", "a.above", "a.below"]


def test_description_and_owner_become_the_nodes(shop):
    shop.python("""
        @transform(description="All orders", owner="till", tags=["daily"], limit=3)
        def out(ctx):
            return ctx.ref("source.orders")
    """)
    node = shop.manifest()["nodes"]["transform.out"]
    assert (node["description"], node["owner"], node["tags"]) == ("All orders", "till", ["daily"])
    assert node["config"]["params"] == {"limit": 3}


def test_the_table_that_a_source_returns_is_its_output(shop):
    shop.python("""
        @source(name="clean", table="data/orders.csv")
        def clean():
            return pd.read_csv("data/orders.csv").query("amount > 10")[["id"]]

        @source(name="made")
        def made(ctx):
            return pd.DataFrame({"node": [ctx.node_id]})
    """)
    shop.run()
    assert shop.rows("FROM source.clean, source.made") == [(2, "source.made")]
    assert shop.plan()["source.made"] == ["it is Python with no inputs"]


def test_a_source_that_returns_nothing_is_read_and_watched(shop):
    shop.python("""
        @source(name="plain", table="data/orders.csv")
        def plain(ctx):
            print("called")
    """)
    assert "called" in shop.run().err
    assert shop.run().built == set()
    shop.edit("data/orders.csv", "2,20", "2,25")
    assert shop.run().built == {"source.orders", "source.plain"}
    assert shop.rows("SELECT amount FROM source.plain") == [(10,), (25,)]


def test_a_source_needs_a_table_or_a_result(shop):
    shop.python("@source(name='empty')\ndef empty(): pass")
    assert "nodes.py:3: The source has no data" in shop.fault()


def test_a_decorator_above_the_nodes_still_applies(shop):
    shop.python("""
        import functools

        def first_row(function):
            @functools.wraps(function)
            def wrapper(ctx):
                return function(ctx).head(1)
            return wrapper

        @first_row
        @transform()
        def out(ctx):
            return ctx.ref("source.orders")[["id"]]
    """)
    shop.run()
    assert shop.rows("transform.out") == [(1,)]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("import no_such_package", "nodes.py:3: ModuleNotFoundError: No module named 'no_such"),
        ("x = 1\ny = x / 0", "nodes.py:4: ZeroDivisionError"),
        ("def broken(:", "nodes.py:3: SyntaxError"),
        ("raise SystemExit(0)", "nodes.py:3: The code called sys.exit(0)"),
        ("import seeknal.flow", "That part of Seeknal's library is not provided"),
        ("@transform()\ndef out(ctx): return ctx.ref('source.order')", "mean: source.orders?"),
        ("# /// script\n# dependencies = [\n# ///", "nodes.py:3: The `# /// script` header"),
    ],
)
def test_a_file_that_cannot_be_read_is_a_fault_and_never_vanishes(shop, code, expected):
    shop.python(code)
    assert expected in shop.fault()
    assert expected in shop.cli("run", code=2).err


def test_readers_of_a_broken_file_get_no_second_fault(shop):
    shop.python("import no_such_package\n@transform(name='out')\ndef f(ctx): ...")
    shop.transform("child", "FROM input_0", "transform.out")
    assert "1 fault" in shop.fault()


def test_parameters_reach_ctx_only_when_declared(shop):
    shop.python("""
        import datetime

        @transform(inputs=["source.orders"], limit=3, zip="00420", day="{{ today }}",
                   since=datetime.date(2025, 1, 2))
        def out(ctx):
            return pd.DataFrame([{**ctx.params, "other": ctx.get_param("other", "unset"),
                                  "since": ctx.params["since"].year}])
    """)
    shop.run("--param", "limit=7", "--param", "other=x", "--date", "2025-03-15")
    assert shop.rows("transform.out") == [(7, "00420", "2025-03-15", 2025, "unset")]


def test_the_module_level_get_param_sees_run_parameters(shop):
    shop.python("""
        from seeknal.workflow.parameters import get_param, has_param

        REGION = get_param("region", "north")

        @transform(inputs=["source.orders"])
        def out(ctx):
            limit = get_param("limit", 1, int)
            return pd.DataFrame([{"region": REGION, "next": limit + 1, "has": has_param("limit")}])
    """)
    shop.run()
    assert shop.rows("transform.out") == [("north", 2, False)]
    given = "--params", json.dumps({"region": "south", "limit": "5"})
    assert shop.plan(*given) == {
        "transform.out": ["parameter limit was added", "parameter region was added"]
    }
    shop.run(*given)
    assert shop.rows("transform.out") == [("south", 6, True)]
    assert shop.run(*given, "--param", "unread=1").built == set()
