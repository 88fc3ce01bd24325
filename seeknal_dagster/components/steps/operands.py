"""Options that stand for a column or an expression: what to sort by, or to aggregate."""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, model_validator

from seeknal_dagster.components.steps.options import (
    Choice,
    Expression,
    Name,
    Options,
    Several,
    one_key_each,
)
from seeknal_dagster.components.steps.table import OrderKey, Table
from seeknal_dagster.models import Substituted

_SORT_WORDS = re.compile(
    r"(.*?)(?:\s+(asc|desc))?(?:\s+nulls\s+(first|last))?\s*", re.IGNORECASE | re.DOTALL
)


def sql_spelling(text: str, dialect: str | None = None) -> str:
    """Text that is about to be cut up or copied, with its parameters already escaped for SQL."""
    return text.as_sql(dialect) if isinstance(text, Substituted) else text


def column_or_expression(text: str) -> dict[str, str]:
    is_sql = re.search(r"""[(+*/|<>='"`]|\s-|^-|::|^case\s""", text, re.IGNORECASE)
    return {"expression" if is_sql else "column": text}


class Operand(Options):
    column: Name | None = None
    """A column."""
    expression: Expression | None = None
    """An expression, in place of `column`."""

    @model_validator(mode="after")
    def _not_both(self) -> Self:
        if self.column and self.expression:
            raise ValueError("Give `column` or `expression`, not both")
        return self

    @property
    def text(self) -> str:
        return self.column or self.expression or ""

    def operand(self, table: Table) -> str:
        # `price (usd)` looks like SQL, but a column of that very name is what was meant.
        if self.column or table.find(self.text):
            return table.ref(self.text)
        return table.expression(self.text)


class SortKey(Operand):
    """`amount`, `amount desc`, `amount desc nulls first`, `{amount: desc}`, or these options."""

    other_forms = (
        {"type": "string"},
        {"type": "object", "additionalProperties": {"type": "string"}},
    )

    order: Choice[Literal["asc", "desc"]] = "asc"
    """The direction."""
    nulls: Choice[Literal["first", "last"]] | None = None
    """Where NULL goes. By default it is the smallest value."""

    @classmethod
    def long_form(cls, value: Any) -> Any:
        if isinstance(value, Mapping) and len(value) == 1 and not {*value} & {*cls.option_names()}:
            [(name, words)] = value.items()
            value = f"{name} {words}"
        if isinstance(value, int):
            return {"column": value}
        if isinstance(value, str) and (parts := _SORT_WORDS.fullmatch(sql_spelling(value))):
            return column_or_expression(parts[1]) | {"order": parts[2] or "asc", "nulls": parts[3]}
        return value

    @model_validator(mode="after")
    def _has_operand(self) -> Self:
        if not self.text:
            raise ValueError("Give the `column` or `expression` to sort by")
        return self


SortKeys = Annotated[Several[SortKey], BeforeValidator(one_key_each)]


def order_keys(keys: Iterable[SortKey], table: Table) -> tuple[OrderKey, ...]:
    return tuple(
        OrderKey(
            key.operand(table),
            f"{key.order} NULLS {key.nulls or ('first' if key.order == 'asc' else 'last')}".upper(),
        )
        for key in keys
    )
