"""Finding a dimension from a semantic model, through as few joins as there can be."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from seeknal_dagster.components.metrics.definitions import (
    GRAINS,
    Dimension,
    Grain,
    ModelDefinition,
)
from seeknal_dagster.errors import BuildError, did_you_mean
from seeknal_dagster.sqltext import quote_identifier

_IN_BRACES = re.compile(r"\$?\{+\s*([\w-]+)\s*\}+(?=\.)")


class Hop(NamedTuple):
    model: ModelDefinition
    condition: str


@dataclass(frozen=True)
class Field:
    """A dimension of some model, at a grain if the name had one."""

    model: ModelDefinition
    dimension: Dimension
    grain: Grain | None = None

    @property
    def sql(self) -> str:
        column = quote_identifier(dimension_column(self.dimension.name))
        value = f"{quote_identifier(self.model.name)}.{column}"
        return truncated(f"CAST({value} AS TIMESTAMP)", self.grain) if self.grain else value

    def is_same_dimension(self, other: Field) -> bool:
        return self.model is other.model and self.dimension.name == other.dimension.name


def dimension_column(name: str) -> str:
    return f"__dimension_{name.lower()}"


def truncated(moment: str, grain: Grain) -> str:
    start = f"date_trunc('{grain}', {moment})"
    return f"CAST({start} AS DATE)" if GRAINS.index(grain) >= GRAINS.index("day") else start


class Reach:
    """The models that one model joins, directly or not."""

    def __init__(self, start: ModelDefinition, models: Mapping[str, ModelDefinition]) -> None:
        self.start, self._models = start, models
        self.routes: dict[str, tuple[Hop, ...]] = {start.name.lower(): ()}
        pending = [start]
        for model in pending:
            for other in models.values():
                key = other.name.lower()
                if key not in self.routes and (condition := next(_conditions(model, other), None)):
                    self.routes[key] = (*self.routes[model.name.lower()], Hop(other, condition))
                    pending.append(other)

    def model(self, name: str) -> ModelDefinition | None:
        return self._models[name.lower()] if name.lower() in self.routes else None

    def find(self, name: str) -> Field | None:
        """Reads `dimension`, `model.dimension` or `model__dimension`, with `__<grain>` or not."""
        if found := self._find_whole(name):
            return found
        stem, _, suffix = name.rpartition("__")
        grain = next((grain for grain in GRAINS if grain == suffix.lower()), None)
        if not (grain and (found := self._find_whole(stem))):
            return None
        if found.dimension.type != "time":
            raise BuildError(f"{stem} is not a time dimension, so it has no {grain}.")
        return Field(found.model, found.dimension, grain)

    def require(self, name: str) -> Field:
        if found := self.find(name):
            return found
        models = [self._models[key] for key in self.routes]
        known = [each.name for model in models for each in model.dimensions]
        known = sorted({*known, *(each.name for model in models for each in model.entities)})
        hint = did_you_mean(name, known) or f" Known: {', '.join(known) or 'none'}."
        raise BuildError(f"No dimension of {self.start.name} or its joins is named {name}.{hint}")

    def _find_whole(self, name: str) -> Field | None:
        found = []
        for key, route in self.routes.items():
            model = self._models[key]
            short = re.sub(rf"^{re.escape(key)}(\.|__)", "", name, flags=re.IGNORECASE)
            if dimension := model.dimension(name) or model.dimension(short):
                found.append((len(route), Field(model, dimension)))
        nearest = [field for hops, field in found if hops == found[0][0]]
        if len(nearest) > 1:
            names = " or ".join(f"{field.model.name}.{name}" for field in nearest)
            raise BuildError(f"{name} is a dimension of more than one model. Write {names}.")
        return nearest[0] if nearest else None


def _conditions(one: ModelDefinition, other: ModelDefinition) -> Iterator[str]:
    for owner, joined in ((one, other), (other, one)):
        for join in owner.joins:
            if join.name.lower() == joined.name.lower():
                yield _without_braces(join.sql, owner)
    for left in one.entities:
        for right in other.entities:
            has_one_foreign = (left.type == "foreign") != (right.type == "foreign")
            if has_one_foreign and left.name.lower() == right.name.lower():
                sides = (Field(model, Dimension(name=left.name)).sql for model in (one, other))
                yield " = ".join(sides)


def _without_braces(condition: str, owner: ModelDefinition) -> str:
    """A table may be written `{orders}`, and the model's own also `{CUBE}` or `{TABLE}`."""

    def table(found: re.Match[str]) -> str:
        return quote_identifier(owner.name if found[1] in ("CUBE", "TABLE") else found[1])

    return _IN_BRACES.sub(table, condition)
