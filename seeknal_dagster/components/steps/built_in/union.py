"""The step that combines the rows with those of other inputs."""

from typing import Literal, Self

from pydantic import Field, model_validator

from seeknal_dagster.components.steps import Step, StepError, Table, register_step
from seeknal_dagster.components.steps.options import Choice, Name, OneOrMore
from seeknal_dagster.components.steps.values import unified
from seeknal_dagster.errors import did_you_mean
from seeknal_dagster.results import Column


@register_step("union")
class Union(Step):
    """Add the rows of other inputs, keep only the common ones, or take theirs away.

    Columns of different types are widened as Spark widens them.
    """

    shorthand = "with"
    example = """
    - union: {with: source.regions, allow_missing_columns: true}
    """

    others: OneOrMore[Name] = Field(alias="with")
    """The other inputs' node ids."""
    mode: Choice[Literal["union", "intersect", "except"]] = "union"
    """The set operation."""
    by_name: bool = True
    """Whether columns are matched by name, rather than by position."""
    allow_missing_columns: bool = False
    """Whether a column that one input lacks is NULL for its rows."""
    distinct: bool | None = None
    """Whether repeated rows are removed. By default `union` keeps them and the others do not."""

    @model_validator(mode="after")
    def _missing_needs_names(self) -> Self:
        if self.allow_missing_columns and not self.by_name:
            raise ValueError("`allow_missing_columns` needs `by_name`")
        return self

    def other_inputs(self) -> tuple[str, ...]:
        return self.others

    def compile(self, table: Table) -> str:
        tables = [table.without_order(), *map(table.input, self.others)]
        items: list[list[str]] = [[] for _ in tables]
        for name, columns in (self._by_name if self.by_name else self._by_position)(tables).items():
            present = next(filter(None, columns))
            operands = [
                (table.quote(c.name), c.type)
                if c
                else (f"CAST(NULL AS {present.type})", present.type)
                for c in columns
            ]
            alike = unified(operands, f"The column '{name}'", table)
            for listed, sql in zip(items, alike, strict=True):
                listed.append(f"{sql} AS {table.quote(name)}")
        distinct = self.mode != "union" if self.distinct is None else self.distinct
        return f"\n{self.mode.upper()} {'DISTINCT' if distinct else 'ALL'}\n".join(
            f"SELECT {', '.join(listed)} FROM {part.source}"
            for listed, part in zip(items, tables, strict=True)
        )

    def _by_name(self, tables: list[Table]) -> dict[str, list[Column | None]]:
        names: dict[str, str] = {}
        for name in (name for table in tables for name in table.names):
            names.setdefault(name.lower(), name)
        for owner, table in zip(("The step's input", *self.others), tables, strict=True):
            lacking = [name for name in names.values() if not table.find(name)]
            if lacking and not self.allow_missing_columns:
                raise StepError(
                    f"{owner} has no column '{lacking[0]}'.{did_you_mean(lacking[0], table.names)}"
                    " Set `allow_missing_columns: true` to fill it with NULL."
                )
        return {name: [table.find(name) for table in tables] for name in names.values()}

    def _by_position(self, tables: list[Table]) -> dict[str, list[Column | None]]:
        first = tables[0]
        for owner, table in zip(self.others, tables[1:], strict=True):
            if len(table.columns) != len(first.columns):
                raise StepError(
                    f"{owner} has {len(table.columns)} columns, "
                    f"and the step's input has {len(first.columns)}."
                )
        return {name: [t.columns[i] for t in tables] for i, name in enumerate(first.names)}
