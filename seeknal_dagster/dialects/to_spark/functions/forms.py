"""How a table of functions is written, and looked up.

A key is `name other_name(kind, kind)`. A last kind that ends in `?` is optional, and one that ends
in `*` repeats. A form is a template, with #0, #1 ... for the arguments and #T for the result's
type, or a function that writes the SQL.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from seeknal_dagster.dialects.to_spark.refusal import Untranslatable
from seeknal_dagster.dialects.to_spark.values import Value, fill, spark_type
from seeknal_dagster.engines.datatypes import DataType

_GROUPS = {
    "exact": "int|huge|decimal",
    "real": "float|double",
    "number": "int|huge|decimal|float|double",
    "time": "date|timestamp|instant",
    "ordered": "int|unsigned|huge|decimal|float|double|text|blob|bool|date|timestamp|instant|null",
    "any": r"\w+",
}


@dataclass(frozen=True)
class Call:
    name: str
    arguments: tuple[Value, ...]
    duckdb: str
    """The type of the result."""

    @property
    def type(self) -> DataType:
        return spark_type(self.duckdb)

    def fill(self, template: str, *more: Value | str) -> str:
        """`more` are numbered on from the arguments."""
        operands = (*self.arguments, *more)
        listed = ", ".join(f"#{at}" for at in range(len(self.arguments)))
        template = template.replace("#*", listed).replace("#T", f"#{len(operands)}")
        return fill(template, *operands, self.type.spark)

    def constant(self, position: int, default: Any = None) -> Any:
        if position >= len(self.arguments):
            return default
        if self.arguments[position].constant is None:
            raise self.refusal(f"with argument {position + 1} not a literal")
        return self.arguments[position].constant

    def refusal(self, detail: str = "") -> Untranslatable:
        signature = f"{self.name}({', '.join(argument.duckdb for argument in self.arguments)})"
        return Untranslatable(f"`{signature}` {detail}".rstrip())


Form = str | Callable[[Call], str | Value]


class Forms[Entry]:
    def __init__(self, *tables: Mapping[str, Entry]) -> None:
        self._by_name: dict[str, list[tuple[str, Entry]]] = defaultdict(list)
        for table in tables:
            for key, form in table.items():
                names, _, kinds = key.removesuffix(")").partition("(")
                pattern = "".join(map(_pattern, filter(None, kinds.split(", "))))
                for name in names.split():
                    self._by_name[name].append((pattern, form))

    @property
    def names(self) -> list[str]:
        return sorted(self._by_name)

    def find(self, call: Call) -> Entry:
        kinds = "".join(f"{argument.kind}," for argument in call.arguments)
        for pattern, form in self._by_name.get(call.name, ()):
            if re.fullmatch(pattern, kinds):
                return form
        raise call.refusal()


def _pattern(kind: str) -> str:
    name = kind.rstrip("?*")
    choices = "|".join(_GROUPS.get(choice, choice) for choice in name.split("|"))
    return f"(?:(?:{choices}),){kind[len(name) :]}"


def is_ordered(value: Value) -> bool:
    """Whether both engines sort it alike. They differ on NULL inside lists and structs."""
    return value.kind in _GROUPS["ordered"].split("|")
