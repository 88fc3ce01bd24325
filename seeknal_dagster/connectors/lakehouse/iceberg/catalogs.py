"""Which Iceberg catalog a node means, and how to reach it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from pydantic import Field

from seeknal_dagster.connectors.lakehouse.library import library_errors
from seeknal_dagster.connectors.lakehouse.storage import for_iceberg, s3_login
from seeknal_dagster.errors import BuildError
from seeknal_dagster.extras import import_extra
from seeknal_dagster.models import OpenModel
from seeknal_dagster.project.project import Project
from seeknal_dagster.project.secrets import secrets_in, without_secrets

if TYPE_CHECKING:
    from pyiceberg.catalog import Catalog
    from pyiceberg.table import Table

SQLITE = "sqlite:///"
_HTTP = ("http://", "https://")

CREATING = threading.Lock()
"""An SQL catalog fails when two nodes make its tables, or one namespace, at once."""


def check_name(table: str | None) -> None:
    parts = (table or "").split(".")
    if len(parts) < 3 or not all(parts):
        raise ValueError("Write an Iceberg `table` as `catalog.namespace.table`.")


@dataclass(frozen=True)
class CatalogPlace:
    name: str
    properties: dict[str, Any] = field(repr=False)

    @property
    def uri(self) -> str:
        return str(self.properties["uri"])

    @property
    def is_rest(self) -> bool:
        return self.uri.startswith(_HTTP)

    @property
    def file(self) -> Path | None:
        """Of a SQLite catalog."""
        return Path(self.uri.removeprefix(SQLITE)) if self.uri.startswith(SQLITE) else None

    @property
    def address(self) -> str:
        return f"{without_secrets(self.uri)} {self.properties['warehouse']}"

    @contextmanager
    def connect(self, *, create: bool = False) -> Iterator[Catalog]:
        import_extra("pyiceberg", "iceberg")
        if file := self.file:
            if not (create or file.is_file()):
                raise BuildError(f"There is no Iceberg catalog {file}. Check `catalog_uri`.")
            file.parent.mkdir(parents=True, exist_ok=True)
        secrets = [*secrets_in(self.properties)]
        secrets.append(self.properties.get("credential", "").partition(":")[2])
        subject = f"The Iceberg catalog at {without_secrets(self.uri)}"
        with library_errors(subject, secrets), self._catalog() as catalog:
            yield catalog

    def _catalog(self) -> Catalog:
        if self.is_rest:
            from seeknal_dagster.connectors.lakehouse.iceberg.rest import ImpatientCatalog

            return ImpatientCatalog(self.name, **self.properties)
        from pyiceberg.catalog.sql import SqlCatalog

        with CREATING:
            return SqlCatalog(self.name, **self.properties)


class InCatalog(OpenModel):
    catalog_uri: str | None = None
    warehouse: str | None = None
    bearer_token: str | None = Field(None, repr=False)
    verify_tls: bool | None = None

    def place(self, table: str, project: Project) -> CatalogPlace:
        variables, profiles = project.variables, project.profiles
        layers = [
            InCatalog.model_validate({"catalog_uri": layer.get("uri"), **layer})
            for layer in profiles.iceberg_catalogs(variables)
        ]
        from_variables = InCatalog(
            catalog_uri=variables.get("LAKEKEEPER_URI") or variables.get("LAKEKEEPER_URL"),
            warehouse=variables.get("LAKEKEEPER_WAREHOUSE"),
        )
        layers = [self, *layers, from_variables]
        uri = next((layer.catalog_uri for layer in layers if layer.catalog_uri), None)
        if uri is None:
            raise BuildError(
                "No Iceberg catalog is set. Give `catalog_uri`, or `materialization.catalog.uri` "
                "in profiles.yml, or set LAKEKEEPER_URI."
            )
        warehouse = next((layer.warehouse for layer in layers if layer.warehouse), None)
        properties: dict[str, Any] = for_iceberg(s3_login(variables))
        if uri.startswith(_HTTP):
            # One catalog's token is never sent to another.
            own = [layer for layer in layers if layer.catalog_uri in (None, "", uri)]
            properties |= _login(own, project)
            uri = uri.rstrip("/") + ("" if "/catalog" in urlsplit(uri).path else "/catalog")
            warehouse = warehouse or "seeknal-warehouse"
        elif not warehouse:
            raise BuildError("An SQL catalog needs `warehouse`: the folder or URL for its tables.")
        elif "://" not in warehouse:
            warehouse = f"file://{project.root / Path(warehouse).expanduser()}"
        if uri.startswith(SQLITE):
            uri = f"{SQLITE}{project.root / uri.removeprefix(SQLITE)}"
        return CatalogPlace(table.split(".")[0], properties | {"uri": uri, "warehouse": warehouse})


def _login(layers: list[InCatalog], project: Project) -> dict[str, Any]:
    login: dict[str, Any] = {}
    if next((layer.verify_tls for layer in layers if layer.verify_tls is not None), True) is False:
        login["ssl"] = {"cabundle": False}
    if token := next((layer.bearer_token for layer in layers if layer.bearer_token), None):
        return login | {"token": token}
    url, client, secret = (
        project.variables.get(f"KEYCLOAK_{name}")
        for name in ("TOKEN_URL", "CLIENT_ID", "CLIENT_SECRET")
    )
    if url and client and secret:
        login |= {"oauth2-server-uri": url, "credential": f"{client}:{secret}"}
        # Iceberg's clients would ask for the scope `catalog`, which a realm need not have.
        login["scope"] = project.variables.get("KEYCLOAK_SCOPE", "openid")
    return login


def find_table(catalog: Catalog, name: str) -> Table | None:
    from pyiceberg.exceptions import NoSuchNamespaceError, NoSuchTableError

    try:
        return catalog.load_table(name.partition(".")[2])
    except NoSuchTableError, NoSuchNamespaceError:
        return None


def existing_table(catalog: Catalog, name: str) -> Table:
    if table := find_table(catalog, name):
        return table
    raise BuildError(f"The catalog has no Iceberg table {name}. Check `table` and `catalog_uri`.")
