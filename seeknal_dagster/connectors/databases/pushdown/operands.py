"""The parts of an expression: their types as DuckDB sees them, and their values in a database."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from seeknal_dagster.connectors.databases.flavours import Flavour, UnavailableError, family_of
from seeknal_dagster.connectors.databases.pushdown.syntax import Expression, unparse
from seeknal_dagster.engines.session import Session
from seeknal_dagster.errors import BuildError
from seeknal_dagster.sqltext import quote_identifier

_CLOCKS = {"current_date", "current_timestamp"}
_UNITS = ("years", "quarters", "months", "weeks", "days", "hours", "minutes", "seconds")
# The parser writes `INTERVAL 2 DAY` with `to_days` and `trunc`.
_PARTS_OF_CONSTANTS = {
    *("constant", "cast", "try_cast", "+", "-", "*", "now", "today", "trunc"),
    *(f"to_{unit}" for unit in (*_UNITS, "milliseconds", "microseconds")),
}


class Value(NamedTuple):
    sql: str
    """In the database's SQL."""
    type: str
    """As DuckDB spells it."""

    @property
    def family(self) -> str:
        return family_of(self.type)


def scale_of(type: str) -> int:
    return int(found[1]) if (found := re.fullmatch(r"DECIMAL\(\d+,(\d+)\)", type)) else 0


class Operands(ABC):
    """DuckDB itself types every part and computes every constant, so no rule of it is copied."""

    def __init__(self, session: Session, flavour: Flavour, columns: Mapping[str, Value]) -> None:
        self.session, self.flavour = session, flavour
        self.columns = {name.lower(): value for name, value in columns.items()}
        nulls = (f"CAST(NULL AS {v.type}) AS {quote_identifier(n)}" for n, v in columns.items())
        self._no_rows = f"(SELECT {', '.join(nulls)})"
        self.respellings: list[str] = []
        """The database's own forms that the part being translated has used."""

    @abstractmethod
    def __call__(self, node: Expression) -> Value: ...

    def is_constant(self, node: Expression) -> bool:
        if (name := node.column) is not None:  # The parser takes a clock for a column.
            return node.is_plain and name.lower() in _CLOCKS - self.columns.keys()
        is_known = node.is_plain and node.name in _PARTS_OF_CONSTANTS
        return is_known and all(map(self.is_constant, node.operands))

    def listed(self, *nodes: Expression) -> str:
        """In DuckDB's SQL."""
        trees = [node.tree | {"alias": ""} for node in nodes]
        return unparse(self.session, trees).removeprefix("SELECT ")

    def form(self, operation: str, *operands: object) -> str:
        sql = self.flavour.form(operation, *operands)
        self.respellings.append(self.flavour.form(operation, *"abcd"))
        return sql

    def comparable(self, value: Value) -> str:
        if value.family == "text":
            self.respellings.append(self.flavour.comparable("a", value.type))
        return self.flavour.comparable(*value)

    def sortable(self, value: Value) -> str:
        if value.family == "text":
            return self.form("text key", value.sql)
        return self.flavour.comparable(*value)

    def key(self, value: Value) -> str:
        """A value of which one stands for all that equal it."""
        if value.family == "double":
            raise UnavailableError("0.0 and -0.0 are equal, and the database may keep the other")
        return self.sortable(value)

    def type_of(self, *nodes: Expression) -> str:
        """The type of one part, or the one that several are brought to."""
        try:
            listed = self.listed(*nodes)
            return self.session.columns(f"SELECT coalesce({listed}) FROM {self._no_rows}")[0].type
        except BuildError:
            raise UnavailableError("its operands have no common type") from None

    def constant(self, node: Expression, type: str) -> Value:
        try:
            return Value(self.flavour.constant(self.session, self.listed(node), type), type)
        except BuildError:
            raise UnavailableError(f"one of its constants is not a {type}") from None

    def alike(self, nodes: Sequence[Expression]) -> list[Value]:
        type = self.type_of(*nodes)
        return [self.converted(node, type) for node in nodes]

    def converted(self, node: Expression, type: str) -> Value:
        if node.literal("NULL_LITERAL") is not None:
            return Value("NULL", type)
        wanted = family_of(type)
        if self.is_constant(node) and (
            scale_of(self.type_of(node)) <= scale_of(type) or wanted == "double"
        ):
            return self.constant(node, type)
        value = self(node)
        if value.type == type or value.family == wanted == "integer":
            return Value(value.sql, type)
        is_exact = value.family in ("integer", "decimal") and wanted == "decimal"
        if is_exact and scale_of(value.type) <= scale_of(type):
            return Value(value.sql, type)
        operation = f"{value.family} as {wanted}"
        if operation not in self.flavour.forms or "HUGEINT" in value.type:
            name = self.flavour.name
            raise UnavailableError(f"{name} may turn {value.type} into {type} in another way")
        return Value(self.form(operation, value.sql), type)

    def of_family(self, node: Expression, *families: str) -> Value:
        value = self(node)
        if value.family not in families:
            raise UnavailableError(f"{self.flavour.name} may give another result for {value.type}")
        return value
