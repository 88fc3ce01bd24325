"""A project with a table of either format, which the format's own library reads back."""

import os
from dataclasses import dataclass, field

from deltalake import DeltaTable, QueryBuilder
from pyarrow import table as arrow_table
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.catalog.sql import SqlCatalog

from tests.lakehouse import servers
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


@dataclass
class RemoteLake(Lake):
    """In object storage, and for Iceberg in a REST catalog. The project knows them from `.env`."""

    endpoint: str = ""
    uri: str = ""
    space: str = field(default_factory=lambda: f"shop_{os.urandom(4).hex()}")

    @property
    def login(self):
        return {
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_REGION": servers.REGION,
            "AWS_ACCESS_KEY_ID": servers.KEY,
            "AWS_SECRET_ACCESS_KEY": servers.SECRET,
        }

    def write_variables(self, **changes):
        variables = self.login | {
            "LAKEKEEPER_URI": self.uri,
            "KEYCLOAK_TOKEN_URL": f"{self.uri}/catalog/v1/oauth/tokens",
            "KEYCLOAK_CLIENT_ID": servers.CLIENT,
            "KEYCLOAK_CLIENT_SECRET": "open-sesame",
        }
        self.project.write(".env", "".join(f"{k}={v}\n" for k, v in (variables | changes).items()))

    @property
    def place(self):
        if self.format == "delta":
            return {"table": f"s3://{servers.BUCKET}/{self.space}/{self.name}"}
        return {"table": f"lake.{self.space}.{self.name}"}

    def catalog(self):
        storage = servers.s3_properties(self.endpoint)
        return RestCatalog("lake", uri=f"{self.uri}/catalog", token=servers.TOKEN, **storage)

    def table(self):
        if self.format == "delta":
            options = self.login | {"AWS_ALLOW_HTTP": "true"}
            return DeltaTable(self.place["table"], storage_options=options)
        return self.catalog().load_table(f"{self.space}.{self.name}")


def values(rows, names="id, v"):
    return f"SELECT * FROM (VALUES {rows}) AS t({names})"
