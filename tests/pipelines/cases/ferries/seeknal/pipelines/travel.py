from seeknal.dag.functions import source, use_rule, use_transform
from seeknal.entity import Entity
from seeknal.featurestore.duckdbengine.feature_group import FeatureGroupDuckDB, Materialization

PASSENGER = Entity(name="passenger", join_keys=["card"])


def travel_habits():
    group = FeatureGroupDuckDB(
        name="habits",
        entity=PASSENGER,
        materialization=Materialization(event_time_col="scanned_at", ttl_days=90),
        description="How each passenger travels",
        owner="deck",
        tags=["travel"],
    )
    trips = use_transform("blanks_to_zero", source("crossings").load())
    totals = trips.filter(use_rule("boarded")).groupby("card").agg({"fare": "mean", "bags": "sum"})
    return group.set_dataframe(totals).set_features()


if __name__ == "__main__":
    raise SystemExit(travel_habits().name)
