"""PostgreSQL as a source and as a target."""

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field

from seeknal_dagster.connectors.connector import Access, Delivery, Signs
from seeknal_dagster.connectors.databases.connection import Server, Timeout, TlsFile
from seeknal_dagster.connectors.databases.database import Database
from seeknal_dagster.connectors.databases.source import UNSEEN, RemoteSource
from seeknal_dagster.connectors.databases.target import DatabaseTarget
from seeknal_dagster.errors import BuildError
from seeknal_dagster.extras import import_extra
from seeknal_dagster.project.project import Project

if TYPE_CHECKING:
    from seeknal_dagster.connectors.databases.postgresql_driver import PostgreSQL


class PostgreSQLServer(Server):
    types = ("postgresql", "postgres")

    port: int = Field(5432, ge=1, le=65535)
    user: str = "postgres"
    database: str = "postgres"
    default_schema: str = Field("public", alias="schema")
    sslmode: Literal["disable", "allow", "prefer", "require", "verify-ca", "verify-full"] = "prefer"
    sslrootcert: TlsFile | None = None
    sslcert: TlsFile | None = None
    sslkey: TlsFile | None = None
    lock_timeout: Timeout = 60
    """Seconds to wait for a table that someone else has locked."""

    @property
    def address(self) -> str:
        return f"{self.host}:{self.port}/{self.database}/{self.default_schema}"

    def transaction(
        self, project: Project, *, read_only: bool
    ) -> AbstractContextManager[PostgreSQL]:
        import_extra("adbc_driver_postgresql", "postgresql")
        from seeknal_dagster.connectors.databases.postgresql_driver import transaction

        return transaction(self, project.settings.timezone, read_only=read_only)


class PostgreSQLSource(RemoteSource):
    def signs(self, project: Project) -> Signs:
        return UNSEEN

    def address(self, project: Project) -> str:
        return self.place(PostgreSQLServer, project).address

    def connect(self, project: Project) -> AbstractContextManager[Database]:
        return self.place(PostgreSQLServer, project).transaction(project, read_only=True)

    @property
    def label(self) -> str:
        return "postgres"


class PostgreSQLTarget(DatabaseTarget):
    cascade: bool = False
    """Whether `full` may drop the views that read the table."""
    environment_prefix: str = ""
    """For a table in the connection's schema, which is not known until the profile is read."""

    def in_environment(self, environment: str) -> Self:
        if len(self.parts) > 1:
            return super().in_environment(environment)
        return self.model_copy(update={"environment_prefix": f"{environment}_"})

    def address(self, project: Project) -> str:
        return self.place(PostgreSQLServer, project).address

    def write(self, access: Access, delivery: Delivery) -> None:
        server = self.place(PostgreSQLServer, access.project)
        if not (self.connection or server.model_fields_set & {"host", "database"}):
            raise BuildError("It names no database. Give a `connection` of profiles.yml.")
        schema, name = [self.environment_prefix + server.default_schema, *self.parts][-2:]
        query, token = delivery.query, delivery.token

        def commit(access: Access) -> None:
            with server.transaction(access.project, read_only=False) as database:
                from seeknal_dagster.connectors.databases.postgresql_writer import PostgreSQLWriter

                writer = PostgreSQLWriter(database, schema, name, cascade=self.cascade)
                writer.stage(access.session, query)
                writer.write(self, token)

        delivery.send(access, commit)
