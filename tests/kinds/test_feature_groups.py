from datetime import datetime

import pytest

from seeknal_dagster.components.features import Group, as_of, point_in_time_join
from seeknal_dagster.errors import BuildError

VISITS = "shopper_id,seen_on,spend\n1,2024-01-01,5\n1,2024-01-10,6\n2,2024-01-03,8\n"


@pytest.mark.parametrize(
    "table", ["source", "input_0", "ref('source.visits')", "source.visits", "__THIS__"]
)
def test_sql_reads_its_input_by_any_name(project, table):
    project.source("visits", VISITS)
    sql = f"SELECT shopper_id, sum(spend) AS spend FROM {table} GROUP BY 1 ORDER BY 1"
    project.node("feature_group.spend", ["source.visits"], entity="shopper", transform=sql)
    project.run()
    assert project.rows("feature_group.spend") == [(1, 11), (2, 8)]


def test_a_group_with_no_input_fails(project):
    project.node("feature_group.spend", entity="shopper")
    assert "needs a table" in project.run(code=1).nodes["feature_group.spend"]["error"]


def test_a_group_whose_input_failed_is_blocked(project):
    project.transform("broken", "SELECT nothing")
    project.node("feature_group.spend", ["transform.broken"], entity="shopper")
    assert project.run(code=1).with_status("blocked") == {"feature_group.spend"}


def test_describing_a_feature_rebuilds_nothing(project):
    project.source("visits", VISITS)
    for features, built in (({}, 2), ({"spend": {"dtype": "int"}}, 0)):
        project.node("feature_group.g", ["source.visits"], entity="shopper", features=features)
        assert len(project.run().built) == built


def test_the_entity_view_holds_every_row_of_every_group(project):
    project.source("visits", VISITS + "2,2024-01-03,9\n")
    project.source("tiers", "shopper_id,event_time,tier\n1,2024-01-10,gold\n3,2024-02-01,new\n")
    project.source("homes", "shopper_id,town\n1,Ely\n")
    timing = {"event_time_col": "seen_on", "offline": {"enabled": True}, "online": False}
    project.node("feature_group.visit", ["source.visits"], entity="shopper", materialization=timing)
    entity = {"name": "shopper", "join_keys": ["shopper_id"], "description": "Who buys"}
    project.node("feature_group.account", ["source.tiers"], entity=entity)
    project.node("feature_group.home", ["source.homes"], entity="shopper")
    project.run()
    assert project.rows(
        "SELECT shopper_id, event_time::DATE, account.tier, home.town, visit.spend "
        "FROM entity.shopper"
    ) == [
        (1, "2024-01-01", None, None, 5),
        (1, "2024-01-10", "gold", None, 6),
        (1, None, None, "Ely", None),
        (2, "2024-01-03", None, None, 8),
        (2, "2024-01-03", None, None, 9),
        (3, "2024-02-01", "new", None, None),
    ]


def scores(ttl_days=None):
    rows = """FROM (VALUES (1, DATE '2024-01-01', 5), (1, DATE '2024-01-10', 6),
        (1, DATE '2024-01-10', 7), (2, DATE '2024-01-03', 8), (2, NULL, 9)) AS t(id, day, score)"""
    return Group("scores", rows, ["id", "day", "score"], ["id"], "day", ttl_days)


@pytest.mark.parametrize(
    ("moment", "ttl_days", "expected"),
    [
        ("2024-01-02", None, [(1, 5)]),
        ("2024-01-10", None, [(1, 7), (2, 8)]),
        ("2024-01-10", 7, [(1, 7), (2, 8)]),
        ("2024-01-10", 6, [(1, 7)]),
    ],
)
def test_as_of_gives_the_latest_row_that_has_not_expired(duck, moment, ttl_days, expected):
    query = as_of(scores(ttl_days), f"'{moment}'")
    assert duck.rows(f"SELECT id, score FROM ({query})") == expected


SPINE = """FROM (VALUES ('a', 1, '2024-01-09'), ('b', 3, '2024-01-09'), ('c', 1, '2023-12-31'),
    ('d', 1, '2024-01-10'), ('e', 1, '2024-01-10'), ('f', 2, NULL)) AS t(label, id, asked)"""


@pytest.mark.parametrize(("ttl_days", "first"), [(None, 5), (8, 5), (7, None)])
def test_a_point_in_time_join_never_sees_the_future(duck, ttl_days, first):
    query = point_in_time_join(scores(ttl_days), SPINE, ["label", "id", "asked"], "asked")
    found = duck.rows(f"SELECT label, score FROM ({query})")
    assert found == [("a", first), ("b", None), ("c", None), ("d", 7), ("f", None)]


def test_a_point_in_time_join_keeps_the_chosen_columns(duck):
    query = point_in_time_join(scores(), SPINE, ["label", "id", "asked"], "asked", [])
    assert [column.name for column in duck.columns(query)] == ["id", "asked", "day", "score"]
    assert duck.rows(query)[0][1] == datetime(2024, 1, 9)


def test_a_point_in_time_read_names_the_missing_event_time():
    with pytest.raises(BuildError, match=r"feature_group\.g has no column 'event_time'"):
        as_of(Group("g", "SELECT 1 AS id", ["id"], ["id"]), "now()")
