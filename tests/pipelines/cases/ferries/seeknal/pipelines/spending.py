from seeknal.dag import ref, source, use_aggregation, use_rule, use_transform
from seeknal.featurestore.duckdbengine.feature_group import FeatureGroupDuckDB, Materialization
from travel import PASSENGER


def kiosk_spending():
    sales = use_transform("harbour_time", source("kiosk_sales").load()).filter(use_rule("paid"))
    daily = use_aggregation("two_days", use_aggregation("per_day", sales))
    rows = daily.join(ref("habits"), on="card").join(source("hive", "crm.cards"), "card", "left")
    timing = Materialization(event_time_col="sold_at")
    group = FeatureGroupDuckDB(name="spending", entity=PASSENGER, materialization=timing)
    group.set_dataframe(rows).set_features()
    return group
