"""A piece of Spark SQL, with the type that DuckDB gives it."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

from seeknal_dagster.dialects.to_spark.binder import Node
from seeknal_dagster.dialects.to_spark.refusal import Untranslatable
from seeknal_dagster.engines.datatypes import DataType, parse_type
from seeknal_dagster.errors import BuildError
from seeknal_dagster.sqltext import code_tokens, quote_identifier, quote_spark_string

_MOST_REPEATED_TEXT = 600
_PLACEHOLDER = re.compile(r"#(\d+)")
# A type that is missing here can be selected, but no function takes or gives it.
_KINDS = {
    **dict.fromkeys(["TINYINT", "SMALLINT", "INTEGER", "BIGINT"], "int"),
    **dict.fromkeys(["UTINYINT", "USMALLINT", "UINTEGER", "UBIGINT"], "unsigned"),
    "HUGEINT": "huge",
    "DECIMAL": "decimal",
    "FLOAT": "float",
    "DOUBLE": "double",
    "BOOLEAN": "bool",
    "VARCHAR": "text",
    "BLOB": "blob",
    "DATE": "date",
    "TIMESTAMP": "timestamp",
    "TIMESTAMP WITH TIME ZONE": "instant",
    "INTERVAL": "interval",
    "STRUCT": "struct",
    "MAP": "map",
    '"NULL"': "null",
}
_NOT_ON_SPARK = {
    *("INTERVAL", "TIME", "TIME_NS", "TIME WITH TIME ZONE", "TIMESTAMP_NS"),
    *("BIT", "BIGNUM", "UNION", "VARIANT"),
}


class Interval(NamedTuple):
    """Spark has no interval that mixes these, so each is carried as SQL of its own."""

    months: str = "0"
    days: str = "0"
    micros: str = "0"


@dataclass(frozen=True)
class Value:
    text: str
    duckdb: str
    """The type, as DuckDB spells it."""
    name: str = ""
    """What to call it when it becomes a column."""
    is_column: bool = False
    constant: Any = None
    """What a literal other than NULL holds."""
    narrow: Value | None = None
    """The same number before a cast made it a wider decimal."""
    interval: Interval | None = None

    @property
    def sql(self) -> str:
        """Safe as an operand of any operator."""
        if self.duckdb in _NOT_ON_SPARK:
            raise Untranslatable(f"A value of type {self.duckdb}")
        return self.text

    @property
    def bare(self) -> str:
        """Without brackets around the whole."""
        if not self.sql.startswith("("):
            return self.sql
        tokens = code_tokens(self.sql, "spark")[:-1]
        depths = accumulate((token.text == "(") - (token.text == ")") for token in tokens)
        return self.sql[1:-1] if all(depths) else self.sql

    @property
    def kind(self) -> str:
        return kind_of(self.duckdb)

    @cached_property
    def type(self) -> DataType:
        return spark_type(self.duckdb)


def kind_of(duckdb: str) -> str:
    return "list" if duckdb.endswith("[]") else _KINDS.get(duckdb.partition("(")[0], "other")


def spark_type(duckdb: str) -> DataType:
    if duckdb in _NOT_ON_SPARK:
        raise Untranslatable(f"A value of type {duckdb}")
    try:
        return parse_type(duckdb, "duckdb")
    except BuildError:
        raise Untranslatable(f"A value of type {duckdb}") from None


def spelling(type_: Node) -> str:
    """A type of the plan, as it is written in DuckDB's SQL."""
    details = type_.get("type_info") or {}
    if details.get("collation"):
        raise Untranslatable("COLLATE")
    match details.get("alias") or type_["id"]:
        case "DECIMAL":
            return f"DECIMAL({details['width']},{details['scale']})"
        case "LIST":
            return f"{_inner(details['child_type'])}[]"
        case "MAP":
            pair = details["child_type"]["type_info"]["child_types"]
            return f"MAP({', '.join(_inner(child['second']) for child in pair)})"
        case "STRUCT" | "TUPLE":
            fields = (
                f"{quote_identifier(child['first'] or f'element{at}')} {_inner(child['second'])}"
                for at, child in enumerate(details["child_types"], 1)
            )
            return f"STRUCT({', '.join(fields)})"
        case "NULL":
            return '"NULL"'
        case name:
            return str(name)


def _inner(type_: Node) -> str:
    if (name := spelling(type_)) in _NOT_ON_SPARK:
        raise Untranslatable(f"A nested value of type {name}")
    return name


def string(text: str) -> str:
    """A Spark literal in which every character can be seen."""
    return "".join(
        character if character.isprintable() or character > "\uffff" else f"\\u{ord(character):04x}"
        for character in quote_spark_string(text)
    )


def fill(template: str, *operands: Value | str) -> str:
    """Put the operands in place of #0, #1 ... A long one that is repeated is written once.

    >>> fill("IF(#0 < 0, -#0, #1)", "x", "y")
    'IF(x < 0, -x, y)'
    """
    uses = [int(position) for position in _PLACEHOLDER.findall(template)]
    texts = {at: _sql(operands[at]) for at in uses}
    shared = {
        at: sql
        for at, sql in texts.items()
        if (uses.count(at) - 1) * len(sql) > _MOST_REPEATED_TEXT
    }
    texts |= {at: f"_operand{at}_" for at in shared}
    body = _PLACEHOLDER.sub(lambda match: texts[int(match[1])], template)
    for at, sql in shared.items():
        body = let(texts[at], sql, body)
    return body


def let(name: str, sql: str, body: str) -> str:
    """`body`, in which `name` stands for `sql`."""
    return f"transform(array({sql}), {name} -> {body})[0]"


def failure(message: str) -> str:
    return f"raise_error({string(message)})"


def _sql(operand: Value | str) -> str:
    return operand if isinstance(operand, str) else operand.sql
