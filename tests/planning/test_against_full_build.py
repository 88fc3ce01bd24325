"""After any edits, failures and runs, every table equals what a full build gives."""

import random
import shutil
from dataclasses import dataclass, field

import pytest

from seeknal_dagster import SeeknalResource
from tests.projects import Project

EXPRESSIONS = ["l.a", "l.b", "r.b", "l.a + r.a", "l.b % 2", "7", "l.a * {{ n }}", "{{ rules.x }}"]
FILTERS = ["true", "l.a > 1", "r.b < 3", "{{ rules.keep }}"]
SHAPES = [
    "SELECT l.k, {a} AS a, {b} AS b{extra} FROM {join} WHERE {filter}",
    "SELECT l.k % 3 AS k, sum({a}) AS a, max({b}) AS b{extra} FROM {join} WHERE {filter} GROUP BY 1",
    "SELECT l.* REPLACE ({a} AS a) FROM {join} WHERE {filter}",
    "SELECT DISTINCT ON (l.k) l.k, {a} AS a, {b} AS b FROM {join} ORDER BY l.k, a, b",
]
JOIN = "input_0 l LEFT JOIN input_1 r ON l.k = r.k"


@dataclass
class World:
    project: Project
    random: random.Random
    nodes: dict = field(default_factory=dict)
    rules: dict = field(default_factory=lambda: {"x": "{{ rules.y }}", "y": "l.a", "keep": "true"})
    broken: set = field(default_factory=set)

    def write_data(self):
        rows = (f"{k},{self.random.randint(0, 3)},{self.random.randint(1, 2)}\n" for k in range(4))
        self.project.source(self.random.choice("st"), "k,a,b\n" + "".join(rows))

    def add_node(self):
        earlier = ["source.s", "source.t", *(f"transform.{name}" for name in self.nodes)]
        name = f"n{len(self.nodes)}"
        self.nodes[name] = {
            "inputs": self.random.sample(earlier, 2),
            **{part: self.pick(part) for part in ("shape", "a", "b", "filter", "extra")},
        }
        self.save(name)

    def pick(self, part):
        choices = {"shape": SHAPES, "filter": FILTERS, "extra": ["", ", 1 AS c"]}
        return self.random.choice(choices.get(part, EXPRESSIONS))

    def save(self, name):
        node = self.nodes[name]
        sql = (
            "SELECT error('no')" if name in self.broken else node["shape"].format(join=JOIN, **node)
        )
        self.project.transform(name, sql, *node["inputs"], params={"n": 2})

    def edit_node(self):
        name = self.random.choice(list(self.nodes))
        part = self.random.choice(["a", "a", "b", "b", "filter", "extra", "shape", "inputs"])
        node = self.nodes[name]
        node[part] = node["inputs"][::-1] if part == "inputs" else self.pick(part)
        self.save(name)

    def edit_rule(self):
        choices = [("y", "l.a"), ("y", "r.b"), ("keep", "l.b = 1"), ("keep", "l.k >= 0")]
        self.rules.update([self.random.choice(choices)])
        self.project.rules(**self.rules)

    def break_or_mend(self):
        name = self.random.choice(sorted(self.broken or self.nodes))
        self.broken ^= {name}
        self.save(name)

    def lose_a_file(self):
        self.random.choice(self.project.data_files()).unlink()

    def run_a_part(self):
        self.project.run("--nodes", self.random.choice(list(self.nodes)), code=None)

    def go_through_an_environment(self):
        self.project.run("--env", "dev", "--param", "n=5", code=None)
        self.project.cli("promote", "dev", code=None)


def tables(project, ids):
    with SeeknalResource(project.root).get_connection() as connection:
        relations = {id: connection.sql(f"FROM {id} ORDER BY ALL") for id in ids}
        return {
            id: (r.columns, list(map(str, r.types)), r.fetchall()) for id, r in relations.items()
        }


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 8))]
)
def test_every_table_equals_a_full_builds(project, tmp_path, seed):
    world = World(project, random.Random(seed))
    for name in "st":
        project.source(name, "k,a,b\n0,1,1\n1,2,2\n2,3,1\n")
    project.rules(**world.rules)
    for _ in range(6):
        world.add_node()
    project.run()
    actions = [world.edit_node] * 6 + [
        *(world.write_data, world.add_node, world.edit_rule, world.break_or_mend),
        *(world.lose_a_file, world.run_a_part, world.go_through_an_environment),
    ]

    for round in range(10):
        for action in world.random.choices(actions, k=world.random.randint(1, 3)):
            action()
        arguments = world.random.choice([(), (), ("--param", "n=3")])
        planned = project.plan(*arguments)
        result = project.run(*arguments, code=1 if world.broken else 0)
        assert result.built <= planned.keys()

        ignore = shutil.ignore_patterns("warehouse", "target")
        fresh = Project(shutil.copytree(project.root, tmp_path / f"full{round}", ignore=ignore))
        good = fresh.run(*arguments, code=result.code).built
        assert good == result.built | result.with_status("unchanged")
        assert tables(project, good) == tables(fresh, good)
        assert not good & project.plan(*arguments).keys()
