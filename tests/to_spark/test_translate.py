"""What is decided without Spark."""

import re
from pathlib import Path

import pytest

from seeknal_dagster.dialects.to_spark import Untranslatable, translate
from seeknal_dagster.dialects.to_spark.expressions import FUNCTIONS
from seeknal_dagster.dialects.to_spark.functions.aggregates import AGGREGATES
from seeknal_dagster.dialects.to_spark.translation import translate_scalar
from seeknal_dagster.results import Column
from tests.to_spark.case_files import REFUSALS, is_query

PAGE = (Path(__file__).parents[2] / "docs" / "duckdb-sql-on-spark.md").read_text("utf-8")
ORDERS = {
    "source.orders": [
        Column("region", "VARCHAR"),
        Column("quantity", "INTEGER"),
        Column("ordered_at", "TIMESTAMP WITH TIME ZONE"),
    ]
}


@pytest.mark.parametrize(("sql", "construct"), REFUSALS)
def test_a_refusal_names_the_construct(sql, construct, tables):
    with pytest.raises(Untranslatable, match=re.escape(construct)):
        translate(sql, tables) if is_query(sql) else translate_scalar(sql, tables["edge"])


def test_the_example_in_the_docs():
    written, translated = re.findall(r"```sql\n(.*?)\n```", PAGE, re.DOTALL)
    assert translate(written, ORDERS) == (
        translated,
        (Column("region", "VARCHAR"), Column("boxes", "HUGEINT")),
    )


def test_the_docs_list_every_function():
    names = {name for name in FUNCTIONS.names + AGGREGATES.names if name[0].isalpha()}
    of_the_planner = {
        *("count_star", "is_distinct_from", "is_not_distinct_from", "normalized_interval"),
        *("like_escape", "not_like_escape", "ilike_escape", "not_ilike_escape", "unpivot_list"),
    }
    assert names - set(re.findall(r"`(\w+)`", PAGE)) == of_the_planner


def test_outside_utc_times_can_be_compared_but_not_computed_with():
    query = "SELECT region FROM source.orders WHERE ordered_at >= '2024-01-01'"
    assert "'2023-12-31 17:00:00Z'" in translate(query, ORDERS, timezone="Asia/Jakarta").sql
    with pytest.raises(Untranslatable, match="other than UTC"):
        translate("SELECT ordered_at::DATE FROM source.orders", ORDERS, timezone="Asia/Jakarta")


def test_translating_runs_no_statement(tmp_path):
    with pytest.raises(Untranslatable, match="other than SELECT"):
        translate(f"COPY source.orders TO '{tmp_path / 'orders.csv'}'", ORDERS)
    assert not list(tmp_path.iterdir())
