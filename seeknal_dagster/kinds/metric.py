"""A metric: a named number that `query --metrics` computes. It holds no data."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from seeknal_dagster.components.metrics.catalog import Catalog, Term, UnknownNameError
from seeknal_dagster.components.metrics.definitions import MetricDefinition
from seeknal_dagster.components.metrics.queries import input_names
from seeknal_dagster.errors import BuildError, Fault
from seeknal_dagster.kinds.spec import NodeSpec, Output, Unbuildable
from seeknal_dagster.kinds.sql.relation import Relation
from seeknal_dagster.project.node import Node

if TYPE_CHECKING:
    from seeknal_dagster.kinds.context import BuildContext

SEMANTIC_KINDS = ("semantic_model.", "metric.")


def catalog_of(specs: Mapping[str, NodeSpec]) -> Catalog:
    return Catalog(spec for id, spec in specs.items() if id.startswith(SEMANTIC_KINDS))


def metric_faults(node: Node, specs: Mapping[str, NodeSpec]) -> Iterator[Fault]:
    """The names that the node's metrics use and nothing defines, and their cycles."""
    catalog = catalog_of(specs)
    for at, term in enumerate(catalog.metrics_in(node.id)):
        try:
            catalog.operands(term)
            with suppress(UnknownNameError):  # The metric that holds the name reports it.
                list(catalog.paths(term))
        except BuildError as error:
            unread = (s for id, s in specs.items() if id.startswith(SEMANTIC_KINDS))
            may_be_there = any(isinstance(spec, Unbuildable) for spec in unread)
            if not (may_be_there and isinstance(error, UnknownNameError)):
                yield node.origin.fault(str(error), ["metrics", at] if term.model else ["type"])


def check_expression(context: BuildContext, term: Term) -> None:
    """Have the engine read a derived metric's `expr`, with numbers for its inputs."""
    metric = term.definition
    if isinstance(metric, MetricDefinition) and metric.type == "derived":
        names = map(context.session.identifier, input_names(metric))
        inputs = Relation(context, f"SELECT {', '.join(f'1.0 AS {n}' for n in names)}", term.name)
        try:
            context.session.columns(
                f"SELECT {inputs.expression(metric.expr or '')} FROM {inputs.source}"
            )
        except BuildError as error:
            raise BuildError(f"The `expr` of the metric {term.name} is wrong. {error}") from error


class Metric(NodeSpec, MetricDefinition):
    def build(self, context: BuildContext) -> Output:
        catalog = catalog_of(context.specs)
        [term] = catalog.metrics_in(context.node.id)
        check_expression(context, term)
        measures = [path[-1] for path in catalog.paths(term)]
        lineage = {
            "semantic_models": {each.node_id for each in measures},
            "measures": {each.name for each in measures},
        }
        return Output(metrics={key: ", ".join(sorted(names)) for key, names in lineage.items()})

    def faults(self, node: Node, specs: Mapping[str, NodeSpec]) -> Iterator[Fault]:
        return metric_faults(node, specs)

    def definitions_used(self, node: Node, specs: Mapping[str, NodeSpec]) -> Iterable[str]:
        catalog = catalog_of(specs)
        paths = sound_paths(catalog, catalog.metrics_in(node.id))
        return sorted({term.node_id for path in paths for term in path} - {node.id})

    def labels(self) -> tuple[str, ...]:
        return ()


def sound_paths(catalog: Catalog, terms: Iterable[Term]) -> Iterator[tuple[Term, ...]]:
    """The paths of the metrics that have no fault. `metric_faults` reports the others."""
    for term in terms:
        with suppress(BuildError):
            yield from list(catalog.paths(term))
