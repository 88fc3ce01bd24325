"""Steps that add columns from a reference, and never add or remove a row."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PlainSerializer, model_validator

from seeknal_dagster.components.steps import Step, StepError, Table, register_step
from seeknal_dagster.components.steps.built_in.join import joined
from seeknal_dagster.components.steps.built_in.rows import first_of_each
from seeknal_dagster.components.steps.operands import SortKeys, order_keys
from seeknal_dagster.components.steps.options import (
    Choice,
    Name,
    Options,
    Pairs,
    Scalar,
    Several,
    TypeName,
    Value,
)
from seeknal_dagster.components.steps.table import refuse_repeated, working_name
from seeknal_dagster.components.steps.values import (
    constant,
    converted,
    kind_of,
    spelled,
    text_of,
    type_for,
    unified,
)
from seeknal_dagster.engines.datatypes import BOOLEAN, STRING, parse_type
from seeknal_dagster.errors import did_you_mean


@register_step("lookup")
class Lookup(Step):
    """Add columns from the one row of another input that has the same key."""

    example = """
    - lookup:
        with: source.regions
        on: region_id
        columns: {name: region}
        defaults: {region: unknown}
    """

    other: Name = Field(alias="with")
    """The reference's node id."""
    on: Pairs = Field(min_length=1)
    """The keys: names that both sides have, or `{our_name: their_name}`."""
    columns: Pairs = Field(default_factory=dict)
    """The columns to add: names, or `{their_name: new_name}`. By default, all but the keys."""
    defaults: dict[Name, Value] = Field(default_factory=dict)
    """Values for rows without a match. A NULL that the reference holds stays NULL."""
    duplicates: Choice[Literal["fail", "first"]] = "fail"
    """What a key with different values in the reference does. Equal rows count as one."""
    order_by: SortKeys = ()
    """For `duplicates: first`: the order of the reference's rows."""
    cache: bool = False
    """Whether Spark caches the reference."""

    @model_validator(mode="after")
    def _first_is_defined(self) -> Self:
        if (self.duplicates == "first") != bool(self.order_by):
            raise ValueError("`duplicates: first` and `order_by` need each other")
        return self

    def other_inputs(self) -> tuple[str, ...]:
        return (self.other,)

    def compile(self, table: Table) -> Table:
        other = table.input(self.other)
        keys, ours = {}, []
        for left, right in self.on.items():
            a, b = table.column(left), other.column(right, owner=self.other)
            operands = [(table.quote(a.name), a.type), (table.quote(b.name), b.type)]
            ours_sql, keys[working_name("key")] = unified(operands, f"The key '{left}'", table)
            ours.append(ours_sql)
        their_keys = {name.lower() for name in self.on.values()}
        wanted = self.columns or {n: n for n in other.names if n.lower() not in their_keys}
        refuse_repeated(wanted.values())
        added = {new: other.column(old, owner=self.other).name for old, new in wanted.items()}
        for name in filter(table.find, added):
            raise StepError(
                f"There is a column '{name}' already. Write `columns: {{{name}: new}}`."
            )

        if self.order_by:
            order = order_keys(self.order_by, other)
            other = first_of_each(other, list(keys.values()), order)
        reference = other.project(keys | {new: other.quote(old) for new, old in added.items()})
        reference = reference.where(" AND ".join(f"{key} IS NOT NULL" for key in keys))
        if not self.order_by:
            reference = self._with_unique_keys(reference, list(keys))
        if self.cache and table.on_spark:
            reference = reference.stored()
        return _attach(table, reference, dict(zip(keys, ours, strict=True)), self._defaults(added))

    def _defaults(self, added: Mapping[str, str]) -> dict[str, Scalar]:
        names = {old.lower(): new for new, old in added.items()} | {n.lower(): n for n in added}
        for name in self.defaults:
            if name.lower() not in names:
                raise StepError(
                    f"'{name}' has a default but is not added.{did_you_mean(name, added)}"
                )
        return {names[name.lower()]: value for name, value in self.defaults.items()}

    def _with_unique_keys(self, reference: Table, keys: list[str]) -> Table:
        session = reference.session
        if not session.count(_repeated(reference, keys)):
            return reference
        reference = reference.then(f"SELECT DISTINCT * FROM {reference.source}")
        repeated = _repeated(reference, keys)
        if count := session.count(repeated):
            rows = () if reference.findings.private else session.sample(repeated).rows
            shown = "; ".join(sorted(", ".join(map(str, row)) for row in rows))
            raise StepError(
                f"{self.other} has more than one row for {count} of its keys"
                f"{shown and f' ({shown})'}, which would multiply rows. "
                "Set `duplicates: first` with `order_by`, or use `join`."
            )
        return reference


