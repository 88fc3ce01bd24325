"""Many small nodes: what each tool costs around the SQL."""

from benchmarks import contestants as c
from benchmarks.graphs import LAYERED, OTHER_SHAPES, WITH_PYTHON, Graph
from benchmarks.timing import Row, Tally, fresh_folder, require_equal


def prepare(graph, kinds):
    graph.write_data(data := fresh_folder("data"))
    return {kind: kind(graph, data) for kind in kinds}


def race(graph, kinds, scenarios, repeats):
    """The first round warms every contestant, and is not counted."""
    contestants, tally = prepare(graph, kinds), Tally()
    for round in range(repeats + 1):
        for scenario in scenarios if round else scenarios[:1]:
            for kind, contestant in contestants.items():
                if scenario == "one edit":
                    contestant.edit(round)
                cost = contestant.full() if scenario == "full" else contestant.changed()
                if round:
                    tally.add((kind, scenario), cost)
            require_equal({kind: each.checksum() for kind, each in contestants.items()})
    return tally


def dagster(repeats):
    kinds = [c.OursInDagster, c.OursInStockDagster, c.DagsterDbt]
    tally = race(LAYERED, kinds, ["full", "one edit"], repeats)
    for work, ours, scenario, goal in [
        ("full", c.OursInDagster, "full", 4),
        ("full, stock instance", c.OursInStockDagster, "full", 2),
        ("one edit", c.OursInDagster, "one edit", 5),
    ]:
        theirs = tally[c.DagsterDbt, scenario]
        yield Row(f"Dagster, 200 nodes, {work}", "dagster-dbt", tally[ours, scenario], theirs, goal)


def _command_line(graph, goals, scenarios, repeats):
    tally = race(graph, [c.CommandLine, *goals], scenarios, repeats)
    for kind, goal in goals.items():
        for scenario in scenarios:
            ours, theirs = tally[c.CommandLine, scenario], tally[kind, scenario]
            yield Row(f"{graph.name}, {scenario}", kind.title, ours, theirs, goal)


def command_line(repeats):
    goals = {c.Seeknal: 2, c.Dbt: 4, c.SqlMesh: 4}
    yield from _command_line(LAYERED, goals, ["full", "one edit", "no change"], repeats)


def shapes(repeats):
    for graph in OTHER_SHAPES:
        yield from _command_line(graph, {c.Seeknal: 2}, ["full", "one edit"], repeats)


def python(repeats):
    yield from _command_line(WITH_PYTHON, {c.Seeknal: 5}, ["full"], repeats)


def loading(repeats):
    contestants, tally = prepare(Graph("", 100, 10), [c.OursInDagster, c.DagsterDbt]), Tally()
    for round in range(repeats + 1):
        for kind, contestant in contestants.items():
            cost = contestant.load()
            if round:
                tally.add(kind, cost)
    ours, theirs = tally[c.OursInDagster], tally[c.DagsterDbt]
    yield Row("Loading definitions, 1,000 nodes", "dagster-dbt", ours, theirs, 2)
