"""Steps that choose rows."""

from pydantic import NonNegativeInt

from seeknal_dagster.components.steps import Step, Table, register_step
from seeknal_dagster.components.steps.options import Expression


@register_step("filter")
class Filter(Step):
    shorthand = "condition"
    condition: Expression

    def compile(self, table: Table) -> str:
        return f"SELECT * FROM {table.source} WHERE {table.expression(self.condition)}"


@register_step("limit")
class Limit(Step):
    shorthand = "count"
    count: NonNegativeInt

    def compile(self, table: Table) -> str:
        return f"SELECT * FROM {table.source} LIMIT {self.count}"