def _repeated(reference: Table, keys: list[str]) -> str:
    listed = ", ".join(keys)
    return f"SELECT {listed} FROM {reference.source} GROUP BY {listed} HAVING count(*) > 1"


def _attach(
    table: Table, reference: Table, keys: Mapping[str, str], defaults: Mapping[str, Scalar]
) -> Table:
    """`keys` pairs each key column of the reference with the SQL that it must equal."""
    pairs = [(name, table.quote(name)) for name in table.names]
    for name, spelling in reference.columns:
        sql = table.quote(name)
        if defaults.get(name) is not None:
            default = constant(defaults[name], spelling, table)
            sql = f"CASE WHEN {next(iter(keys))} IS NULL THEN {default} ELSE {sql} END"
        if name not in keys:
            pairs.append((name, sql))
    conditions = [f"{ours} = {theirs}" for theirs, ours in keys.items()]
    return joined(table, reference, "left", conditions, pairs, hint="broadcast")


class Translation(Options):
    """A column to look up in the mapping."""

    column: Name
    """The column whose value is the key."""
    output: Name | None = Field(None, alias="as")
    """The column for the result. By default it replaces `column`."""
    default: Value = None
    """The result for a key that is not listed, or NULL."""


def _from_pairs(values: Any) -> Any:
    is_pairs = isinstance(values, list) and all(isinstance(p, list) and len(p) == 2 for p in values)
    return dict(values) if is_pairs else values


# Dumped as pairs, because JSON would turn the keys 1 and "1" into the same text.
Entries = Annotated[
    dict[Value, Value],
    BeforeValidator(_from_pairs),
    PlainSerializer(lambda values: sorted(map(list, values.items()), key=repr)),
]


@register_step("broadcast_variable")
class BroadcastVariable(Step):
    """Name a small mapping, for looking values up and for later `udf` steps."""

    example = """
    - broadcast_variable:
        name: zones
        values: {1: east, 2: west}
        lookups: [{column: region_id, as: zone, default: other}]
    """

    name: Name = "variable"
    """What a `udf` lists under `variables` to receive the mapping."""
    values: Entries = Field(min_length=1)
    """The keys and their values. Quote a key such as `NO`, which YAML reads as false."""
    lookups: Several[Translation] = ()
    """The columns to translate."""
    type: TypeName | None = None
    """The type of the results. By default, the one that holds them all."""

    @model_validator(mode="after")
    def _has_no_null_key(self) -> Self:
        if None in self.values:
            raise ValueError("A key cannot be null. Give the lookup a `default`")
        return self

    def compile(self, table: Table) -> Table:
        table.findings.variables[self.name] = self.values
        for lookup in self.lookups:
            table = self._translated(table, lookup)
        return table

    def _translated(self, table: Table, lookup: Translation) -> Table:
        column = table.column(lookup.column)
        if kind_of(column.type, table) != BOOLEAN and any(type(k) is bool for k in self.values):
            raise StepError("A key is a boolean. Quote words such as NO, which YAML reads as one.")
        results = [*self.values.values(), lookup.default]
        result_type = spelled(parse_type(self.type) if self.type else type_for(results), table)
        key, value, text = working_name("key"), working_name("value"), table.session.string
        rows = ", ".join(
            f"({text(text_of(k))}, {'NULL' if v is None else text(text_of(v))})"
            for k, v in self.values.items()
        )
        entries = table.then(f"SELECT * FROM (VALUES {rows}) AS entries({key}, {value})")
        entries = entries.project(
            {
                key: _read(key, column.type, table),
                value: _read(value, result_type, table),
            }
        )
        if table.session.rows(_repeated(entries, [key])):
            raise StepError(f"Two keys of '{self.name}' are the same {column.type}.")
        found = _attach(table, entries, {key: table.quote(column.name)}, {value: lookup.default})
        return found.moved(value, lookup.output or column.name)


def _read(text: str, spelling: str, table: Table) -> str:
    sql = converted(text, spelled(STRING, table), kind_of(spelling, table), table)
    return f"CAST({sql} AS {spelling})"
