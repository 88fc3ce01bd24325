"""For each database, the SQL that is known to mean exactly what DuckDB's does."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from seeknal_dagster.engines.session import Session
from seeknal_dagster.sqltext import quote_identifier, quote_string

_FAMILIES = {
    "VARCHAR": "text",
    "BOOLEAN": "boolean",
    "DOUBLE": "double",
    "DATE": "date",
    "TIMESTAMP": "timestamp",
    "TIMESTAMP WITH TIME ZONE": "instant",
    "UUID": "uuid",
}
_ORDINARY_DATE = re.compile(r"[1-9]\d{3}-\d\d-\d\d( [\d:.]+)?")


class UnavailableError(Exception):
    """Something has no equal in the database. The message says why."""


def family_of(type: str) -> str:
    """Types of one family compare alike. A type that is in none stands for itself."""
    if re.fullmatch(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER", type):
        return "integer"
    return "decimal" if re.fullmatch(r"DECIMAL\(.*\)", type) else _FAMILIES.get(type, type)


@dataclass(frozen=True)
class Flavour:
    name: str
    identifier: Callable[[str], str]
    literals: Mapping[str, Callable[[str], str]]
    """For each family that compares as in DuckDB, a constant made from DuckDB's text for it."""
    exact_text: str
    """Text that compares by code point."""
    forms: Mapping[str, str]
    """Operations whose spelling differs from one database to the next."""
    obstacles: Mapping[str, str] = field(default_factory=dict)
    """Why an operation is missing from `forms`."""

    def form(self, operation: str, *operands: object) -> str:
        if operation not in self.forms:
            unknown = f"{self.name} has no form of it that is known to give the same result"
            raise UnavailableError(self.obstacles.get(operation, unknown))
        return self.forms[operation].format(*operands)

    def comparable(self, sql: str, type: str) -> str:
        self._check(type)
        return self.exact_text.format(sql) if family_of(type) == "text" else sql

    def constant(self, session: Session, sql: str, type: str) -> str:
        """The value that DuckDB gives an expression without columns."""
        self._check(type)
        family, value = family_of(type), f"CAST({sql} AS {type})"
        if family == "instant":
            value = f"timezone('UTC', {value})"
        [(text,)] = session.rows(f"SELECT CAST({value} AS VARCHAR)")
        if text is None:
            raise UnavailableError("a constant in it is NULL")
        is_dated = family in ("date", "timestamp", "instant")
        if (is_dated and not _ORDINARY_DATE.fullmatch(text)) or "\0" in text:
            raise UnavailableError(f"{self.name} cannot read one of its constants")
        return self.literals[family](text)

    def _check(self, type: str) -> None:
        if family_of(type) not in self.literals:
            raise UnavailableError(f"{self.name} does not treat {type} exactly as the engine does")


def _number(text: str) -> str:
    return f"({text})" if text.startswith("-") else text


def _cast_to(type: str, suffix: str = "") -> Callable[[str], str]:
    return lambda text: f"CAST({quote_string(text + suffix)} AS {type})"


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise UnavailableError("the database has no NaN or infinity to compare with")
    return number


def _mysql_text(text: str) -> str:
    # What a backslash means depends on the server's `sql_mode`.
    as_bytes = f"X'{text.encode().hex()}'" if "\\" in text else f"_binary{quote_string(text)}"
    # MySQL takes expressions for the same when their texts are equal in its collation: 'a', 'A'.
    return f"CONVERT({as_bytes} USING utf8mb4)"


def _sqlite_double(text: str) -> str:
    # SQLite may read a decimal fraction as a neighbouring double.
    numerator, denominator = _finite(text).as_integer_ratio()
    if max(abs(numerator), denominator) >= 2**63:
        raise UnavailableError("SQLite cannot read one of its constants exactly")
    return f"(CAST({numerator} AS REAL) / {denominator})"


