"""Steps that fill or drop missing values."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import AliasChoices, Field, NonNegativeInt, model_validator

from seeknal_dagster.components.column_types import holds_any_text, is_numeral
from seeknal_dagster.components.steps import Step, Table, register_step
from seeknal_dagster.components.steps.options import Choice, Name, Scalar, Several, Value
from seeknal_dagster.components.steps.values import constant, kind_of
from seeknal_dagster.engines.datatypes import BOOLEAN
from seeknal_dagster.results import Column


def _is_missing(column: Column, table: Table) -> str:
    name = table.quote(column.name)
    if kind_of(column.type, table).is_floating:
        return f"({name} IS NULL OR isnan({name}))"
    return f"({name} IS NULL)"


def _suits(value: Scalar, column: Column, table: Table) -> bool:
    kind = kind_of(column.type, table)
    if isinstance(value, bool):
        return kind == BOOLEAN
    if isinstance(value, int | float):
        return kind.is_numeric
    return holds_any_text(column.type) if isinstance(value, str) else kind.is_temporal


@register_step("fill_na")
class FillNa(Step):
    """Replace NULL and NaN. A value is cast to its column's type: 1.5 fills an int with 1."""

    shorthand = "value"
    other_forms = ({"type": "object", "additionalProperties": {"not": {"type": "object"}}},)
    example = """
    - fill_na: {value: 0, values: {email: unknown}}
    """

    value: Value = None
    """One value for every column of its kind: numeric, text, boolean, or date and timestamp."""
    columns: Several[Name] = ()
    """Use `value` for exactly these columns."""
    values: dict[Name, Value] = Field(default_factory=dict)
    """Each column with a value of its own. May be given alone, without its key."""

    @classmethod
    def long_form(cls, value: Any) -> Any:
        if isinstance(value, Mapping) and value and not cls.names_an_option(value):
            return {"values": value}
        return super().long_form(value)

    @model_validator(mode="after")
    def _has_value(self) -> Self:
        if self.value is None and (self.columns or not self.values):
            raise ValueError("Give a `value`, or `values` with one for each column")
        return self

    def compile(self, table: Table) -> Table:
        fills: dict[Column, Scalar] = {}
        for column in table.chosen(self.columns) if self.value is not None else ():
            if _suits(self.value, column, table) or self._is_spelled_for(column, table):
                fills[column] = self.value
            elif self.columns:
                table.findings.warnings.append(
                    f"'{column.name}' is not filled, because {self.value!r} is not of its type, "
                    f"{kind_of(column.type, table)}. List it under `values` to cast the value."
                )
        fills |= {table.column(name): value for name, value in self.values.items()}
        return table.assign({c.name: _filled(c, value, table) for c, value in fills.items()})

    def _is_spelled_for(self, column: Column, table: Table) -> bool:
        """Whether the value is a number or boolean that `{{ }}` delivered as text."""
        if not (self.columns and isinstance(self.value, str)):
            return False
        if is_numeral(self.value):
            return _suits(0, column, table)
        return self.value in ("true", "false") and _suits(True, column, table)


def _filled(column: Column, value: Scalar, table: Table) -> str:
    name, filler = table.quote(column.name), constant(value, column.type, table)
    if kind_of(column.type, table).is_floating:
        return f"CASE WHEN {_is_missing(column, table)} THEN {filler} ELSE {name} END"
    return f"coalesce({name}, {filler})"


@register_step("drop_na")
class DropNa(Step):
    """Remove rows that hold NULL or NaN."""

    shorthand = "columns"
    example = """
    - drop_na: {columns: [email, amount], how: all}
    """

    columns: Several[Name] = Field((), validation_alias=AliasChoices("columns", "subset"))
    """The columns to look at, also called `subset`. By default, all."""
    how: Choice[Literal["any", "all"]] = "any"
    """Whether one missing value removes the row, or only all of them together."""
    min_present: NonNegativeInt | None = None
    """In place of `how`: keep the rows that have at least this many values."""

    def compile(self, table: Table) -> Table:
        present = [f"NOT {_is_missing(column, table)}" for column in table.chosen(self.columns)]
        if self.min_present is None:
            return table.where((" AND " if self.how == "any" else " OR ").join(present))
        count = " + ".join(f"CAST({condition} AS INT)" for condition in present)
        return table.where(f"{count} >= {self.min_present}")


@register_step("clean_nulls")
class CleanNulls(Step):
    """Replace NULL with 0, empty text or false. Other types keep it, and NaN stays."""

    example = """
    - clean_nulls: {strategy: default}
    """

    strategy: Choice[Literal["default"]] = "default"
    """The only one."""
    columns: Several[Name] = ()
    """The columns to clean. By default, all."""

    def compile(self, table: Table) -> Table:
        return table.assign(
            {
                c.name: f"coalesce({table.quote(c.name)}, {constant(blank, c.type, table)})"
                for c in table.chosen(self.columns)
                for blank in (0, "", False)
                if _suits(blank, c, table)
            }
        )
