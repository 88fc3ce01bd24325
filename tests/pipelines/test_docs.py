import re
from datetime import date
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)[1]


def test_the_decorated_example(shop):
    shop.write(shop.FILE, example("python-pipelines.md", "python"))
    shop.run()
    assert shop.rows("transform.large_orders") == [(2, 20, "2025-01-02")]


def test_the_catalogue_example(shop):
    shop.write("common.yml", example("catalogue.md", "yaml"))
    shop.write(shop.FILE, example("catalogue.md", "python"))
    today = date.today()
    shop.write(
        "data/port/sales.csv", f"card,sold_at,price\nA,{today},4\nB,{today},\nA,2001-01-01,9"
    )
    shop.run()
    assert shop.rows("feature_group.spending") == [("A", str(today), 4), ("B", str(today), 0)]
