import pytest

from seeknal_dagster.kinds.checks.audits import Audit, audit_names

ORDERS = "id,status,size\n1,paid,1\n2,paid,2\n3,,2\n"


def audited(project, *audits):
    project.source("orders", ORDERS)
    project.transform("t", "FROM input_0", "source.orders", audits=list(audits))


def custom(sql):
    return {"type": "custom_sql", "sql": sql}


@pytest.mark.parametrize(
    ("audit", "verdict", "failing_rows"),
    [
        ({"type": "not_null", "columns": ["id"]}, "pass", 0),
        ({"type": "not_null", "columns": ["id", "status"]}, "fail", 1),
        ({"type": "not_null", "column": "status", "severity": "warn"}, "warn", 1),
        ({"type": "unique", "columns": ["status", "size"]}, "pass", 0),
        ({"type": "unique", "columns": ["size"]}, "fail", 1),
        ({"type": "accepted_values", "columns": ["status"], "values": ["paid", 7]}, "pass", 0),
        ({"type": "accepted_values", "columns": ["size"], "values": [1, 1.6, None]}, "fail", 2),
        ({"type": "row_count", "min": 3, "max": 3}, "pass", 0),
        ({"type": "row_count", "min": 4}, "fail", 0),
        ({"type": "row_count", "max": 0}, "fail", 0),
        (custom("FROM __THIS__ WHERE status = '__THIS__' OR __this__.id = 1;"), "fail", 1),
        (custom("FROM input_0 EXCEPT FROM transform.t"), "pass", 0),
    ],
)
def test_a_run_evaluates_the_audits_of_a_transform(project, audit, verdict, failing_rows):
    audited(project, audit)
    [check] = project.run(code=int(verdict == "fail")).nodes["transform.t"]["checks"].values()
    assert (check["verdict"], check["failing_rows"]) == (verdict, failing_rows)


def test_this_is_the_nodes_own_rows_and_not_its_input(project):
    project.source("orders", ORDERS)
    audits = [custom("FROM __THIS__ WHERE id > 1")]
    project.transform("t", "FROM __THIS__ WHERE id = 1", "source.orders", audits=audits)
    assert project.run().nodes["transform.t"]["verdict"] == "pass"


def test_a_failed_audit_keeps_the_last_good_rows_and_blocks_children(project):
    audited(project, {"type": "unique", "columns": ["id"]})
    project.transform("child", "FROM input_0", "transform.t")
    project.run()
    project.edit("data/orders.csv", "2,paid", "1,paid")
    for _ in range(2):
        assert project.run(code=1).with_status("blocked") == {"transform.child"}
    assert project.rows("SELECT id FROM transform.t") == [(1,), (2,), (3,)]


def test_an_audit_that_cannot_run_is_named(project):
    audited(project, {"type": "not_null", "columns": ["stats"], "severity": "warn"})
    error = project.run(code=1).nodes["transform.t"]["error"]
    assert "The check audit_not_null_stats cannot run" in error
    assert "Did you mean: status?" in error


@pytest.mark.parametrize("type", ["row_count", "unique", "accepted_values", "custom_sql"])
def test_an_audit_that_could_never_fail_is_refused(project, type):
    audited(project, {"type": type})
    assert f"An audit of type {type} needs" in project.run(code=2).err


def test_names_are_readable_and_unique():
    audits = [
        Audit(type="unique", columns=["prénom", "zip code"]),
        Audit(type="custom_sql", sql="SELECT 1"),
        Audit(type="custom_sql", sql="SELECT 2"),
        Audit(type="row_count", min=1, name="not empty!"),
    ]
    assert audit_names(audits) == [
        "audit_unique_prenom_zip_code",
        "audit_custom_sql",
        "audit_custom_sql_2",
        "not_empty",
    ]
