"""A project file that the command line accepts also loads in Dagster."""

import dagster as dg
import pytest

from seeknal_dagster import build_definitions
from seeknal_dagster.errors import ProjectError


def save(project, *schedules):
    project.transform("t", "SELECT 1", tags=["daily"])
    project.write(
        "seeknal.yml", "schedules:\n" + "".join(f"  - {{{each}}}\n" for each in schedules)
    )


def test_an_unknown_tag_is_the_same_fault_in_both(project):
    save(project, "name: a, cron: '@daily'", "name: b, cron: '@daily', tags: [dayly]")
    fault = "seeknal.yml:3: No node has the tag 'dayly' of the schedule 'b'. Did you mean: daily?"
    assert fault in project.cli("parse", code=2).err
    with pytest.raises(ProjectError) as raised:
        build_definitions(project.root)
    assert fault in str(raised.value)


def test_names_that_dagster_would_refuse_or_confuse(project):
    names = ["import", "config", "a-b", "a b", "a_b", "seeknal_changes", "''"]
    save(project, *(f"name: {name}, cron: '@daily'" for name in names))
    defs = build_definitions(project.root)
    dg.Definitions.validate_loadable(defs)
    assert len({schedule.name for schedule in defs.schedules}) == len(names)
    assert defs.resolve_schedule_def("a_b").cron_schedule == "@daily"


@pytest.mark.parametrize(
    "cron",
    [
        *("@daily", "@annually", "@midnight", "@dayly", "@reboot", "*/15 08-18 * * MON-FRI"),
        *("0 0 L * *", "0 0 * jan,jul 1#2", "0 0 ? * L5", "5/10 * * * 7", "0 22-2 * * *"),
        *(
            "*/0 * * * *",
            "0 0 30 2 *",
            "a b c d e",
            "0 0 * * monday",
            "1,,2 * * * *",
            "0 0 * * 1#9",
        ),
    ],
)
def test_cron_expressions_are_judged_as_dagster_does(project, cron):
    try:
        is_valid = bool(dg.ScheduleDefinition(name="s", cron_schedule=cron, job_name="j"))
    except dg.DagsterInvalidDefinitionError:
        is_valid = False
    save(project, f"name: s, cron: '{cron}'")
    project.cli("parse", code=0 if is_valid else 2)


def test_a_group_that_dagster_would_refuse_is_a_fault(project):
    project.transform("t", "SELECT 1", dagster={"group": "café"})
    assert "dagster.group" in project.cli("parse", code=2).err
