"""Computing metrics, as the project now defines them, from the tables that are built."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from seeknal_dagster.components.metrics.catalog import Catalog
from seeknal_dagster.components.metrics.definitions import ModelDefinition
from seeknal_dagster.components.metrics.facts import Tables
from seeknal_dagster.components.metrics.queries import MetricQuery
from seeknal_dagster.engines.session import Session
from seeknal_dagster.errors import UsageError
from seeknal_dagster.kinds.metric import SEMANTIC_KINDS, catalog_of
from seeknal_dagster.planning.tasks import BoundProject
from seeknal_dagster.project.node import model_reference
from seeknal_dagster.sqltext import quote_identifier


@dataclass(frozen=True)
class MetricRequest:
    bound: BoundProject
    metrics: Sequence[str]
    dimensions: Sequence[str]
    filters: Sequence[str]

    @cached_property
    def _catalog(self) -> Catalog:
        self.bound.check(id for id in self.bound.tasks if id.startswith(SEMANTIC_KINDS))
        return catalog_of(self.bound.specs)

    @property
    def table_names(self) -> str:
        """Every table that the answer may read, as SQL spells them."""
        return ", ".join(map(_table_name, self._catalog.models.values()))

    def sql(self, session: Session) -> str:
        if not self.metrics:
            raise UsageError("--metrics needs the name of a metric or a measure.")
        tables = Tables(session, self._catalog.models, lambda m: f"SELECT * FROM {_table_name(m)}")
        dimensions = list(dict.fromkeys(self.dimensions))
        filters = [condition for condition in self.filters if condition.strip()]
        return MetricQuery(self._catalog, tables, dimensions, filters).sql(self.metrics)


def _table_name(model: ModelDefinition) -> str:
    return ".".join(map(quote_identifier, (model_reference(model.model) or "").split(".", 1)))
