import os

import pytest

NODES = """
from helpers.prices import price

RATE = 2
UNUSED = 1

def scaled(values):
    return values * RATE

@transform(description="Scaled", tags=["a"])
def first(ctx):
    "Doubles."
    return scaled(ctx.ref("source.orders")[["amount"]])

@transform()
def second(ctx):
    return price(ctx.ref("source.orders")[["amount"]]) + 100
"""
FILE = "seeknal/pipelines/nodes.py"


@pytest.fixture
def built(shop):
    shop.write("helpers/prices.py", "def price(x):\n    from .tax import TAX\n    return x + TAX\n")
    shop.write("helpers/tax.py", "TAX = 1\n")
    shop.python(NODES)
    shop.run()
    return shop


@pytest.mark.parametrize(
    ("file", "old", "new", "node", "first_value"),
    [
        (FILE, "+ 100", "+ 200", "second", 211),
        (FILE, "RATE = 2", "RATE = 3", "first", 30),
        (FILE, "values * RATE", "values - RATE", "first", 8),
        ("helpers/prices.py", "x + TAX", "x - TAX", "second", 109),
        ("helpers/tax.py", "1", "5", "second", 115),
    ],
)
def test_an_edit_rebuilds_the_node_that_uses_it(built, file, old, new, node, first_value):
    built.cli("parse")
    before = (built.root / file).stat()
    built.edit(file, old, new)
    os.utime(built.root / file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert built.plan() == {f"transform.{node}": [f"{file} changed"]}
    assert list(built.cli("diff", "--format", "json").json["modified"]) == [f"transform.{node}"]
    assert built.run().built == {f"transform.{node}"}
    assert built.rows(f"transform.{node}")[0] == (first_value,)


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        (FILE, "RATE = 2", "# The rate.\nRATE = (\n    2\n)"),
        (FILE, '"Doubles."', '"Twice as much."'),
        (FILE, "UNUSED = 1", "UNUSED = 2"),
        (FILE, 'description="Scaled", tags=["a"]', 'description="New", owner="till", tags=["b"]'),
        (FILE, "+ 100", "+ 100\n\nif __name__ == '__main__':\n    print(RATE)"),
        ("helpers/tax.py", "TAX = 1", "TAX=1  # per order"),
    ],
)
def test_comments_layout_and_documentation_rebuild_nothing(built, file, old, new):
    built.edit(file, old, new)
    assert built.plan() == {}


@pytest.mark.parametrize(
    "setup",
    [
        "RATES = {}\nRATES['x'] = 2",
        "RATES = {}\ndef fill(): RATES.update(x=2)\n_ = fill()",
        "RATES = {}\ndef keep(f): RATES['x'] = f()\n@keep\ndef rate(): return 2",
    ],
)
def test_code_that_changes_a_value_from_afar_rebuilds_its_users(shop, setup):
    node = "@transform(inputs=['source.orders'])\ndef out(ctx): return pd.DataFrame([RATES])"
    shop.python(f"{setup}\n{node}")
    shop.run()
    shop.edit(FILE, "2", "3")
    shop.run()
    assert shop.rows("transform.out") == [(3,)]


def test_a_param_edit_rebuilds(shop):
    shop.python(
        "@transform(inputs='source.orders', n=1)\ndef out(c): return pd.DataFrame([c.params])"
    )
    shop.run()
    shop.edit(FILE, "n=1", "n=2")
    assert shop.plan() == {"transform.out": ["its params changed"]}


@pytest.mark.parametrize(
    "now", ["pd.Timestamp.now()", "date.today()", "ctx.duckdb.sql('SELECT current_date').df()"]
)
def test_python_that_reads_the_clock_is_out_of_date_the_next_day(shop, now):
    shop.returning("from datetime import date", now, "return ctx.ref('source.orders')")
    shop.run("--date", "2025-01-01")
    assert shop.plan("--date", "2025-01-01") == {}
    assert shop.plan("--date", "2025-01-02") == {"transform.out": ["the date changed"]}


def test_a_variable_that_python_reads_rebuilds_it(shop, monkeypatch):
    shop.returning("import os", "return pd.DataFrame({'a': [os.getenv('SHOP_REGION', 'none')]})")
    shop.run()
    monkeypatch.setenv("SHOP_OTHER", "x")
    assert shop.plan() == {}
    monkeypatch.setenv("SHOP_REGION", "south")
    assert shop.plan() == {"transform.out": ["environment variable SHOP_REGION was added"]}
    shop.run()
    monkeypatch.setenv("SHOP_REGION", "north")
    assert shop.plan() == {"transform.out": ["environment variable SHOP_REGION changed"]}


@pytest.mark.parametrize(
    "read",
    [
        "pd.read_csv('data/rates.csv')",
        "pd.read_csv(ctx.project_path / 'data' / 'rates.csv')",
        "ctx.duckdb.sql(\"FROM read_csv('data/rates.csv')\")",
    ],
)
def test_a_file_that_python_names_is_watched(shop, read):
    shop.write("data/rates.csv", "rate\n1\n")
    shop.returning("open('calls.txt', 'a').close()", f"return {read}")
    shop.run()
    assert shop.plan() == {}
    shop.write("data/rates.csv", "rate\n2\n")
    assert shop.plan() == {"transform.out": ["data/rates.csv changed"]}


def test_python_that_reads_a_computed_path_runs_every_time(shop):
    shop.returning("return pd.read_csv('data/%s.csv' % 'orders')")
    shop.run()
    assert shop.plan() == {"transform.out": ["its Python reads data whose change cannot be seen"]}


def test_a_rerun_uses_the_code_of_that_time(built):
    [run_id] = {built.run("--full").json["run_id"]}
    built.write("helpers/tax.py", "TAX = 9\n")
    built.edit(FILE, "+ 100", "+ 500")
    built.run()
    built.cli("rerun", run_id)
    assert built.rows("transform.second", "--env", f"rerun-{run_id}") == [(111,), (121,)]


def test_an_edit_during_a_run_is_still_pending(shop):
    shop.write("rate.py", "RATE = 1\n")
    shop.python("""
        @transform()
        def editor(ctx):
            (ctx.project_path / "rate.py").write_text("RATE = 2")
            return ctx.ref("source.orders")

        @transform(inputs=["transform.editor"])
        def out(ctx):
            from rate import RATE
            return pd.DataFrame({"rate": [RATE]})
    """)
    shop.run()
    assert shop.rows("transform.out") == [(1,)]
    assert shop.plan() == {"transform.out": ["rate.py changed"]}
