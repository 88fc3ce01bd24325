"""One entry of a `sequence` step: a function of the library, applied to a column."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

from pydantic import (
    ConfigDict,
    GetJsonSchemaHandler,
    SerializationInfo,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)
from pydantic.json_schema import JsonSchemaValue

from seeknal_dagster.components.steps.operands import sql_spelling
from seeknal_dagster.components.steps.options import Choice, known_type, snake_case
from seeknal_dagster.errors import did_you_mean
from seeknal_dagster.models import StrictModel, dump_sql

if TYPE_CHECKING:
    from seeknal_dagster.dialects.to_duckdb.functions.definition import Function, Parameter

_JSON_TYPES = dict.fromkeys(["int", "int32", "bigint", "integer"], "integer") | {"double": "number"}
_COLUMN_SCHEMA = {
    "type": "object",
    "properties": {"column": {"type": "string"}},
    "required": ["column"],
    "additionalProperties": False,
}


@cache
def library() -> dict[str, Function]:
    """The functions that `sequence` offers, under each of their names."""
    # Imported late, so that only a project that has a sequence pays for the table.
    from seeknal_dagster.dialects.to_duckdb.functions import FUNCTIONS

    return {name: function for name, function in FUNCTIONS.items() if not function.sql_only}


class FunctionCall(StrictModel):
    """A function's name, or a mapping of `function`, its parameters and `on_error`."""

    model_config = ConfigDict(extra="allow")

    function: str
    on_error: Choice[Literal["fail", "return_null", "use_default"]] = "fail"
    """What a value that the function cannot handle gives. A NULL input is never an error."""
    default: Any = None
    """The result for such a value under `use_default`."""

    @property
    def arguments(self) -> dict[str, Any]:
        return self.model_extra or {}

    @model_validator(mode="before")
    @classmethod
    def _normalise(cls, entry: object) -> object:
        entry = {"function": entry} if isinstance(entry, str) else entry
        if not isinstance(entry, dict):
            return entry
        given = {snake_case(str(key)): value for key, value in entry.items()}
        if not isinstance(given.get("function"), str):
            return given
        name, functions = given["function"].lower(), library()
        name = name if name in functions else snake_case(given["function"])
        if name not in functions:
            raise ValueError(
                f"Unknown function '{given['function']}'.{did_you_mean(name, functions)}"
            )
        parameters = functions[name].options
        if "column" in given and parameters and parameters[0].name not in given:
            given[parameters[0].name] = {"column": given.pop("column")}
        _check_arguments(name, parameters, given.keys() - cls.model_fields.keys(), given)
        for parameter in parameters:
            if parameter.kind in ("sql", "lambda") and parameter.name in given:
                given[parameter.name] = _escaped(given[parameter.name], parameter)
        return given | {"function": name}

    @model_validator(mode="after")
    def _check_default(self) -> FunctionCall:
        if self.on_error == "use_default" and self.default is None:
            raise ValueError("`on_error: use_default` needs a `default`.")
        if self.on_error != "use_default" and self.default is not None:
            raise ValueError("`default` has no effect without `on_error: use_default`.")
        return self

    @model_serializer(mode="wrap")
    def _dump(self, dump: SerializerFunctionWrapHandler, info: SerializationInfo) -> Any:
        """The planner treats free SQL as it does any other field of SQL."""
        keys = dump(self)
        return keys | {name: dump_sql(keys[name], info) for name in self.given_as("sql")}

    def given_as(self, kind: str) -> list[str]:
        """The names of its arguments of one kind."""
        return [p.name for p in library()[self.function].options if p.kind == kind]

    @classmethod
    def __get_pydantic_json_schema__(
        cls, schema: Any, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        own = handler.resolve_ref_schema(super().__get_pydantic_json_schema__(schema, handler))
        functions = library()
        bare = [name for name, f in functions.items() if not any(p.is_required for p in f.options)]
        mappings = [
            _mapping_schema(f, own["properties"]) for name, f in functions.items() if name == f.name
        ]
        own.clear()
        own.update(description=cls.__doc__, anyOf=[{"enum": bare}, *mappings])
        return own


def _escaped(sql: str, parameter: Parameter) -> str:
    """A lambda is Spark SQL whatever the node's dialect is."""
    return sql_spelling(sql, "spark" if parameter.kind == "lambda" else None)


def _check_arguments(
    name: str, parameters: Sequence[Parameter], keys: set[str], given: dict[str, Any]
) -> None:
    names = [parameter.name for parameter in parameters]
    takes = f"It takes: {', '.join(names)}." if names else "It takes none."
    for key in sorted(keys - set(names)):
        hint = did_you_mean(key, [*names, "on_error", "default"])
        raise ValueError(f"{name} has no parameter '{key}'.{hint} {takes}")
    for parameter in parameters:
        if parameter.is_required and parameter.name not in keys:
            raise ValueError(f"{name} needs the parameter '{parameter.name}'. {takes}")
        if parameter.is_syntax and not isinstance(given.get(parameter.name, ""), str):
            raise ValueError(f"The parameter '{parameter.name}' of {name} must be text.")
        if parameter.kind == "unit" and not given[parameter.name].isalpha():
            raise ValueError(f"'{given[parameter.name]}' is not a unit, such as DAY.")
        if parameter.kind == "type":
            known_type(given[parameter.name])


def _mapping_schema(function: Function, common: dict[str, Any]) -> dict[str, Any]:
    properties = {**common, "function": {"enum": function.names}}
    for parameter in function.options:
        schema: dict[str, Any] = {"type": "string"} if parameter.is_syntax else {}
        if parameter.kind in _JSON_TYPES and not parameter.repeats:
            # Text is for `{{ }}`.
            schema = {"anyOf": [{"type": [_JSON_TYPES[parameter.kind], "string"]}, _COLUMN_SCHEMA]}
        default = {} if parameter.default is None else {"default": parameter.default}
        properties[parameter.name] = {"description": parameter.kind, **schema, **default}
    required = [parameter.name for parameter in function.options if parameter.is_required]
    schema = {"required": ["function", *required]}
    if function.options:
        properties["column"] = {
            "type": "string",
            "description": f"A column as `{function.options[0].name}`",
        }
    if required and required[0] == function.options[0].name:
        either = [{"required": [key]} for key in (required[0], "column")]
        schema = {"required": ["function", *required[1:]], "anyOf": either}
    return {
        "type": "object",
        "description": function.meaning,
        "properties": properties,
        "additionalProperties": False,
        **schema,
    }
