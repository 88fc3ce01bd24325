"""The step that passes a column through the function library."""

from pydantic import Field

from seeknal_dagster.components.steps import Step, StepError, Table, register_step
from seeknal_dagster.components.steps.built_in.sequence.entry import FunctionCall, apply_call
from seeknal_dagster.components.steps.options import Name, OneOrMore
from seeknal_dagster.components.steps.table import working_name
from seeknal_dagster.errors import BuildError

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
        called = {call.function for call in self.functions}
        return bool(called & _CLOCK_FUNCTIONS) or super().reads_clock

    def compile(self, table: Table) -> Table:
        operand = table.column(self.column).name
        # The functions may name any input column, so the input stays as it is until the end.
        result = working_name("value")
        for position, call in enumerate(self.functions, 1):
            try:
                sql = apply_call(
                    call,
                    table.ref(operand),
                    dialect=table.context.dialect,
                    session=table.session,
                    columns=table.columns,
                )
            except BuildError as error:
                raise StepError(f"Function {position} ({call.function}): {error}") from error
            table, operand = table.assign({result: sql}), result
        return table.moved(result, self.output or table.column(self.column).name)
