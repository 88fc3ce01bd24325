"""The shapes of steps' options, with the short forms that YAML may use for them."""

from collections.abc import Mapping
from datetime import date, datetime
from typing import Annotated, Any, ClassVar, Self, TypeVar

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    ModelWrapValidatorHandler,
    PlainValidator,
    ValidationError,
    WrapSerializer,
    model_validator,
)
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema, ErrorDetails, InitErrorDetails, PydanticCustomError

from seeknal_dagster.errors import did_you_mean
from seeknal_dagster.models import StrictModel

T = TypeVar("T")
Scalar = str | bool | int | float | datetime | date | None

_PLACEHOLDER = {"type": "string", "pattern": r"\{\{"}


class Options(StrictModel):
    """A step, or a part of one."""

    model_config = ConfigDict(coerce_numbers_to_str=True, serialize_by_alias=True)

    shorthand: ClassVar[str | None] = None
    """The option that a bare value stands for, as in `limit: 10`."""
    shorthand_is_mapping: ClassVar[bool] = False
    """Whether that value may be a mapping, as in `rename: {old: new}`."""

    @classmethod
    def option_names(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @classmethod
    def long_form(cls, value: Any) -> Any:
        """The mapping of options that a value in YAML stands for."""
        if value is None:
            return {}
        if not isinstance(value, Mapping):
            return {cls.shorthand: value} if cls.shorthand else value
        if cls.shorthand_is_mapping and not any(
            key in cls.option_names() or isinstance(item, Mapping | list)
            for key, item in value.items()
        ):
            return {cls.shorthand: value}
        return {"on" if key is True else key: item for key, item in value.items()}

    @model_validator(mode="wrap")
    @classmethod
    def _read(cls, value: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        if isinstance(value, cls):
            return value
        try:
            return validate(cls.long_form(value))
        except ValidationError as error:
            faults = [cls._explained(fault) for fault in error.errors()]
            raise ValidationError.from_exception_data(error.title, faults) from None

    @classmethod
    def _explained(cls, fault: ErrorDetails) -> InitErrorDetails:
        kind, message = fault["type"], fault["msg"].removeprefix("Value error, ")
        if kind == "extra_forbidden":
            key, known = str(fault["loc"][-1]), cls.option_names()
            hint = did_you_mean(key, known) or f" The options are: {', '.join(known)}."
            kind, message = "unknown_option", f"Unknown option '{key}'.{hint}"
        return located(kind, message, fault["loc"], fault["input"])

    @classmethod
    def __get_pydantic_json_schema__(
        cls, core_schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        reference = handler(core_schema)
        schema = handler.resolve_ref_schema(reference)
        if "properties" not in schema:
            return reference
        options = schema["properties"]
        for option in options.values():
            forms = option.pop("anyOf", None) or [
                {key: option.pop(key) for key in ("type", "enum", "$ref") if key in option}
            ]
            option["anyOf"] = [*forms, _PLACEHOLDER]
        forms = [{key: schema.pop(key) for key in list(schema) if key != "description"}]
        if cls.shorthand:
            short = options[cls.shorthand]
            forms.append(short if cls.shorthand_is_mapping else short | {"not": {"type": "object"}})
        if "required" not in forms[0]:
            forms.append({"type": "null"})
        schema["anyOf"] = forms
        return reference


def located(kind: str, message: str, place: tuple[int | str, ...], value: Any) -> InitErrorDetails:
    """A validation fault at a place below the value that is being validated."""
    return InitErrorDetails(type=PydanticCustomError(kind, message), loc=place, input=value)


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _sql_text(value: Any) -> Any:
    if value is None:
        return "NULL"
    if isinstance(value, date):
        return f"{'TIMESTAMP' if isinstance(value, datetime) else 'DATE'} '{value}'"
    return str(value).lower() if isinstance(value, bool) else value


def _scalar(value: Any) -> Any:
    if not isinstance(value, Scalar):
        raise ValueError("Give one value: text, a number, a boolean, a date or null")
    return value


def _merged(value: Any) -> Any:
    if isinstance(value, list | tuple) and all(isinstance(item, Mapping) for item in value):
        pairs = [pair for item in value for pair in item.items()]
        if len(dict(pairs)) < len(pairs):
            raise ValueError("A name is given twice")
        return dict(pairs)
    return value


class _AlsoAlone:
    """Tells the JSON Schema that one item may stand for the list."""

    @staticmethod
    def __get_pydantic_json_schema__(
        core_schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        schema = handler(core_schema)
        return {"anyOf": [schema, schema["items"]]}


Name = Annotated[str, Field(min_length=1)]
Expression = Annotated[str, Field(min_length=1), BeforeValidator(_sql_text, Scalar)]
"""SQL in the node's dialect."""
Value = Annotated[Any, PlainValidator(_scalar, Scalar)]
"""Data, never SQL."""
Many = Annotated[tuple[T, ...], _AlsoAlone, BeforeValidator(_listed)]
OneOrMore = Annotated[tuple[T, ...], Field(min_length=1), _AlsoAlone, BeforeValidator(_listed)]
InOrder = Annotated[
    dict[Name, T],
    Field(min_length=1),
    BeforeValidator(_merged),
    # Dumped as a list, so that a fingerprint that sorts keys still sees the order.
    WrapSerializer(lambda value, dump: [{key: item} for key, item in dump(value).items()]),
]
