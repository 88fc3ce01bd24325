"""A project with a table of either format, which the format's own library reads back."""

from dataclasses import dataclass

from deltalake import DeltaTable, QueryBuilder
from pyarrow import table as arrow_table
from pyiceberg.catalog.sql import SqlCatalog

from tests.projects import Project

CATALOG = {"catalog_uri": "sqlite:///lake/catalog.db", "warehouse": "lake/tables"}


@dataclass
class Lake:
    project: Project
    format: str
    name: str = "orders"

    @property
    def place(self):
        if self.format == "delta":
            return {"table": f"lake/{self.name}"}
        return {"table": f"lake.shop.{self.name}", **CATALOG}

    def target(self, **options):
        return {"type": self.format, **self.place, **options}

    def send(self, sql, *arguments, code=0, steps=(), **options):
        targets = [self.target(**options)]
        self.project.transform("out", sql, steps=list(steps), materializations=targets)
        return self.project.run(*arguments, code=code).nodes["transform.out"]

    def source(self, name="back", keys=(), **params):
        place = self.place
        table, params = place.pop("table"), {**place, **params}
        self.project.node(
            f"source.{name}", source=self.format, table=table, params=params, **dict(keys)
        )

    def catalog(self):
        root = self.project.root
        return SqlCatalog(
            "lake", uri=f"sqlite:///{root}/lake/catalog.db", warehouse=f"file://{root}/lake/tables"
        )

    def table(self):
        if self.format == "delta":
            return DeltaTable(self.project.root / "lake" / self.name)
        return self.catalog().load_table(f"shop.{self.name}")

    def rows(self):
        if self.format == "delta":
            rows = arrow_table(
                QueryBuilder().register("t", self.table()).execute("SELECT * FROM t").read_all()
            )
        else:
            rows = self.table().scan().to_arrow()
        return sorted((tuple(row.values()) for row in rows.to_pylist()), key=str)

    def commits(self):
        table = self.table()
        return table.version() + 1 if self.format == "delta" else len(table.snapshots())

    def files(self):
        if self.format == "delta":
            return set(self.table().file_uris())
        return {task.file.file_path for task in self.table().scan().plan_files()}


def values(rows, names="id, v"):
    return f"SELECT * FROM (VALUES {rows}) AS t({names})"