POSTGRESQL = Flavour(
    "PostgreSQL",
    quote_identifier,
    literals={
        "integer": _number,
        "decimal": _number,
        "double": _cast_to("float8"),
        "text": _cast_to("text"),
        "boolean": _cast_to("boolean"),
        "date": _cast_to("date"),
        "timestamp": _cast_to("timestamp"),
        "instant": _cast_to("timestamptz", "+00"),
        "uuid": _cast_to("uuid"),
    },
    exact_text='({0} COLLATE "C")',
    forms={
        "indexed match": "({0} AND {1})",
        "same": "({0} IS NOT DISTINCT FROM {1})",
        "text key": '({0} COLLATE "C")',
        "like": """({0} COLLATE "C" LIKE {1} ESCAPE '!')""",
        "||": "({0} || {1})",
        "length": "char_length({0})",
        "exact number": "CAST({0} AS numeric)",
        "//": "div({0}, {1})",
        "%": "mod({0}, {1})",
        "sum": "sum({0})",
        "integer as double": "CAST({0} AS float8)",
        "integer as text": "CAST({0} AS text)",
        "date as timestamp": "CAST({0} AS timestamp)",
        "timestamp as date": "CAST({0} AS date)",
        "isnan": "({0} = 'NaN')",
        "order": "{0} {1} NULLS {2}",
    },
)

MYSQL = Flavour(
    "MySQL",
    lambda name: "`" + name.replace("`", "``") + "`",
    literals={
        "integer": _number,
        "decimal": _number,
        "double": lambda text: _number(f"{_finite(text):.17e}"),
        "text": _mysql_text,
        "boolean": str,
        "date": _cast_to("DATE"),
        "timestamp": _cast_to("DATETIME(6)"),
        "instant": _cast_to("DATETIME(6)"),
    },
    exact_text="CAST({0} AS BINARY)",
    forms={
        "same": "({0} <=> {1})",
        "like": "({0} COLLATE utf8mb4_bin LIKE {1} ESCAPE '!')",
        "||": "concat({0}, {1})",
        "length": "char_length({0})",
        "exact number": "CAST({0} AS DECIMAL(65, {1}))",
        "//": "({0} DIV {1})",
        "%": "mod({0}, {1})",
        "sum": "sum({0})",
        "integer as double": "({0} + 0e0)",
        "integer as text": "CAST({0} AS CHAR)",
        "date as timestamp": "CAST({0} AS DATETIME(6))",
        "timestamp as date": "CAST({0} AS DATE)",
        "isnan": "({0} <> {0})",
        "order": "({0} IS NULL) {3}, {0} {1}",
    },
    obstacles={"text key": "MySQL sorts and groups text by its first `max_sort_length` bytes"},
)

# Only the plain constants that bound an incremental read or a partition.
STARROCKS = Flavour(
    "StarRocks",
    MYSQL.identifier,
    literals={
        **dict.fromkeys(("integer", "decimal"), _number),
        **dict.fromkeys(("date", "timestamp", "instant"), quote_string),
    },
    exact_text="{0}",
    forms={},
)

SQLITE = Flavour(
    "SQLite",
    quote_identifier,
    literals={
        "integer": _number,
        "double": _sqlite_double,
        "text": quote_string,
        "boolean": lambda text: str(int(text == "true")),
        "date": quote_string,
    },
    exact_text="({0} COLLATE BINARY)",
    forms={
        "same": "({0} IS {1})",
        "text key": "({0} COLLATE BINARY)",
        "||": "({0} || {1})",
        "//": "({0} / {1})",
        "%": "({0} % {1})",
        "integer as double": "CAST({0} AS REAL)",
        "integer as text": "CAST({0} AS TEXT)",
        "isnan": "({0} <> {0})",
        "order": "{0} {1} NULLS {2}",
    },
    obstacles={
        "like": "SQLite's LIKE ignores letter case",
        "length": "SQLite stops counting at a NUL character",
        "exact number": "SQLite turns a large integer into a rounded one",
        "sum": "SQLite's sum overflows sooner",
    },
)
