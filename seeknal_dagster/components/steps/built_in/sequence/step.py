"""The step that passes a column through the function library."""

from pydantic import Field

from seeknal_dagster.components.steps import Step, StepError, Table, register_step
from seeknal_dagster.components.steps.built_in.sequence.entry import FunctionCall
from seeknal_dagster.components.steps.options import Name, OneOrMore
from seeknal_dagster.components.steps.table import working_name
from seeknal_dagster.errors import BuildError
from seeknal_dagster.sqltext import code_tokens

_CLOCK_FUNCTIONS = {"current_date", "current_timestamp", "now", "localtimestamp", "curdate"}


@register_step("sequence")
class Sequence(Step):
    """Apply column functions in turn, each to the result of the one before."""

    example = """
    - sequence:
        column: email
        as: contact
        functions: [trim, lower]
    """

    column: Name
    """The column to start from."""
    functions: OneOrMore[FunctionCall]
    """Each a name, or `function` with its parameters, `on_error` and `default`."""
    output: Name | None = Field(None, alias="as")
    """The column for the result. By default it replaces `column`."""

    @property
    def reads_clock(self) -> bool:
        lambdas = (
            c.arguments.get(name, "") for c in self.functions for name in c.given_as("lambda")
        )
        called = {token.name for sql in lambdas for token in code_tokens(sql, "spark")}
        called.update(call.function for call in self.functions)
        return not called.isdisjoint(_CLOCK_FUNCTIONS)

    def compile(self, table: Table) -> Table:
        from seeknal_dagster.components.steps.built_in.sequence.entry_sql import call_sql

        operand = table.column(self.column).name
        # The functions may name any input column, so the input stays as it is until the end.
        result = working_name("value")
        for position, call in enumerate(self.functions, 1):
            try:
                sql = call_sql(
                    call,
                    operand,
                    dialect=table.context.dialect,
                    session=table.session,
                    columns=table.columns,
                )
            except BuildError as error:
                raise StepError(f"Function {position} ({call.function}): {error}") from error
            table, operand = table.assign({result: sql}), result
        return table.moved(result, self.output or table.column(self.column).name)
