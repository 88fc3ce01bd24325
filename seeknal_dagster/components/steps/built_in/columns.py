"""Steps that choose and name columns."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from seeknal_dagster.components.steps import Step, StepError, Table, register_step
from seeknal_dagster.components.steps.operands import Operand, column_or_expression, sql_spelling
from seeknal_dagster.components.steps.options import InOrder, Name, OneOrMore, one_key_each

_ALIASED = re.compile(r"""(.+)\sas\s+(\w+|"[^"]+"|`[^`]+`)\s*""", re.IGNORECASE | re.DOTALL)


class Selected(Operand):
    """`amount`, `*`, `address.city`, `amount * 2 AS twice`, `{twice: amount * 2}`, or these."""

    other_forms = (
        {"type": "string"},
        {"type": "object", "additionalProperties": {"type": "string"}},
    )

    name: Name | None = Field(None, alias="as")
    """Its name in the output. An expression needs one."""

    @classmethod
    def long_form(cls, value: Any) -> Any:
        if isinstance(value, Mapping):
            if len(value) == 1 and not {*value} & {"column", "expression"}:
                [(name, expression)] = value.items()
                return {"expression": expression, "as": name}
            return value
        if isinstance(value, str) and (parts := _ALIASED.fullmatch(sql_spelling(value))):
            return {"expression": parts[1], "as": parts[2].strip('`"')}
        return column_or_expression(value) if isinstance(value, str) else {"column": value}

    @model_validator(mode="after")
    def _has_operand(self) -> Self:
        if not self.text:
            raise ValueError("Give the `column` or `expression` to select")
        return self

    def pairs(self, table: Table) -> list[tuple[str, str]]:
        if self.text == "*":
            return [(name, table.quote(name)) for name in table.names]
        whole = f"{self.text} as {self.name}"
        if self.name and table.find(whole):
            return [(table.column(whole).name, table.ref(whole))]
        head, *fields = self.text.split(".")
        if self.column and fields and table.find(head) and not table.find(self.column):
            path = ".".join([table.ref(head), *map(table.quote, fields)])
            return [(self.name or fields[-1], path)]
        if self.expression and not self.name and not table.find(self.text):
            raise StepError(f"Name the expression, as in `{self.text} AS name`.")
        return [(self.name or table.column(self.text).name, self.operand(table))]


@register_step("select")
class Select(Step):
    """Keep these columns and expressions, in this order."""

    shorthand = "columns"
    example = """
    - select: [id, address.city, "amount * 2 AS twice"]
    """

    columns: Annotated[OneOrMore[Selected], BeforeValidator(one_key_each)]
    """What to keep."""

    def compile(self, table: Table) -> Table:
        return table.project(pair for item in self.columns for pair in item.pairs(table))


@register_step("rename")
class Rename(Step):
    """Rename columns, all at once, so that two can swap names."""

    shorthand = "columns"
    shorthand_is_mapping = True
    example = """
    - rename: {id: order_id, amount: total}
    """

    columns: InOrder[Name] = Field(min_length=1)
    """Each old name with its new one."""

    def compile(self, table: Table) -> Table:
        new = {table.column(old).name: name for old, name in self.columns.items()}
        return table.project((new.get(name, name), table.quote(name)) for name in table.names)


@register_step("drop_columns")
class DropColumns(Step):
    """Remove columns."""

    shorthand = "columns"
    example = """
    - drop_columns: [tags, address]
    """

    columns: OneOrMore[Name]
    """The columns to remove."""
    ignore_missing: bool = False
    """Whether a name that matches no column is allowed."""

    def compile(self, table: Table) -> Table:
        dropped = set(map(table.find if self.ignore_missing else table.column, self.columns))
        return table.keep(column.name for column in table.columns if column not in dropped)
