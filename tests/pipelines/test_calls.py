import json
import os
import subprocess
import sys
import threading

import pytest

EXACT = """SELECT 170141183460469231731687303715884105727::HUGEINT AS total,
    12345678901234567.89::DECIMAL(19,2) AS price, DATE '1500-01-02' AS day,
    '00000000-0000-0000-0000-000000000001'::UUID AS id"""


@pytest.mark.parametrize(
    "expression",
    [
        "orders.set_index('day')",
        "__import__('pyarrow').Table.from_pandas(orders[['id', 'amount']])",
        "__import__('polars').from_pandas(orders[['id', 'amount']])",
        "__import__('polars').from_pandas(orders[['id', 'amount']]).lazy()",
        "ctx.duckdb.sql('SELECT id, amount FROM orders')",
        "__import__('duckdb').sql('SELECT id, amount FROM orders')",
        "ref('orders').select('id', 'amount')",
    ],
)
def test_every_kind_of_table_may_be_returned(shop, expression):
    shop.returning(
        "from seeknal.dag import ref", "orders = ctx.ref('source.orders')", f"return {expression}"
    )
    shop.run()
    assert shop.records("FROM transform.out") == [{"id": 1, "amount": 10}, {"id": 2, "amount": 20}]


def test_annotations_may_name_what_only_a_type_checker_imports(shop):
    shop.python(
        """
        @transform(inputs=['source.orders'])
        def out(ctx: Unimported) -> Unimported:
            return ctx.ref('source.orders')[['id']]
        """
    )
    shop.run()
    assert shop.rows("transform.out") == [(1,), (2,)]


def test_a_relation_keeps_its_types_and_values(shop):
    shop.returning(f"return ctx.duckdb.sql({EXACT!r})")
    shop.run()
    assert shop.rows(f"SELECT count(*) FROM (FROM transform.out INTERSECT {EXACT})") == [(1,)]
    assert list(shop.types("transform.out").values()) == [
        "HUGEINT",
        "DECIMAL(19,2)",
        "DATE",
        "UUID",
    ]


def test_exact_values_survive_a_trip_through_pandas(shop):
    rows = """FROM (VALUES
        (9007199254740993::HUGEINT, 9007199254740993, 2::HUGEINT << 100, 0.10, DATE '1500-01-02',
            INTERVAL 36 HOUR),
        (NULL, NULL, NULL, 12345678901234567.89, NULL, NULL)
    ) AS t(total, id, huge, price, day, span)"""
    shop.transform("exact", rows)
    shop.returning("return ctx.ref('transform.exact')")
    shop.run()
    assert shop.rows("FROM transform.out EXCEPT FROM transform.exact") == []
    assert shop.types("transform.out")["total"] == "BIGINT"


def test_a_late_decimal_is_not_rounded_by_ctx_duckdb(shop):
    shop.returning(
        "from decimal import Decimal",
        "prices = pd.DataFrame({'p': [Decimal('1.5')] * 5001 + [Decimal('0.125'), Decimal(0)]})",
        "return ctx.duckdb.sql('SELECT sum(p)::TEXT AS total FROM prices')",
    )
    shop.run()
    assert shop.rows("transform.out") == [("7501.625",)]


def test_periods_and_bins_are_stored_as_their_text(shop):
    shop.returning(
        "month = pd.period_range('2025-01', periods=1, freq='M')",
        "return pd.DataFrame({'month': month, 'bin': pd.cut([1], [0, 5]), 7: [None]})",
    )
    shop.run()
    assert shop.records("FROM transform.out") == [{"month": "2025-01", "bin": "(0, 5]", "7": None}]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("pass", "Expected a table, not None"),
        ("return {'a': 1}", "Expected a table, not dict"),
        ("return pd.DataFrame()", "no columns"),
        ("return pd.DataFrame([[1, 2]], columns=['a', 'A'])", "Two columns are named 'A'"),
        ("return pd.DataFrame({'mixed': [1, 'x']})", "column 'mixed' are not of one type"),
        ("return ctx.llm.ask('?')", "`ctx.llm` is not supported"),
        ("return ctx.ref(str('source.other'))", "'source.other' is not an input of transform.out"),
        ("return ctx.duckdb.sql(\"SELECT 'x'::INT FROM range(2)\")", "Could not convert"),
    ],
)
def test_mistakes_fail_the_node_with_their_cause(shop, body, expected):
    shop.returning(body)
    assert expected in shop.error()


