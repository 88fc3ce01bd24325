"""Steps that compute columns from the row that they are in."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from seeknal_dagster.components.steps import Step, Table, register_step
from seeknal_dagster.components.steps.options import (
    Choice,
    Expression,
    InOrder,
    Name,
    OneOrMore,
    Options,
    TypeName,
)
from seeknal_dagster.components.steps.values import constant, spelled
from seeknal_dagster.dialects.casting import cast
from seeknal_dagster.engines.datatypes import TIMESTAMP


class Conversion(Options):
    """A type, or these options."""

    shorthand = "type"

    type: TypeName
    """A Spark type, such as `int`, `decimal(10,2)` or `array<string>`."""
    format: Name | None = None
    """A Spark date pattern, such as `dd/MM/yyyy`, for reading or writing text."""
    on_error: Choice[Literal["fail", "return_null"]] = "fail"
    """What a value that does not fit does."""


@register_step("cast")
class Cast(Step):
    """Change the types of columns, as Spark's ANSI casts do."""

    shorthand = "columns"
    shorthand_is_mapping = True
    example = """
    - cast:
        columns:
          amount: double
          placed_at: {type: string, format: dd/MM/yyyy}
    """

    columns: InOrder[Conversion] = Field(min_length=1)
    """Each column with its new type."""

    def compile(self, table: Table) -> Table:
        casts = {}
        for name, target in self.columns.items():
            column = table.column(name)
            casts[column.name] = cast(
                table.quote(column.name),
                column.type,
                target.type,
                table.session,
                format=target.format,
                lenient=target.on_error == "return_null",
            )
        return table.assign(casts)


class Derived(Options):
    """An expression, or these options."""

    shorthand = "expression"

    expression: Expression
    """The value."""
    type: TypeName | None = None
    """A Spark type to cast it to."""


@register_step("derive")
class Derive(Step):
    """Add or replace columns. Each expression sees the ones before it."""

    shorthand = "columns"
    shorthand_is_mapping = True
    example = """
    - derive:
        columns:
          email: lower(email)
          cents: {expression: amount * 100, type: bigint}
    """

    columns: InOrder[Derived] = Field(min_length=1)
    """Each column with its expression."""

    def compile(self, table: Table) -> Table:
        pending: dict[str, str] = {}
        for name, derived in self.columns.items():
            text = f"{name} {derived.expression}".lower()
            # Independent columns share one SELECT, which keeps a long list shallow.
            if "*)" in text or any(_unquoted(made) in _unquoted(text) for made in pending):
                table, pending = table.assign(pending), {}
            sql = table.expression(derived.expression)
            if derived.type:
                sql = cast(sql, table.type_of(sql), derived.type, table.session)
            pending[name] = sql
        return table.assign(pending)


def _unquoted(text: str) -> str:
    return text.lower().replace('"', "").replace("`", "")


class Case(Options):
    """A condition with its value."""

    when: Expression
    """The condition."""
    then: Expression
    """The value, as SQL: text needs its own quotes."""

    @classmethod
    def long_form(cls, value: Any) -> Any:
        is_null = isinstance(value, dict) and value.get("then", "") is None
        return value | {"then": "NULL"} if is_null else value


@register_step("case_when")
class CaseWhen(Step):
    """Set a column from the first condition that is true."""

    example = """
    - case_when:
        column: size
        cases:
          - {when: amount >= 100, then: "'large'"}
          - {when: amount >= 10, then: "'medium'"}
        otherwise: "'small'"
    """

    column: Name
    """The column to add or replace."""
    cases: OneOrMore[Case]
    """The conditions, in order."""
    otherwise: Expression | None = None
    """The value when none is true. By default, NULL."""

    def compile(self, table: Table) -> Table:
        branches = [f"WHEN {case.when}\nTHEN {case.then}\n" for case in self.cases]
        otherwise = f"ELSE {self.otherwise}\n" if self.otherwise else ""
        sql = table.expression(f"CASE {''.join(branches)}{otherwise}END")
        return table.assign({self.column: sql})


@register_step("audit_columns")
class AuditColumns(Step):
    """Add the run's time, id and user to every row. A name of `null` leaves that column out."""

    example = """
    - audit_columns: {load_ts: loaded_at, run_user: null}
    """

    load_ts: Name | None = "_load_ts"
    """The column for the run's time."""
    run_id: Name | None = "_run_id"
    """The column for the run's id."""
    run_user: Name | None = "_run_user"
    """The column for the user who ran it."""

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        names = [name.lower() for name in (self.load_ts, self.run_id, self.run_user) if name]
        if len(set(names)) < len(names):
            raise ValueError("Give each column a name of its own")
        return self

    @property
    def reads_clock(self) -> bool:
        return self.load_ts is not None

    def compile(self, table: Table) -> Table:
        context = table.context
        columns = (
            (self.load_ts, constant(context.now, spelled(TIMESTAMP, table), table)),
            (self.run_id, table.session.string(context.run_id)),
            (self.run_user, table.session.string(context.user)),
        )
        return table.assign({name: sql for name, sql in columns if name})
