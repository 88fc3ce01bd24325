"""From a function and translated arguments to the DuckDB SQL of the call."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from seeknal_dagster.dialects.to_duckdb.functions.definition import (
    Aggregation,
    Function,
    Parameter,
    fill,
)
from seeknal_dagster.dialects.to_duckdb.semantics.casts import cast
from seeknal_dagster.dialects.to_duckdb.semantics.clock import from_wall_clock, wall_clock
from seeknal_dagster.dialects.to_duckdb.semantics.coercion import (
    TypeMismatch,
    as_number,
    as_timestamp,
    coerce,
    common_type,
)
from seeknal_dagster.dialects.to_duckdb.semantics.values import (
    Lambda,
    Refusal,
    Value,
    boolean,
    integer,
    once,
    text,
    typed,
)
from seeknal_dagster.engines.datatypes import (
    BIGINT,
    BINARY,
    INT,
    STRING,
    TIMESTAMP,
    VOID,
    parse_type,
)

Argument = Value | Lambda


def call(function: Function, arguments: Sequence[Argument], over: Aggregation | None = None) -> Any:
    """A `Value`, or the columns of a generator. `over` is given for aggregates and windows."""
    parameters = _match(function, len(arguments))
    try:
        values = _prepare(parameters, arguments)
        form = function.duckdb if callable(function.duckdb) else partial(_from_template, function)
        if over is not None:
            return form(over, *values)
        return form(*values) if function.role == "generator" else once(form, *values)
    except TypeMismatch as error:
        raise TypeMismatch(f"{function.name}: {error}") from None


def _match(function: Function, count: int) -> list[Parameter]:
    parameters = list(function.parameters)
    needed = sum(parameter.is_required for parameter in parameters)
    if parameters and parameters[-1].repeats:
        parameters += [parameters.pop()] * (count - len(parameters))
    if not needed <= count <= len(parameters):
        raise Refusal(f"{function.name} with {count} arguments")
    return parameters


def _prepare(parameters: list[Parameter], arguments: Sequence[Argument]) -> list[Any]:
    given = list(zip(parameters, arguments, strict=False))
    shared = common_type(a.type for p, a in given if p.kind == "same" and isinstance(a, Value))
    values: list[Argument | None] = []
    for parameter, argument in given:
        if isinstance(argument, Lambda) != (parameter.kind == "lambda"):
            raise Refusal(f"A lambda in place of a value, or the reverse, as '{parameter.name}'")
        if isinstance(argument, Value):
            is_shared = parameter.kind == "same"
            argument = cast(argument, shared) if is_shared else _as_kind(argument, parameter.kind)
        values.append(argument)
    return values + [_default(parameter) for parameter in parameters[len(given) :]]


def _default(parameter: Parameter) -> Value | None:
    default = parameter.default
    if isinstance(default, bool):
        return boolean(default)
    if isinstance(default, int):
        return integer(default)
    return _as_kind(text(default), parameter.kind) if isinstance(default, str) else None


def _as_kind(value: Value, kind: str) -> Value:
    match kind:
        case "any" | "unit":
            return value
        case "number":
            return as_number(value)
        case "timestamp":
            return wall_clock(as_timestamp(value))
        case "integer" | "int32":
            if (value.type.is_numeric and not value.type.is_integer) or (kind, value.type) == (
                "int32",
                BIGINT,
            ):
                raise TypeMismatch(f"Expected int, but got {value.type}. Cast it.")
            return value if kind == "integer" and value.type.is_integer else coerce(value, INT)
        case "array" | "map" | "struct":
            if value.type.name != kind:
                raise TypeMismatch(f"Expected {kind}, but got {value.type}.")
            return value
        case "binary" if value.type in (STRING, VOID):
            return cast(value, BINARY)
    return coerce(value, parse_type(kind))


def _from_template(function: Function, *values: Any) -> Value:
    template = str(function.duckdb)
    over = None
    if function.role != "scalar":
        over, *rest = values
        values = tuple(rest)
    named: dict[str, Any] = {}
    for position, parameter in enumerate(function.parameters):
        named[parameter.name] = list(values[position:]) if parameter.repeats else values[position]
    # The template of an aggregate is only its DuckDB name.
    sql = over(template, *values) if over else fill(template, named)
    if function.returns in named:
        return typed(sql, named[function.returns].type)
    type_ = parse_type(function.returns)
    return from_wall_clock(sql) if type_ == TIMESTAMP else typed(sql, type_)
