"""The entries of the catalogue that hold no data: transformations, rules and aggregations."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import (
    AfterValidator,
    Field,
    SerializationInfo,
    ValidationError,
    field_serializer,
    model_validator,
)

from seeknal_dagster.components.steps import Step, step_class_named
from seeknal_dagster.kinds.spec import NodeSpec, Output, Watch
from seeknal_dagster.kinds.watching.step_code import step_files, steps_watch
from seeknal_dagster.models import Lowered, Many, Sql, StrictModel
from seeknal_dagster.project.node import Node
from seeknal_dagster.project.project import Project

if TYPE_CHECKING:
    from seeknal_dagster.kinds.context import BuildContext


class Definition(NodeSpec):
    """Its build holds nothing but a version, which changes when its meaning does."""

    def build(self, context: BuildContext) -> Output:
        return Output()

    def labels(self) -> tuple[str, ...]:
        return ("yaml",)


class TransformDefinition(Definition):
    reads_params = True

    className: Annotated[str, AfterValidator(lambda name: name.rpartition(".")[2])]
    """Its last part names a step, whose options are `params`."""

    @cached_property
    def step(self) -> Step:
        return step_class_named(self.className).model_validate(self.params)

    @model_validator(mode="after")
    def _names_a_step(self) -> Self:
        try:
            self.step  # noqa: B018
        except ValidationError as invalid:
            problems = (
                f"`{'.'.join(map(str, ('params', *error['loc'])))}`: {error['msg']}"
                for error in invalid.errors()
            )
            raise ValueError(" ".join(problems)) from None
        return self

    @field_serializer("params")
    def _as_the_step_read_them(self, params: Any, info: SerializationInfo) -> dict[str, Any]:
        """Only the step knows which of them are SQL, in which run parameters must be escaped."""
        return self.step.model_dump(mode=info.mode, context=info.context, exclude_defaults=True)

    def watch(self, node: Node, project: Project) -> Watch:
        return steps_watch([self.step], project)

    def code_files(self, node: Node, project: Project) -> tuple[Path, ...]:
        return step_files([self.step], project)


class Condition(StrictModel):
    condition: Annotated[Sql, Field(min_length=1)]
    """In Spark SQL, unless the entry gives a `dialect`."""


class RuleDefinition(Definition):
    rule: Condition

    @model_validator(mode="before")
    @classmethod
    def _long_form(cls, keys: Any) -> Any:
        rule = keys.get("rule")
        return keys | {"rule": {"condition": rule}} if isinstance(rule, str) else keys


class Window(StrictModel):
    partition_by: Many[str] = ()
    order_by: Many[str] = ()
    """Columns, each of which may be followed by ASC or DESC."""
    frame: Sql | None = None
    """As in `ROWS BETWEEN 6 PRECEDING AND CURRENT ROW`."""


class Aggregate(StrictModel):
    column: str = "*"
    function: Annotated[str, Lowered, Field(pattern=r"^\w+$")]
    alias: str | None = None
    """By default, `<column>_<function>`."""


class AggregationDefinition(Definition):
    group_by: Many[str] = ()
    window: Window | None = None
    agg_functions: Annotated[Many[Aggregate], Field(min_length=1)]

    @model_validator(mode="after")
    def _is_unambiguous(self) -> Self:
        if self.group_by and self.window:
            raise ValueError("Give `group_by` or `window`, not both.")
        aliases = [each.alias.lower() for each in self.agg_functions if each.alias]
        if repeated := [alias for alias in aliases if aliases.count(alias) > 1]:
            raise ValueError(f"Two functions have the alias '{repeated[0]}'. Rename one.")
        return self