def test_a_traceback_has_the_users_lines_and_none_of_ours(shop):
    shop.write("helpers/prices.py", "def price(frame):\n    return frame['cost']\n")
    shop.returning("from helpers.prices import price", "return price(ctx.ref('source.orders'))")
    assert shop.error().splitlines()[:5] == [
        "KeyError: 'cost'",
        '  File "seeknal/pipelines/nodes.py", line 6, in out',
        "    return price(ctx.ref('source.orders'))",
        '  File "helpers/prices.py", line 2, in price',
        "    return frame['cost']",
    ]


def test_sys_exit_fails_only_the_node(shop):
    shop.returning("import sys", "sys.exit(0)")
    shop.transform("other", "FROM input_0", "source.orders")
    result = shop.run(code=1)
    assert result.with_status("failed") == {"transform.out"}
    assert "transform.other" in result.built


def test_print_and_logging_reach_the_log_and_never_standard_output(shop):
    shop.python("""
        import logging, os, threading
        print("on import")

        @transform()
        def out(ctx):
            print("printed", end="")
            logging.getLogger(__name__).info("logged")
            thread = threading.Thread(target=lambda: print("from a thread"))
            thread.start(), thread.join()
            os.system("echo from a program")
            return ctx.ref("source.orders")
    """)
    command = [sys.executable, "-m", "seeknal_dagster", "run", "--format", "json"]
    done = subprocess.run(command, cwd=shop.root, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["nodes"]["transform.out"]["status"] == "built"
    for text in ("printed", "logged", "from a thread", "from a program"):
        assert done.stderr.count(text) == 1


def test_another_threads_output_is_not_captured(shop, monkeypatch):
    turn = threading.Barrier(2, timeout=30)
    monkeypatch.setattr(threading, "shared_turn", turn, raising=False)
    bystander = threading.Thread(
        target=lambda: (turn.wait(), sys.stdout.write("bystander"), turn.wait())
    )
    bystander.start()
    shop.returning(
        "from threading import shared_turn",
        "shared_turn.wait(), shared_turn.wait()",
        "return ctx.ref('source.orders')",
    )
    result = shop.cli("run")
    bystander.join()
    assert "bystander" in result.out
    assert "bystander" not in result.err


def test_dotenv_values_are_visible_during_the_call_and_hidden_in_logs(shop):
    shop.write(".env", "SHOP_KEY=hunter2hunter2\n")
    shop.returning(
        "import os",
        "print(os.environ['SHOP_KEY'])",
        "return pd.DataFrame({'size': [len(os.getenv('SHOP_KEY'))]})",
    )
    log = shop.run().err
    assert shop.rows("transform.out") == [(14,)]
    assert "{{ env:SHOP_KEY }}" in log
    assert "hunter2" not in log
    assert "SHOP_KEY" not in os.environ


def test_state_is_kept_between_builds_but_not_from_a_failed_one(shop):
    shop.python("""
        @transform(fail=False)
        def out(ctx):
            ctx.state.set("runs", ctx.state.get("runs", 0) + 1)
            assert not ctx.params["fail"]
            return pd.DataFrame({"runs": [ctx.state.get("runs")]})
    """)
    shop.run()
    shop.run("--param", "fail=true", code=1)
    shop.run()
    assert shop.rows("transform.out") == [(2,)]


def test_ctx_describes_the_node(shop):
    shop.returning(
        "facts = ctx.node_kind, ctx.node_meta['name'], ctx.project_path, ctx.target_dir",
        "return pd.DataFrame({'fact': list(map(str, facts))})",
    )
    shop.run()
    facts = "transform", "out", shop.root, shop.root / "target"
    assert shop.rows("transform.out") == [(str(fact),) for fact in facts]


def test_an_empty_result_keeps_the_types_of_its_columns(shop):
    shop.returning("return ctx.ref('source.orders').query('amount < 0')")
    shop.run()
    assert shop.types("transform.out") == shop.types("source.orders")
