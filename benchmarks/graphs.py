"""Generated pipelines: layers of nodes, each joining two of the layer before."""

from dataclasses import dataclass

import duckdb


@dataclass(frozen=True)
class Graph:
    name: str
    width: int
    layers: int
    rows: int = 1000
    edited_layer: int = 3
    python_nodes: int = 0

    @property
    def size(self):
        return self.width * self.layers

    @property
    def sources(self):
        return self.layer(0)

    @property
    def edited(self):
        return self.layer(self.edited_layer)[0]

    @property
    def in_python(self):
        return [self.layer(layer)[0] for layer in range(1, self.python_nodes + 1)]

    def layer(self, layer):
        return [f"n{layer}_{at}" for at in range(self.width)]

    def transforms(self):
        """Each transform's name, with its two parents."""
        for layer in range(1, self.layers):
            before = self.layer(layer - 1)
            for at, name in enumerate(self.layer(layer)):
                yield name, (before[at], before[(at + 1) % self.width])

    def offset(self, name, edit):
        """A number of the node's own, so that no two nodes have the same SQL."""
        layer, at = map(int, name[1:].split("_"))
        return layer * self.width + at + (edit if name == self.edited else 0)

    def sql(self, name, left, right, edit):
        return (
            f"SELECT a.id, (a.amount + b.amount + {self.offset(name, edit)}) % 1000003 AS amount,"
            f" a.label, greatest(a.seen_on, b.seen_on) AS seen_on"
            f" FROM {left} AS a JOIN {right} AS b ON a.id = b.id"
        )

    def write_data(self, folder):
        for seed, name in enumerate(self.sources):
            duckdb.sql(
                f"SELECT i AS id, (hash(i, {seed}) % 1000)::BIGINT AS amount,"
                " 'label ' || i % 97 AS label, DATE '2026-01-01' + (i % 365)::INT AS seen_on"
                f" FROM range({self.rows}) t(i)"
            ).to_parquet(str(folder / f"{name}.parquet"))

    def checksum_sql(self, table_of):
        last = " UNION ALL ".join(
            f"SELECT * FROM {table_of(n)}" for n in self.layer(self.layers - 1)
        )
        return f"SELECT count(*), sum(amount)::BIGINT, max(seen_on)::DATE FROM ({last})"


LAYERED = Graph("200 nodes", width=20, layers=10)
OTHER_SHAPES = (
    Graph("wide (100 by 2)", width=100, layers=2, edited_layer=1),
    Graph("deep (2 by 100)", width=2, layers=100, edited_layer=90),
    Graph("9 tables of 3 million rows", width=3, layers=3, rows=3_000_000, edited_layer=1),
)
WITH_PYTHON = Graph("30 nodes, 5 in Python", width=5, layers=6, python_nodes=5)
