"""Finding what the names in metrics stand for."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from seeknal_dagster.components.metrics.definitions import (
    Measure,
    MetricDefinition,
    ModelDefinition,
)
from seeknal_dagster.engines.session import Dialect
from seeknal_dagster.errors import BuildError, did_you_mean

_DEEPEST = 32


class UnknownNameError(BuildError):
    """No metric or measure has the name."""


@dataclass(frozen=True, eq=False)
class Term:
    """A metric or a measure, with the model that it is written in."""

    definition: MetricDefinition | Measure
    model: ModelDefinition | None

    @property
    def name(self) -> str:
        return f"{self.model.name}.{self.definition.name}" if self.model else self.definition.name

    @property
    def node_id(self) -> str:
        return f"semantic_model.{self.model.name}" if self.model else f"metric.{self.name}"

    @property
    def dialect(self) -> Dialect:
        own = None if isinstance(self.definition, Measure) else self.definition.dialect
        return own or (self.model and self.model.dialect) or "duckdb"

    @property
    def is_measure(self) -> bool:
        return isinstance(self.definition, Measure)


class Catalog:
    def __init__(self, definitions: Iterable[object]) -> None:
        """Whatever is not a semantic model or a metric is passed over."""
        self.models: dict[str, ModelDefinition] = {}
        self.terms: list[Term] = []
        for each in definitions:
            if isinstance(each, ModelDefinition):
                self.models[each.name.lower()] = each
                self.terms += (Term(metric, each) for metric in each.metrics)
                self.terms += (Term(measure, each) for measure in each.measures)
            elif isinstance(each, MetricDefinition):
                self.terms.append(Term(each, None))
        self._by_name: dict[str, list[Term]] = {}
        for term in self.terms:
            names = (term.name, term.definition.name, *term.definition.aliases)
            for name in dict.fromkeys(map(str.lower, names)):
                self._by_name.setdefault(name, []).append(term)

    def metrics_in(self, node_id: str) -> list[Term]:
        return [term for term in self.terms if not term.is_measure and term.node_id == node_id]

    def find(self, name: str, user: Term | None = None) -> Term:
        """What a name means in a query, or in the definition of the metric `user`."""
        found = [term for term in self._by_name.get(name.lower(), ()) if term is not user]
        written = user.definition if user else None
        wants_measure = isinstance(written, MetricDefinition) and written.type != "derived"
        if not found:
            if user and name.lower() in self._by_name:
                return user
            known = sorted({term.definition.name for term in self.terms if term is not user})
            hint = did_you_mean(name, known) or f" Known: {', '.join(known) or 'none'}."
            what = "measure or metric" if wants_measure else "metric or measure"
            raise UnknownNameError(f"No {what} is named {name}.{hint}")

        def distance(term: Term) -> tuple[bool, ...]:
            return (
                term.is_measure != wants_measure,
                term.model is not (user.model if user else None),
                term.model is not None,
                term.definition.name.lower() != name.lower(),
            )

        nearest = min(map(distance, found))
        best, *others = (term for term in found if distance(term) == nearest)
        if others:
            names = " or ".join(term.name for term in (best, *others))
            raise BuildError(f"{name} is defined more than once. Write {names}.")
        return best

    def operands(self, term: Term) -> list[Term]:
        if isinstance(term.definition, Measure):
            return []
        return [self.find(operand.metric, term) for operand in term.definition.operands]

    def paths(self, term: Term, trail: tuple[Term, ...] = ()) -> Iterator[tuple[Term, ...]]:
        """Each way from a metric, through the metrics that it uses, down to a measure."""
        path = (*trail, term)
        if term in trail:
            cycle = " -> ".join(each.name for each in path[path.index(term) :])
            raise BuildError(f"Metrics form a cycle: {cycle}.")
        if len(path) > _DEEPEST:
            raise BuildError(f"{path[0].name} nests metrics more than {_DEEPEST} deep.")
        if term.is_measure:
            yield path
        for operand in self.operands(term):
            yield from self.paths(operand, path)
