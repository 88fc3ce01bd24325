"""What a name means at one place in a query."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple

from seeknal_dagster.dialects.to_duckdb.functions.arrays import lookup
from seeknal_dagster.dialects.to_duckdb.semantics.casts import cast
from seeknal_dagster.dialects.to_duckdb.semantics.values import (
    Value,
    each,
    field,
    once,
    stored,
    text,
)
from seeknal_dagster.engines.datatypes import DataType
from seeknal_dagster.errors import BuildError, did_you_mean
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import quote_identifier


class Query(NamedTuple):
    """A translated query."""

    sql: str
    names: Sequence[str]
    types: Sequence[DataType]


@dataclass(frozen=True)
class Field:
    name: str
    source: Value | Column
    """A `Column` holds the SQL that reads a stored column, and DuckDB's type for it."""
    qualifier: tuple[str, ...] = ()
    needs_qualifier: bool = False
    """As each side's own key does, after a join with USING."""

    @cached_property
    def value(self) -> Value:
        # Read late, so that a column of a type that Spark lacks harms only a query that uses it.
        return self.source if isinstance(self.source, Value) else stored(*self.source)

    def belongs_to(self, qualifier: Sequence[str]) -> bool:
        if not qualifier:
            return not self.needs_qualifier
        return _folded(self.qualifier[-len(qualifier) :]) == _folded(qualifier)


def stored_fields(columns: Sequence[Column], alias: str = "") -> list[Field]:
    prefix = alias and f"{alias}."
    return [Field(name, Column(prefix + quote_identifier(name), type_)) for name, type_ in columns]


@dataclass(frozen=True)
class Scope:
    fields: Sequence[Field] = ()
    outer: Scope | None = None
    holds_aliases: bool = False
    """Whether these are a SELECT's own names, which hide its tables' except in an aggregate."""

    def resolve(self, parts: Sequence[str]) -> Value:
        """A column, with any qualifier before it and any struct fields after it."""
        if found := self.find(parts):
            return found
        known = [field.name for scope in self._chain() for field in scope.fields]
        raise BuildError(f"There is no column '{'.'.join(parts)}'.{did_you_mean(parts[-1], known)}")

    def find(self, parts: Sequence[str]) -> Value | None:
        for scope in self._chain():
            for size in reversed(range(len(parts))):
                qualifier, name = parts[:size], parts[size].lower()
                found = {
                    f.source: f
                    for f in scope.fields
                    if f.name.lower() == name and f.belongs_to(qualifier)
                }
                if len(found) > 1:
                    raise BuildError(f"The column '{parts[size]}' is ambiguous. Qualify it.")
                for match in found.values():
                    return reduce(member, parts[size + 1 :], match.value)
        return None

    def star(self, qualifier: Sequence[str]) -> list[tuple[str, Value]]:
        keys_first = sorted(self.fields, key=lambda field: not field.needs_qualifier)
        found = [(field.name, field.value) for field in keys_first if field.belongs_to(qualifier)]
        if found or not qualifier:
            return found
        struct = self.resolve(qualifier)
        return [(name, member(struct, name)) for name in struct.type.labels]

    def inside_aggregate(self) -> Scope:
        if self.holds_aliases and self.outer:
            return Scope(self.outer.fields, Scope(self.fields, self.outer.outer))
        return self

    def _chain(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.outer


def member(value: Value, name: str) -> Value:
    """What `.name` means on a struct, an array of structs or a map."""
    type_ = value.type
    if type_.name == "array":
        return each(value, lambda element: member(element, name))
    if type_.name == "map":
        return once(lambda m: lookup(m, cast(text(name), type_.children[0]), base=0), value)
    labels = _folded(type_.labels if type_.name == "struct" else ())
    if name.lower() not in labels:
        raise BuildError(f"{type_} has no field '{name}'.{did_you_mean(name, labels)}")
    return field(value, labels.index(name.lower()))


def _folded(names: Sequence[str]) -> list[str]:
    return [name.lower() for name in names]
