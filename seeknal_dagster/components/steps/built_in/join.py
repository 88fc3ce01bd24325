"""The step that joins the rows with another input."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from seeknal_dagster.components.column_names import no_such_column, quoted_in
from seeknal_dagster.components.steps import Step, StepError, Table, register_step
from seeknal_dagster.components.steps.options import Choice, Expression, Name, Pairs, also_called
from seeknal_dagster.components.steps.table import refuse_repeated, working_name
from seeknal_dagster.components.steps.values import unified
from seeknal_dagster.sqltext import code_tokens

Kind = Annotated[
    Choice[Literal["inner", "left", "right", "full", "cross", "left_semi", "left_anti"]],
    also_called(
        left_outer="left",
        right_outer="right",
        full_outer="full",
        outer="full",
        semi="left_semi",
        anti="left_anti",
    ),
]


@register_step("join")
class Join(Step):
    """Join with another input.

    As in Spark, a key with one name on both sides appears once and comes first, and a NULL key
    matches nothing.
    """

    example = """
    - join: {with: source.regions, how: left, on: [region_id], hint: broadcast}
    """

    other: Name = Field(alias="with")
    """The other input's node id."""
    how: Kind = "inner"
    """The kind of join. `semi`, `anti` and `full_outer` are understood too."""
    on: Pairs = Field(default_factory=dict)
    """The keys: names that both sides have, or `{left_name: right_name}`."""
    condition: Expression | None = None
    """Any further condition. `left.x` and `right.x`, or `l.x` and `r.x`, choose a side; a bare
    name that both sides have is the left one."""
    null_safe: bool = False
    """Whether a NULL key matches a NULL key."""
    suffix: Name = "_right"
    """Added to the name of a right column that the left side has too."""
    hint: Choice[Literal["broadcast", "shuffle_hash", "shuffle_merge", "skew"]] | None = None
    """A Spark join hint for the other input. DuckDB plans for itself."""

    @model_validator(mode="after")
    def _has_keys(self) -> Self:
        if self.how == "cross" and self.on:
            raise ValueError("A cross join has no keys. Remove `on`, or choose another `how`")
        if self.how != "cross" and not (self.on or self.condition):
            raise ValueError("Give the keys under `on`, or a `condition`")
        return self

    def other_inputs(self) -> tuple[str, ...]:
        return (self.other,)

    def compile(self, table: Table) -> Table:
        if self.how in ("right", "full"):
            table = table.without_order()
        other = table.input(self.other)
        keys = [
            (table.column(left), other.column(right, owner=self.other))
            for left, right in self.on.items()
        ]
        shared = {
            right.name: left for left, right in keys if left.name.lower() == right.name.lower()
        }
        renamed = {name: self._name_for(name, table, other, name in shared) for name in other.names}
        right = other.project((new, other.quote(old)) for old, new in renamed.items())

        conditions, merged = [], {}
        for ours, theirs in keys:
            a, b = table.quote(ours.name), table.quote(renamed[theirs.name])
            alike = unified([(a, ours.type), (b, theirs.type)], f"The key '{ours.name}'", table)
            conditions.append((" IS NOT DISTINCT FROM " if self.null_safe else " = ").join(alike))
            if theirs.name in shared:
                either = f"coalesce({', '.join(alike)})"
                merged[ours.name] = {"right": b, "full": either}.get(self.how, a)
        if self.condition:
            both = table.then(f"SELECT * FROM {table.source} CROSS JOIN {right.source}")
            conditions.append(both.expression(_unqualified(self.condition, table, renamed)))

        pairs = [*merged.items(), *((n, table.quote(n)) for n in table.names if n not in merged)]
        if self.how not in ("left_semi", "left_anti"):
            pairs += [(new, table.quote(new)) for old, new in renamed.items() if old not in shared]
        refuse_repeated(name for name, _ in pairs)
        return joined(table, right, self.how, conditions, pairs, hint=self.hint)

    def _name_for(self, name: str, table: Table, other: Table, is_shared: bool) -> str:
        if is_shared:
            return working_name("key")
        while table.find(name):
            name += self.suffix
            while other.find(name):
                name += self.suffix
        return name


def joined(
    left: Table,
    right: Table,
    how: str,
    conditions: list[str],
    columns: list[tuple[str, str]],
    *,
    hint: str | None,
) -> Table:
    """Join two tables that have no column name in common."""
    kind = "inner" if how == "cross" and conditions else how
    if not left.on_spark:
        kind = kind.removeprefix("left_")
    source = f"{left.unordered} AS l {kind.replace('_', ' ').upper()} JOIN {right.source} AS r"
    if conditions:
        source += f" ON {' AND '.join(conditions)}"
    items = [f"{sql} AS {left.quote(name)}" for name, sql in columns]
    if hint and left.on_spark:
        items[0] = f"/*+ {hint.upper()}(r) */ {items[0]}"
    return replace(left.select(items, source), stable=False)


def _unqualified(condition: str, left: Table, renamed: Mapping[str, str]) -> str:
    """The condition, with each `right.x` replaced by the name that x has in the join."""
    dialect = left.context.dialect
    right = {old.lower(): new for old, new in renamed.items()}
    tokens = code_tokens(condition, dialect)
    for side, dot, column in reversed(list(zip(tokens, tokens[1:], tokens[2:], strict=False))):
        is_side = side.name in ("l", "left", "r", "right") and dot.text == "."
        if not is_side or column.name is None or condition[: side.start].endswith("."):
            continue
        if side.name in ("l", "left"):
            name = left.column(column.content).name
        elif column.name in right:
            name = right[column.name]
        else:
            raise StepError(no_such_column(column.content, renamed, "The right side"))
        condition = condition[: side.start] + quoted_in(dialect, name) + condition[column.end :]
    return condition
