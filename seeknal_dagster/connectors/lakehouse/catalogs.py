"""Which Iceberg catalog a node means, and how to reach it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field

from seeknal_dagster.connectors.lakehouse.library import library_errors
from seeknal_dagster.errors import BuildError
from seeknal_dagster.extras import import_extra
from seeknal_dagster.models import OpenModel
from seeknal_dagster.project.project import Project
from seeknal_dagster.project.secrets import secrets_in, without_secrets

if TYPE_CHECKING:
    from pyiceberg.catalog import Catalog

SQLITE = "sqlite:///"
TIMEOUTS = (10, 120)
"""Seconds for a REST catalog to accept a connection, and to answer."""

CREATING = threading.Lock()
"""An SQL catalog fails when two nodes make its tables, or one namespace, at once."""

_STORAGE_VARIABLES = {
    "s3.endpoint": "AWS_ENDPOINT_URL",
    "s3.region": "AWS_REGION",
    "s3.access-key-id": "AWS_ACCESS_KEY_ID",
    "s3.secret-access-key": "AWS_SECRET_ACCESS_KEY",
    "s3.session-token": "AWS_SESSION_TOKEN",
}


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
        return self.uri.startswith(("http://", "https://"))

    @property
    def address(self) -> str:
        return f"{without_secrets(self.uri)} {self.properties['warehouse']}"

    @contextmanager
    def connect(self, *, create: bool = False) -> Iterator["Catalog"]:
        import_extra("pyiceberg", "iceberg")
        if self.uri.startswith(SQLITE):
            file = Path(self.uri.removeprefix(SQLITE))
            if not (create or file.is_file()):
                raise BuildError(f"There is no Iceberg catalog {file}. Check `catalog_uri`.")
            file.parent.mkdir(parents=True, exist_ok=True)
        secrets = [*secrets_in(self.properties)]
        secrets.append(self.properties.get("credential", "").partition(":")[2])
        subject = f"The Iceberg catalog at {without_secrets(self.uri)}"
        with library_errors(subject, secrets), self._catalog() as catalog:
            yield catalog

    def _catalog(self) -> "Catalog":
        if not self.is_rest:
            from pyiceberg.catalog.sql import SqlCatalog

            with CREATING:
                return SqlCatalog(self.name, **self.properties)
        from pyiceberg.catalog.rest import RestCatalog

        class ImpatientCatalog(RestCatalog):
            """pyiceberg has no setting for a timeout."""

            def _create_session(self) -> Any:
                session: Any = super()._create_session()
                session.request = partial(session.request, timeout=TIMEOUTS)
                return session

        return ImpatientCatalog(self.name, **self.properties)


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
        properties: dict[str, Any] = {
            key: variables[name] for key, name in _STORAGE_VARIABLES.items() if name in variables
        }
        if uri.startswith(("http://", "https://")):
            # One catalog's token is never sent to another.
            own = [layer for layer in layers if layer.catalog_uri in (None, "", uri)]
            properties |= _login(own, project)
            uri = (
                uri.rstrip("/")
                if "/catalog" in uri.split("//")[1]
                else f"{uri.rstrip('/')}/catalog"
            )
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
    return login
