"""The shapes of steps' options, with the short forms that YAML may use for them."""

import math
import re
from collections.abc import Callable, Mapping
from datetime import date, datetime
from typing import Annotated, Any, ClassVar, Self, TypeVar

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    GetPydanticSchema,
    ModelWrapValidatorHandler,
    PlainSerializer,
    PlainValidator,
    ValidationError,
    WrapSerializer,
    model_validator,
)
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema, ErrorDetails, InitErrorDetails, PydanticCustomError

from seeknal_dagster.engines.datatypes import parse_type
from seeknal_dagster.errors import BuildError, did_you_mean
from seeknal_dagster.models import Sql, StrictModel, as_list

T = TypeVar("T")
Scalar = str | bool | int | float | datetime | date | None

_NOTES = ("title", "description", "default")
PLACEHOLDER_SCHEMA = {"type": "string", "pattern": r"\{\{"}


class Options(StrictModel):
    """A step, or a part of one."""

    model_config = ConfigDict(coerce_numbers_to_str=True, serialize_by_alias=True)

    shorthand: ClassVar[str | None] = None
    """The option that a bare value stands for, as in `limit: 10`."""
    shorthand_is_mapping: ClassVar[bool] = False
    """Whether that value may be a mapping, as in `rename: {old: new}`."""
    other_forms: ClassVar[tuple[JsonSchemaValue, ...]] = ()
    """JSON Schemas of whatever else an overridden `long_form` accepts."""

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
        if cls.shorthand_is_mapping and value and not cls.names_an_option(value):
            return {cls.shorthand: value}
        # YAML reads a bare `on` as true, and a program that rewrites the file then spells it so.
        return {"on" if key is True or key == "true" else key: item for key, item in value.items()}

    @classmethod
    def names_an_option(cls, value: Mapping[Any, Any]) -> bool:
        """Also when misspelt, so that `colums: {a: b}` is not taken for a column's name."""
        known = cls.option_names()
        return any(
            key in known or (isinstance(item, Mapping | list) and did_you_mean(str(key), known))
            for key, item in value.items()
        )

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
        reference = super().__get_pydantic_json_schema__(core_schema, handler)
        schema = handler.resolve_ref_schema(reference)
        if "properties" not in schema:
            return reference
        options = schema["properties"]
        for option in options.values():
            form = {key: option.pop(key) for key in list(option) if key not in _NOTES}
            option["anyOf"] = [form, PLACEHOLDER_SCHEMA]
        forms = [{key: schema.pop(key) for key in list(schema) if key != "description"}]
        if cls.shorthand:
            short = options[cls.shorthand]
            forms.append(short if cls.shorthand_is_mapping else short | {"not": {"type": "object"}})
        if "required" not in forms[0]:
            forms.append({"type": "null"})
        schema["anyOf"] = [*forms, *cls.other_forms]
        return reference


def located(kind: str, message: str, place: tuple[int | str, ...], value: Any) -> InitErrorDetails:
    """A validation fault at a place below the value that is being validated."""
    return InitErrorDetails(type=PydanticCustomError(kind, message), loc=place, input=value)


def _not_empty[T](items: tuple[T, ...]) -> tuple[T, ...]:
    """`min_length` would also complain of a list whose only item is faulty."""
    if not items:
        raise ValueError("The list is empty. Give at least one item")
    return items


def _sql_text(value: Any) -> Any:
    if isinstance(value, date):
        return f"{'TIMESTAMP' if isinstance(value, datetime) else 'DATE'} '{value}'"
    if isinstance(value, str) and not value.strip():
        raise ValueError("The expression is empty. Empty text is written \"''\"")
    return value


def _scalar(value: Any) -> Any:
    if not isinstance(value, Scalar):
        raise ValueError("Give one value: text, a number, a boolean, a date or null")
    return str(value) if isinstance(value, str) else value


def _as_json(value: Scalar) -> Any:
    """JSON has no NaN and no infinity, and pydantic would write both as null."""
    return [str(value)] if isinstance(value, float) and not math.isfinite(value) else value


def snake_case(word: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[- ]", "_", word).lower()


def _word(value: Any) -> Any:
    if value is None:
        return "null"
    return snake_case(value) if isinstance(value, str) else value


def also_called(**synonyms: str) -> BeforeValidator:
    """Annotates a `Choice` some of whose words have other spellings."""
    return BeforeValidator(lambda value: synonyms.get(str(_word(value)), value))


def known_type(name: str) -> str:
    try:
        parse_type(name)
    except BuildError as error:
        raise ValueError(str(error)) from None
    return name


def _merged(value: Any) -> Any:
    if isinstance(value, list | tuple) and all(isinstance(item, Mapping) for item in value):
        pairs = [pair for item in value for pair in item.items()]
        if len(dict(pairs)) < len(pairs):
            raise ValueError("A name is given twice")
        return dict(pairs)
    return value


def names_to_themselves(value: Any) -> Any:
    """Read `a` and `[a, {b: c}]` as the mappings `{a: a}` and `{a: a, b: c}`."""
    items = as_list(value)
    if any(isinstance(item, list) for item in items):
        return value
    return [item if isinstance(item, Mapping) else {item: item} for item in items]


def one_key_each(value: Any) -> Any:
    """Read `{a: x, b: y}` as `[{a: x}, {b: y}]`, unless it is one item in its long form."""
    if isinstance(value, Mapping) and not {"column", "expression"} & set(value):
        return [{key: item} for key, item in value.items()]
    return value


def _schema_changed(change: Callable[[JsonSchemaValue], JsonSchemaValue]) -> GetPydanticSchema:
    return GetPydanticSchema(get_pydantic_json_schema=lambda core, handler: change(handler(core)))


def _with_upper_case(schema: JsonSchemaValue) -> JsonSchemaValue:
    words = schema.get("enum") or [schema["const"]]
    return {"enum": [*words, *map(str.upper, words), *[None] * ("null" in words)]}


_AlsoAlone = _schema_changed(lambda schema: {"anyOf": [schema, schema["items"]]})
_AlsoUpperCase = _schema_changed(_with_upper_case)

Name = Annotated[str, Field(min_length=1)]
Expression = Annotated[Sql, BeforeValidator(_sql_text, str | float | bool)]
"""SQL in the node's dialect."""
Value = Annotated[Any, PlainValidator(_scalar, Scalar), PlainSerializer(_as_json, when_used="json")]
"""Data, never SQL."""
TypeName = Annotated[str, AfterValidator(known_type)]
Choice = Annotated[T, _AlsoUpperCase, BeforeValidator(_word)]
"""One of some words, so that `countDistinct` and `KEY_ONLY` are understood too."""
Several = Annotated[tuple[T, ...], _AlsoAlone, BeforeValidator(as_list)]
OneOrMore = Annotated[Several[T], AfterValidator(_not_empty)]
InOrder = Annotated[
    dict[Name, T],
    BeforeValidator(_merged),
    # Dumped as a list, so that a fingerprint that sorts keys still sees the order.
    WrapSerializer(lambda value, dump: [{key: item} for key, item in dump(value).items()]),
]
Pairs = Annotated[InOrder[Name], BeforeValidator(names_to_themselves, Any)]
"""Names, each of which may be paired with another."""
