import pytest


class Ledger:
    """A project with a plain table, two kinds of history and an outside target."""

    def __init__(self, project):
        self.project = project
        self.load(1)
        project.transform("plain", "SELECT day FROM input_0", "source.day")
        project.transform("log", "SELECT day FROM input_0", "source.day", write={"mode": "append"})
        project.node(
            "transform.versions", ["source.day"], steps=[{"scd": {"type": 2, "keys": ["id"]}}]
        )
        project.node("exposure.out", ["transform.plain"], type="file", params={"path": "out.csv"})
        project.run()

    def load(self, day):
        self.project.source("day", f"id,day\n1,{day}\n")

    def days(self, *arguments):
        """The days in each table and in the export."""
        tables = ("plain", "log", "versions")
        found = {
            name: [
                day
                for (day,) in self.project.rows(
                    f"SELECT day FROM transform.{name} ORDER BY 1", *arguments
                )
            ]
            for name in tables
        }
        return found | {
            "out": list(map(int, (self.project.root / "out.csv").read_text().split()[1:]))
        }

    def assert_each_is_at_day_1_or_2(self):
        found = self.days()
        for name in found:
            assert found[name] in ([1], self.after(2)[name]), name

    def assert_the_next_run_finishes(self, day=2):
        self.project.run()
        assert self.days() == self.after(day)
        assert self.project.plan() == {}
        assert self.project.cli("gc").out.startswith("Removed 0 files")

    @staticmethod
    def after(day):
        every = list(range(1, day + 1))
        return {"plain": [day], "log": every, "versions": every, "out": [day]}


@pytest.fixture
def ledger(project):
    return Ledger(project)
