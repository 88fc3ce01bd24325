"""Steps that choose and name columns."""

from seeknal_dagster.components.steps import Step, Table, register_step
from seeknal_dagster.components.steps.options import InOrder, Name, OneOrMore


@register_step("select")
class Select(Step):
    shorthand = "columns"
    columns: OneOrMore[Name]

    def compile(self, table: Table) -> Table:
        return table.keep(table.column(name).name for name in self.columns)


@register_step("rename")
class Rename(Step):
    shorthand = "columns"
    shorthand_is_mapping = True
    columns: InOrder[Name]

    def compile(self, table: Table) -> Table:
        new = {table.column(old).name: name for old, name in self.columns.items()}
        return table.project({new.get(n, n): table.session.identifier(n) for n in table.names})


@register_step("drop_columns")
class DropColumns(Step):
    shorthand = "columns"
    columns: OneOrMore[Name]

    def compile(self, table: Table) -> Table:
        dropped = {table.column(name).name for name in self.columns}
        return table.keep(name for name in table.names if name not in dropped)
