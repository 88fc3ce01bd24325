"""A translated expression: DuckDB SQL whose result has a known Spark type."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from hashlib import blake2s
from typing import Any

from seeknal_dagster.engines.datatypes import (
    BIGINT,
    BOOLEAN,
    INT,
    STRING,
    VOID,
    DataType,
    array_of,
    decimal,
    parse_type,
)
from seeknal_dagster.errors import BuildError
from seeknal_dagster.sqltext import quote_identifier, quote_string


class Refusal(BuildError):
    """Valid Spark SQL that has no translation known to give the same result."""

    def __init__(self, construct: str) -> None:
        super().__init__(
            f"{construct} has no exact translation from Spark SQL to DuckDB. "
            "Rewrite it, or run the node with `engine: spark`."
        )


@dataclass(frozen=True)
class Value:
    sql: str
    """Safe as an operand of any operator, without further parentheses."""
    type: DataType
    constant: Any = None
    """What a number, text or boolean literal holds."""
    is_atom: bool = False
    """A column, variable or literal, which costs nothing to repeat."""

    def __str__(self) -> str:
        return self.sql

    def require_constant(self, role: str) -> Any:
        if self.constant is None:
            raise Refusal(f"{role} that is not a literal")
        return self.constant


@dataclass(frozen=True)
class Lambda:
    variables: tuple[str, ...]
    body: Callable[..., Value]
    """Translates the body, given a value for each parameter."""

    def over(self, *types: DataType) -> Value:
        """The body in terms of `variables`, which take these types."""
        return self.body(*map(atom, self.variables, types, strict=False))


NULL = Value("NULL", VOID, is_atom=True)


def atom(sql: str, type_: DataType) -> Value:
    return Value(sql, type_, is_atom=True)


def typed(sql: str, type_: DataType) -> Value:
    """SQL that gives the right value in a type of DuckDB's choosing."""
    return Value(f"CAST({sql} AS {type_.duckdb})", type_)


def stored(sql: str, spelling: str) -> Value:
    """A column of this DuckDB type, as the Spark type that corresponds to it."""
    type_ = parse_type(spelling, "duckdb")
    is_same = spelling.replace('"', "") == type_.duckdb.replace('"', "")
    return atom(sql if is_same else typed(sql, type_).sql, type_)


def condition(sql: str) -> Value:
    return Value(f"({sql})", BOOLEAN)


def text(constant: str) -> Value:
    sql = quote_string(constant)
    if "\0" in sql:
        sql = "(" + sql.replace("\0", "' || chr(0) || '") + ")"
    return Value(sql, STRING, constant, is_atom=True)


def integer(constant: int) -> Value:
    if -(2**31) <= constant < 2**31:
        type_ = INT
    else:
        type_ = BIGINT if -(2**63) <= constant < 2**63 else decimal(len(str(abs(constant))), 0)
    sql = str(constant) if 0 <= constant < 2**31 else f"CAST({constant} AS {type_.duckdb})"
    return Value(sql, type_, constant, is_atom=True)


def boolean(constant: bool) -> Value:
    return Value(str(constant).lower(), BOOLEAN, constant, is_atom=True)


def listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def fail(message: str, subject: object = None) -> str:
    """SQL that raises when it is reached. With a `subject` that is NULL, it gives NULL instead."""
    if subject is None:
        return f"error({text(message)})"
    return f"error({text(message + ': ')} || CAST({subject} AS VARCHAR))"


def unless_null(sql: object, *operands: Value) -> str:
    """For DuckDB functions that skip a NULL where Spark's give NULL."""
    checks = [f"{operand} IS NOT NULL" for operand in operands if operand.constant is None]
    return f"CASE WHEN {' AND '.join(checks)} THEN {sql} END" if checks else str(sql)


def once(build: Callable[..., Value], *operands: Any) -> Value:
    """Call `build`, and compute each operand once however often its SQL mentions it.

    Without this, nested calls would grow exponentially and `rand()` would differ from itself.
    """
    stand_ins = [
        replace(operand, sql=_variable(f"{position}{operand}"), is_atom=True)
        if isinstance(operand, Value) and not operand.is_atom
        else operand
        for position, operand in enumerate(operands)
    ]
    result = build(*stand_ins)
    sql, bound = result.sql, {}
    pairs = [pair for pair in zip(stand_ins, operands, strict=True) if pair[0] is not pair[1]]
    for stand_in, operand in pairs:
        # DuckDB takes no aggregate or subquery inside a lambda.
        if result.sql.count(stand_in.sql) > 1 or "lambda " in result.sql.split(stand_in.sql)[0]:
            bound[stand_in.sql] = operand
        else:
            sql = sql.replace(stand_in.sql, operand.sql)
    if bound:
        sql = f"invoke(lambda {listed(bound)}: {sql}, {listed(bound.values())})"
    return replace(result, sql=sql, is_atom=result.is_atom and not pairs)


def let(sql: str, build: Callable[[str], object]) -> str:
    """`once` for a step on the way, whose type does not matter."""
    return once(lambda step: Value(f"({build(step.sql)})", VOID), Value(f"({sql})", VOID)).sql


def each(array: Value, convert: Callable[[Value], Value]) -> Value:
    element = atom(_variable(f"each{array}"), array.type.element)
    result = convert(element)
    return Value(f"list_transform({array}, lambda {element}: {result})", array_of(result.type))


def field(struct: Value, position: int) -> Value:
    name, type_ = struct.type.labels[position], struct.type.children[position]
    if struct.is_atom and struct.sql.endswith('"'):
        return atom(f"{struct}.{quote_identifier(name)}", type_)
    return Value(f"struct_extract({struct}, {text(name)})", type_)


def fields(struct: Value) -> dict[str, Value]:
    return {name: field(struct, position) for position, name in enumerate(struct.type.labels)}


def pack(members: dict[str, Value]) -> Value:
    type_ = DataType(
        "struct", children=tuple(member.type for member in members.values()), labels=tuple(members)
    )
    pairs = (f"{quote_identifier(name)} := {member}" for name, member in members.items())
    return Value(f"struct_pack({listed(pairs)})", type_)


def map_keys(mapping: Value) -> Value:
    return Value(f"map_keys({mapping})", array_of(mapping.type.children[0]))


def map_values(mapping: Value) -> Value:
    return Value(f"map_values({mapping})", array_of(mapping.type.element))


def map_entries(mapping: Value) -> Value:
    entry = DataType("struct", children=mapping.type.children, labels=("key", "value"))
    return Value(f"map_entries({mapping})", array_of(entry))


def _variable(seed: str) -> str:
    # Equal SQL gets equal names, so that DuckDB finds a selected expression in GROUP BY.
    return "_" + blake2s(seed.encode(), digest_size=4).hexdigest()
