"""The base classes and field types of everything that is read from YAML."""

import ast
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable
from itertools import pairwise
from textwrap import dedent
from typing import Annotated, Any, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    GetJsonSchemaHandler,
    PlainSerializer,
    SerializationInfo,
    model_validator,
)

T = TypeVar("T")


class StrictModel(BaseModel):
    """Configuration that we define: frozen, and an unknown key is a fault."""

    # Deferred, so that a command pays only for the models that its project uses.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, validate_by_name=True)

    @classmethod
    def field_descriptions(cls) -> dict[str, str]:
        """The docstring below each field, unless the field gives a description.

        Pydantic's `use_attribute_docstrings` reads them on import, which costs every command a
        sixth of its start-up.
        """
        found: dict[str, str] = {}
        for base in reversed(cls.__mro__):
            if issubclass(base, BaseModel) and base is not BaseModel:
                found |= _attribute_docstrings(base)
        return {name: f.description or found.get(name, "") for name, f in cls.model_fields.items()}

    @classmethod
    def __get_pydantic_json_schema__(
        cls, core: Any, handler: GetJsonSchemaHandler
    ) -> dict[str, Any]:
        schema = handler(core)
        properties = handler.resolve_ref_schema(schema).get("properties", {})
        for name, description in cls.field_descriptions().items():
            if description and (key := cls.model_fields[name].alias or name) in properties:
                properties[key]["description"] = description
        return schema


def _attribute_docstrings(model: type) -> dict[str, str]:
    try:
        [definition] = ast.parse(dedent(inspect.getsource(model))).body
    except OSError, TypeError:  # A class that was made at run time has no source.
        return {}
    return {
        ast.unparse(field.target): inspect.cleandoc(str(below.value.value))
        for field, below in pairwise(ast.iter_child_nodes(definition))
        if isinstance(field, ast.AnnAssign)
        and isinstance(below, ast.Expr)
        and isinstance(below.value, ast.Constant)
    }


class OpenModel(StrictModel):
    """Configuration that Seeknal defines, in which real projects carry extra keys."""

    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)


class Section(OpenModel):
    """A mapping inside a node, in which a key with nothing after it means the same as no key."""

    @model_validator(mode="before")
    @classmethod
    def _without_empty_keys(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return {key: item for key, item in value.items() if item is not None}


class Substituted(str, ABC):
    """Text in which `{{ }}` was replaced, and which is spelled differently when it is SQL."""

    @abstractmethod
    def as_sql(self, dialect: str | None = None) -> str:
        """By default, in the dialect of the node that it stands in."""


def _read_sql(value: Any) -> Any:
    if isinstance(value, Substituted):
        return value.as_sql()
    return str(value) if isinstance(value, bool | int | float) else value


def dump_sql(sql: str, info: SerializationInfo) -> str:
    visit: Callable[[str], str] | None = (info.context or {}).get("visit_sql")
    return visit(sql) if visit else sql


Sql = Annotated[str, BeforeValidator(_read_sql), PlainSerializer(dump_sql, return_type=str)]
"""A field that holds SQL.

Parameters are escaped for it, comments and spacing in it rebuild nothing, and the planner looks
in it for the clock and for files that it reads.
"""


def as_list(value: Any) -> Any:
    if value is None:
        return ()
    return value if isinstance(value, list | tuple) else (value,)


Many = Annotated[tuple[T, ...], BeforeValidator(as_list)]
"""A list that may be written as its only item, or left empty."""

Lowered = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
"""Annotates a choice that may be written in any letter case."""
