"""A semantic model: the dimensions and measures of one table. It holds no data."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from pydantic import field_validator

from seeknal_dagster.components.metrics.catalog import Catalog, Term
from seeknal_dagster.components.metrics.definitions import ModelDefinition
from seeknal_dagster.components.metrics.facts import Tables
from seeknal_dagster.components.metrics.queries import MetricQuery
from seeknal_dagster.errors import BuildError, Fault, did_you_mean
from seeknal_dagster.kinds.metric import catalog_of, check_expression, metric_faults, sound_paths
from seeknal_dagster.kinds.spec import NodeSpec, Output
from seeknal_dagster.kinds.sql.relation import Relation
from seeknal_dagster.project.node import Node, model_reference

if TYPE_CHECKING:
    from seeknal_dagster.kinds.context import BuildContext


class _NeedsAnotherTableError(Exception):
    """A node sees only its inputs, so a filter that reaches over a join is left to the query."""


class SemanticModel(NodeSpec, ModelDefinition):
    @field_validator("model")
    @classmethod
    def _is_reference(cls, model: str) -> str:
        if model_reference(model) is None:
            raise ValueError("Write the table as \"ref('<kind>.<name>')\".")
        return model

    def build(self, context: BuildContext) -> Output:
        rows = Relation.of_input(context, model_reference(self.model))
        catalog = catalog_of(context.specs)
        for entity in self.entities:
            if not (entity.expr or rows.find(entity.name)):
                context.log.warning(
                    f"{context.node.id} cannot join or group by its entity {entity.name}, which is "
                    f"no column of {rows.label}. Give it an `expr`."
                )
        for term in catalog.metrics_in(context.node.id):
            check_expression(context, term)
        if problems := list(self._problems(rows, catalog)):
            raise BuildError(
                "\n".join([f"{context.node.id} does not fit {rows.label}.", *problems])
            )
        listed = {key: getattr(self, key) for key in ("dimensions", "measures", "metrics")}
        return Output(
            metrics={
                k: ", ".join(e.name for e in entries) for k, entries in listed.items() if entries
            }
        )

    def _problems(self, rows: Relation, catalog: Catalog) -> Iterator[str]:
        """A standalone metric has no edge to the table, so its filter is checked here too."""

        def own_table(model: ModelDefinition) -> str:
            if model is not self:
                raise _NeedsAnotherTableError
            return rows.query

        session = rows.context.session
        tables = Tables(session, catalog.models, own_table)
        for dimension in self.dimensions:
            try:
                value = tables.expression(self, dimension.expr, dimension.name)
                session.columns(f"SELECT {value} FROM {tables.source(self)}")
            except BuildError as error:
                yield f"The dimension {dimension.name}: {error}"
        broken: set[Term] = set()
        for path in sorted(self._paths(catalog), key=len):
            try:
                if broken.isdisjoint(path):
                    session.columns(MetricQuery(catalog, tables).of_path(path))
            except _NeedsAnotherTableError:
                continue
            except BuildError as error:
                broken.add(path[0])
                what = "measure" if path[0].is_measure else "metric"
                yield f"The {what} {path[0].definition.name}: {error}"

    def _paths(self, catalog: Catalog) -> list[tuple[Term, ...]]:
        return [path for path in sound_paths(catalog, catalog.terms) if path[-1].model is self]

    def faults(self, node: Node, specs: Mapping[str, NodeSpec]) -> Iterator[Fault]:
        yield from metric_faults(node, specs)
        default, names = self.default_time_dimension, [each.name for each in self.dimensions]
        if default and not self.dimension(default):
            hint = did_you_mean(default, names) or " Add it to `dimensions`."
            message = f"{default} is not one of the model's dimensions.{hint}"
            yield node.origin.fault(message, ["default_time_dimension"])
        for at, join in enumerate(self.joins):
            models = [id.partition(".")[2] for id in specs if id.startswith("semantic_model.")]
            if join.name.lower() not in map(str.lower, models):
                message = (
                    f"No semantic model is named {join.name}.{did_you_mean(join.name, models)}"
                )
                yield node.origin.fault(message, ["joins", at])

    def definitions_used(self, node: Node, specs: Mapping[str, NodeSpec]) -> Iterable[str]:
        paths = self._paths(catalog_of(specs))
        return sorted({term.node_id for path in paths for term in path} - {node.id})

    def labels(self) -> tuple[str, ...]:
        return ()
