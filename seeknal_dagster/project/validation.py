"""Turning pydantic's errors into faults with a file, a line and a remedy."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from seeknal_dagster.errors import Fault, ProjectError, did_you_mean
from seeknal_dagster.models import StrictModel
from seeknal_dagster.project.origin import Origin

_LONGEST_SHOWN_VALUE = 60


def validate[Model: BaseModel](model: type[Model], document: Any, origin: Origin) -> Model:
    try:
        return model.model_validate(without_empty_keys(document))
    except ValidationError as error:
        raise ProjectError(fault_for(each, document, origin) for each in error.errors()) from None


def without_empty_keys(document: Any) -> Any:
    """`tags:` with nothing after it means the same as no `tags`."""
    if not isinstance(document, dict):
        return document
    return {key: value for key, value in document.items() if value is not None}


def fault_for(error: ErrorDetails, document: Any, origin: Origin) -> Fault:
    path = list(_written_keys(error["loc"], document))
    place = ".".join(str(key) for key in path)
    key, value = str(error["loc"][-1]) if error["loc"] else "", error["input"]
    match error["type"]:
        case "missing":
            where = f" in `{place}`" if place else ""
            return origin.fault(f"The key `{key}` is required{where}. Add it.", path)
        case "extra_forbidden":
            message = f"Unknown key `{key}` in `{place.rpartition('.')[0] or 'this file'}`."
            return origin.fault(message + did_you_mean(key, _all_keys(StrictModel)), path)
        case "model_type" | "dict_type" | "model_attributes_type":
            message = "Expected a mapping of keys to values."
        case "tuple_type" | "list_type":
            message = "Expected a list."
        case kind:
            message = error["msg"].removeprefix("Value error, ")
            is_shown = isinstance(value, str | int | float) and "Input should" in message
            if is_shown and kind != "value_error":
                message += f", not {repr(value)[:_LONGEST_SHOWN_VALUE]}."
    return origin.fault(f"`{place}`: {message}" if place else message, path)


def _written_keys(location: tuple[str | int, ...], document: Any) -> Iterator[str | int]:
    """The part of an error's location that the user wrote, without pydantic's own labels."""
    for key in location:
        in_mapping = isinstance(document, dict) and key in document
        in_list = isinstance(document, list) and isinstance(key, int) and key < len(document)
        if in_mapping or in_list:
            yield key
            document = document[key]


def _all_keys(model: type[BaseModel]) -> set[str]:
    keys = {field.alias or name for name, field in model.model_fields.items()}
    return keys.union(*(_all_keys(subclass) for subclass in model.__subclasses__()))
