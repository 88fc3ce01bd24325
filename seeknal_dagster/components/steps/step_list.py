"""A node's `steps`: a list of one-key mappings, as a pydantic field type."""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    SerializationInfo,
    TypeAdapter,
    ValidationError,
)
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema, core_schema

from seeknal_dagster.components.steps.options import located
from seeknal_dagster.components.steps.registry import step_class, step_names
from seeknal_dagster.components.steps.step import Step


@cache
def _under_its_name(step: Any) -> TypeAdapter[dict[str, Step]]:
    return TypeAdapter(dict[str, step])


def _read(entry: Any) -> Step:
    if isinstance(entry, Step):
        return entry
    if isinstance(entry, str):
        entry = {entry: None}
    if not isinstance(entry, Mapping) or len(entry) != 1:
        raise ValueError(
            "A step is a mapping with one key, its name, as in `- limit: {count: 10}`. "
            "Indent its options under that key."
        )
    [name] = entry
    try:
        step = step_class(str(name))
    except ValueError as error:
        fault = located("unknown_step", str(error), (str(name),), entry)
        raise ValidationError.from_exception_data("step", [fault]) from None
    return _under_its_name(step).validate_python(entry)[name]


def _dump(step: Step, info: SerializationInfo[Any]) -> dict[str, Any]:
    return {step.step_name: step.model_dump(mode=info.mode, context=info.context)}


def _with_distinct_names(steps: tuple[Step, ...]) -> tuple[Step, ...]:
    seen: set[str] = set()
    faults = []
    for position, step in enumerate(steps):
        claims = [f"a check named '{name}'. Give one a `name`" for name in step.check_names()]
        claims += [f"the table suffix '{name}'. Change one" for name in step.side_tables()]
        faults += [
            located("repeated_name", f"Two steps have {claim}.", (position, step.step_name), step)
            for claim in claims
            if claim in seen
        ]
        seen.update(claims)
    if faults:
        raise ValidationError.from_exception_data("steps", faults)
    return steps


class _OneKeyMapping:
    """Looks a step up when it is read, so that steps registered later are known too."""

    @staticmethod
    def __get_pydantic_core_schema__(source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        dump = core_schema.plain_serializer_function_ser_schema(_dump, info_arg=True)
        return core_schema.no_info_plain_validator_function(_read, serialization=dump)

    @staticmethod
    def __get_pydantic_json_schema__(
        schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        steps = {name: step_class(name) for name in step_names()}
        fields = {
            name: core_schema.typed_dict_field(TypeAdapter(step).core_schema, required=False)
            for name, step in steps.items()
        }
        mapping = handler(core_schema.typed_dict_schema(fields, extra_behavior="forbid"))
        bare = [
            name
            for name, step in steps.items()
            if not any(field.is_required() for field in step.model_fields.values())
        ]
        return {"anyOf": [mapping | {"minProperties": 1, "maxProperties": 1}, {"enum": bare}]}


StepList = Annotated[
    tuple[Annotated[Step, _OneKeyMapping], ...], AfterValidator(_with_distinct_names)
]
