"""Seeknal's `materializations`: copies of a table outside the warehouse."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import ConfigDict, SerializerFunctionWrapHandler, model_serializer, model_validator

from seeknal_dagster.connectors.connector import Delivery, TargetConnector
from seeknal_dagster.connectors.registry import target_connector
from seeknal_dagster.errors import BuildError
from seeknal_dagster.kinds.spec import Target
from seeknal_dagster.models import Lowered, OpenModel
from seeknal_dagster.project.project import Project
from seeknal_dagster.project.secrets import without_secrets
from seeknal_dagster.project.settings import PRODUCTION
from seeknal_dagster.warehouse.records import Build

if TYPE_CHECKING:
    from seeknal_dagster.kinds.context import BuildContext


class Materialization(OpenModel):
    """Its other keys are the options of its type."""

    model_config = ConfigDict(extra="allow")

    type: Annotated[str, Lowered] = "iceberg"
    table: str | None = None
    """Without one, the entry is no target: a feature group keeps its own options here."""
    enabled: bool = True
    event_time_col: str | None = None
    """For a feature group: the column that says when each row became true."""
    ttl_days: int | None = None
    """For a feature group: how old a row may be and still answer a point-in-time read."""

    @cached_property
    def connector(self) -> TargetConnector | None:
        if not (self.enabled and self.table):
            return None
        return target_connector(self.type, {**(self.model_extra or {}), "table": self.table})

    @model_validator(mode="after")
    def _writable(self) -> Self:
        self.connector  # noqa: B018
        return self

    @model_serializer(mode="wrap")
    def _fingerprinted(self, dump: SerializerFunctionWrapHandler) -> Any:
        """Neither a new password nor the order of the keys changes anything."""
        return without_secrets(dict(sorted(dump(self).items())))

    def target(self, environment: str) -> Target | None:
        return ConnectorTarget.of(self.connector, environment) if self.connector else None


def delivery_of(context: BuildContext, rows: Callable[[], str]) -> Delivery:
    """`rows` gives a query for whichever engine the context is using."""

    def spark_query() -> str:
        context.use_engine("spark")
        try:
            return rows()
        finally:
            context.use_engine("duckdb")

    delivery = Delivery(rows(), context.delivery_token, context.dialect)
    if context.specs[context.node.id].engine_in(context.project) == "spark":
        return replace(delivery, spark=lambda: context.spark, spark_query=spark_query)
    return delivery


@dataclass(frozen=True)
class ConnectorTarget(Target):
    connector: TargetConnector

    @classmethod
    def of(cls, connector: TargetConnector, environment: str) -> Self:
        if environment != PRODUCTION:
            connector = connector.in_environment(environment)
        return cls(connector)

    @property
    def name(self) -> str:
        return f"{self.connector.type} table {self.connector.table}"

    def identity(self, project: Project) -> object:
        try:
            address = self.connector.address(project)
        except BuildError:  # Then it is pending, and the delivery reports why.
            address = "unknown"
        return [without_secrets(self.connector.model_dump(exclude_defaults=True)), address]

    def deliver(self, context: BuildContext, build: Build) -> None:
        delivery = delivery_of(context, lambda: self.rows(context, build))
        self.connector.write(context.access, delivery)

    def rows(self, context: BuildContext, build: Build) -> str:
        return context.scan(build.tables[build.node_id])

    def is_intact(self, project: Project) -> bool:
        try:
            return self.connector.is_intact(project)
        except BuildError:
            return False
