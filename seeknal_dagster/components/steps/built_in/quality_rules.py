"""The rules of a `data_quality` step, each a condition that a bad row meets."""

import math
import re
from collections.abc import Mapping
from hashlib import sha256
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import model_validator

from seeknal_dagster.components.column_types import holds_any_text, is_numeral
from seeknal_dagster.components.steps.options import (
    Choice,
    Expression,
    Name,
    Options,
    Scalar,
    Several,
    Value,
    also_called,
)
from seeknal_dagster.components.steps.table import Table
from seeknal_dagster.components.steps.values import constant, kind_of
from seeknal_dagster.dialects.casting import cast
from seeknal_dagster.dialects.literals import spark_literal
from seeknal_dagster.engines.datatypes import backticked
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import normalize

Action = Annotated[
    Choice[Literal["fail", "drop", "quarantine", "warn"]], also_called(warn_only="warn")
]
Kind = Literal["not_null", "range", "regex", "unique", "custom"]

_OWN_OPTIONS = {"min": "range", "max": "range", "pattern": "regex", "condition": "custom"}


class Rule(Options):
    """`{not_null: id}`, `{unique: [a, b]}`, `{custom: a < b}`, `{range: {...}}`, or these."""

    other_forms = ({"type": "object", "propertyNames": {"enum": list(get_args(Kind))}},)

    type: Choice[Kind]
    """NULL passes `range` and `regex`. Every row of a repeated key breaks `unique`, with NULL
    equal to NULL."""
    column: Name | None = None
    """The column to check."""
    columns: Several[Name] = ()
    """In place of `column`: each must pass, or for `unique` they are the key together."""
    min: Value = None
    """For `range`: the least value allowed."""
    max: Value = None
    """For `range`: the greatest."""
    pattern: Name | None = None
    """For `regex`: a Java regular expression that must match somewhere in the value."""
    condition: Expression | None = None
    """For `custom`: what must be true. NULL is not."""
    name: Name | None = None
    """The name of the check. By default, the type and the columns."""
    action: Action | None = None
    """In place of the step's action."""

    @classmethod
    def long_form(cls, value: Any) -> Any:
        if isinstance(value, Mapping) and len(value) == 1 and set(value) <= set(get_args(Kind)):
            [(kind, options)] = value.items()
            if not isinstance(options, Mapping):
                options = {"condition" if kind == "custom" else "columns": options}
            return {"type": kind, **options}
        return value

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        given = {option for option in _OWN_OPTIONS if getattr(self, option) is not None}
        own = [option for option, kind in _OWN_OPTIONS.items() if kind == self.type]
        for option in sorted(given - set(own)):
            raise ValueError(f"`{option}` belongs to a `{_OWN_OPTIONS[option]}` rule")
        if own and not given:
            raise ValueError(f"A `{self.type}` rule needs `{'` or `'.join(own)}`")
        if self.type != "custom" and not self.checked:
            raise ValueError("Give the `column` to check")
        return self

    @property
    def checked(self) -> tuple[str, ...]:
        return (self.column, *self.columns) if self.column else self.columns

    @property
    def check_name(self) -> str:
        """Only letters, digits and underscores, which is all that Dagster accepts."""
        subject = "_".join(self.checked) or normalize(self.condition or "")
        text = self.name or f"{self.type}_{subject}"
        plain = "_".join(re.findall(r"\w+", text, re.ASCII))[:60]
        return plain if plain == text else f"{plain}_{sha256(text.encode()).hexdigest()[:6]}"

    @property
    def demand(self) -> str:
        bounds = [
            f"at {w} {v}" for w, v in (("least", self.min), ("most", self.max)) if v is not None
        ]
        what = {
            "not_null": "not be NULL",
            "range": f"be {' and '.join(bounds)}",
            "regex": f"match {self.pattern}",
            "unique": "be unique",
        }
        if self.condition:
            return f"{self.condition.strip()} must be true"
        return f"{', '.join(self.checked)} must {what[self.type]}"

    def key(self, table: Table) -> str:
        return ", ".join(map(table.ref, self.checked))

    def broken(self, table: Table) -> str:
        """A condition that is never NULL. For `unique` it holds a window function."""
        if self.condition:
            return f"({table.expression(self.condition)} IS NOT TRUE)"
        if self.type == "unique":
            return f"(count(*) OVER (PARTITION BY {self.key(table)}) > 1)"
        each = (self._broken_by(table.column(name), table) for name in self.checked)
        return f"(({' OR '.join(each)}) IS TRUE)"

    def _broken_by(self, column: Column, table: Table) -> str:
        name = table.quote(column.name)
        if self.type == "not_null":
            return f"{name} IS NULL"
        if self.type == "regex":
            text = backticked(column.name)
            text = text if holds_any_text(column.type) else f"CAST({text} AS STRING)"
            return f"NOT {table.expression(f'{text} RLIKE {spark_literal(self.pattern)}', 'spark')}"
        bounds = (("<", self.min), (">", self.max))
        return " OR ".join(
            _beyond(column, *bound, table) for bound in bounds if bound[1] is not None
        )


def _beyond(column: Column, operator: str, bound: Scalar, table: Table) -> str:
    name, kind = table.quote(column.name), kind_of(column.type, table)
    if holds_any_text(column.type) and type(bound) in (int, float):
        # As text, 9 would be above 10. Text that is no number is outside any range.
        number = cast(name, column.type, "double", table.session, lenient=True)
        limit = constant(bound, "DOUBLE", table)
        return f"coalesce({number} {operator} {limit}, {name} IS NOT NULL)"
    if kind.is_numeric and not kind.is_floating and is_numeral(str(bound)):
        # Cast to the column's type, a bound of 0.5 would become 0.
        return f"{name} {operator} {bound}"
    if kind.is_numeric and isinstance(bound, float) and math.isinf(bound):
        return f"{name} {operator} {constant(bound, 'DOUBLE', table)}"
    return f"{name} {operator} {constant(bound, column.type, table)}"
