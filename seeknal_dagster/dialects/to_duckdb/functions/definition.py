"""What one entry of the function table holds."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypedDict, Unpack

from seeknal_dagster.dialects.to_duckdb.semantics.values import Value

Role = Literal["scalar", "aggregate", "window", "generator"]

VARIES = "varies"
_PARAMETER = re.compile(r"(\*)?(\w+): (\w+)(\?)?(?: = ('[^']*'|[^,)]+))?")


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: str
    """A Spark type, or one of the families that `reference.KINDS` explains."""
    default: object
    is_required: bool
    repeats: bool

    @property
    def is_syntax(self) -> bool:
        """Whether the argument is a piece of SQL and not a value."""
        return self.kind in ("type", "name", "unit", "sql", "lambda")


class Options(TypedDict, total=False):
    aliases: str
    spark: str | Callable[..., str]
    lenient: str
    safe_when: str
    null_is_answer: bool
    sql_only: bool


@dataclass(frozen=True)
class Function:
    signature: str
    """As `name(first: kind, second: kind = default, third: kind?, *rest: kind) -> type`.

    The type may be that of a parameter, by name. A form that is Python code states its own.
    """
    meaning: str
    example: tuple[Any, ...]
    """The input in Spark SQL, the other arguments as in YAML, and the result as text.

    For a function that `sequence` does not offer: a whole expression, and its result.
    """
    duckdb: str | Callable[..., Any] | None
    """A template over the parameters, or code. None where `spark` is translated instead."""
    role: Role
    aliases: str = ""
    spark: str | Callable[..., str] | None = None
    """A template, or code over the arguments' SQL, where Spark has no function of this name."""
    lenient: str | None = None
    """A Spark function, or template, that gives NULL where this one raises."""
    safe_when: str | None = None
    """A Spark condition under which this function does not raise."""
    null_is_answer: bool = False
    """Whether NULL is an ordinary result for valid input, which `use_default` must keep."""
    sql_only: bool = False

    @property
    def name(self) -> str:
        return self.signature.partition("(")[0]

    @property
    def names(self) -> list[str]:
        return [self.name, *self.aliases.split()]

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return tuple(
            Parameter(
                name,
                kind,
                ast.literal_eval(default) if default else None,
                is_required=not (optional or default),
                repeats=bool(star),
            )
            for star, name, kind, optional, default in _PARAMETER.findall(self.signature)
        )

    @property
    def options(self) -> list[Parameter]:
        """The parameters that a `sequence` entry gives. The column is the other one."""
        return [parameter for parameter in self.parameters if parameter.name != "input"]

    @property
    def returns(self) -> str:
        return self.signature.partition(" -> ")[2]


@dataclass
class Category:
    title: str
    role: Role = "scalar"
    sql_only: bool = False
    functions: list[Function] = field(default_factory=list)

    def add(
        self,
        signature: str,
        meaning: str,
        example: tuple[Any, ...],
        duckdb: str | Callable[..., Any] | None = None,
        **options: Unpack[Options],
    ) -> None:
        options.setdefault("sql_only", self.sql_only)
        self.functions.append(Function(signature, meaning, example, duckdb, self.role, **options))

    def define[Form: Callable[..., Any]](
        self, signature: str, meaning: str, example: tuple[Any, ...], **options: Unpack[Options]
    ) -> Callable[[Form], Form]:
        """As `add`, with the decorated function as the DuckDB form."""

        def record(form: Form) -> Form:
            self.add(signature, meaning, example, form, **options)
            return form

        return record


@dataclass(frozen=True)
class Aggregation:
    """What the call of an aggregate or window function says besides its arguments."""

    distinct: bool = False
    ignore_nulls: bool = False
    filter: Value | None = None
    window: str | None = None
    order: str = ""
    """The keys of WITHIN GROUP."""

    def __call__(self, name: str, *arguments: object, skipping_nulls: bool = False) -> str:
        """The SQL of one DuckDB aggregate under these clauses."""
        inside = ("DISTINCT " if self.distinct else "") + ", ".join(map(str, arguments))
        tests = [self.filter.sql] if self.filter else []
        if skipping_nulls:
            tests.append(f"{arguments[0]} IS NOT NULL")
        return (
            f"{name}({inside}{self.order and ' ORDER BY ' + self.order})"
            + (f" FILTER (WHERE {' AND '.join(tests)})" if tests else "")
            + (f" OVER ({self.window})" if self.window is not None else "")
        )


def fill(template: str, arguments: dict[str, Any]) -> str:
    """Replace each `{parameter}`. Other braces, as in a pattern, stay."""

    def written(match: re.Match[str]) -> str:
        argument = arguments.get(match[1], match[0])
        return ", ".join(map(str, argument)) if isinstance(argument, list) else str(argument)

    return re.sub(r"\{(\w+)\}", written, template)
