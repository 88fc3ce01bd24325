"""PostgreSQL's types in DuckDB, and back. Only the types that ADBC moves exactly travel as such."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from seeknal_dagster.connectors.databases.database import RemoteColumn, Sizing, decimal_that_holds

_NATIVE = {
    "bool": "BOOLEAN",
    "int2": "SMALLINT",
    "int4": "INTEGER",
    "int8": "BIGINT",
    "float4": "FLOAT",
    "float8": "DOUBLE",
    "bytea": "BLOB",
    "time": "TIME",
}
_DATED = {"date": "DATE", "timestamp": "TIMESTAMP", "timestamptz": "TIMESTAMP WITH TIME ZONE"}
_SPELLED = {"uuid": "UUID", "timetz": "TIME WITH TIME ZONE"}

_AS_TEXT = ("CAST({0} AS text)",)
_IS_FINITE = "{0} > '-infinity' AND {0} < '200000-01-01'"
_INTERVAL = " || ".join(
    f"CAST(extract({unit} FROM {{0}}) AS bigint) || ' {unit} '"
    for unit in ("years", "months", "days", "hours", "minutes", "microseconds")
)
_ANY_NUMERIC = Sizing(
    (
        "CASE WHEN abs({0}) < 1e9 THEN 9 ELSE length(CAST(trunc(abs({0})) AS text)) END",
        "CASE WHEN {0} IS NOT NULL THEN coalesce(scale({0}), 99) END",  # NaN has no scale.
    ),
    decimal_that_holds,
)
_REFUSING_NAN = (
    "CASE WHEN {0} = 'NaN' THEN error('The column {name} holds NaN, which {type} cannot. "
    "Cast it to float8 or text in a `query`.') ELSE CAST({0} AS {type}) END"
)


def remote_column(name: str, metadata: Mapping[bytes, bytes]) -> RemoteColumn:
    type = metadata.get(b"POSTGRESQL:type", b"").decode()
    decimal = _declared_decimal(int(metadata.get(b"POSTGRESQL:typmod", -1)))
    if type in _NATIVE:
        return RemoteColumn(name, _NATIVE[type])
    if type in _DATED:
        rest = f"CASE WHEN NOT ({_IS_FINITE}) THEN CAST({{0}} AS text) END"
        sent = (f"CASE WHEN {_IS_FINITE} THEN {{0}} END", rest)
        either = "coalesce(CAST({0} AS {type}), CAST({1} AS {type}))"
        return RemoteColumn(name, _DATED[type], sent=sent, received=either)
    if type in _SPELLED:
        return RemoteColumn(name, _SPELLED[type], sent=_AS_TEXT)
    if type == "interval":
        return RemoteColumn(name, "INTERVAL", sent=(_INTERVAL,))
    if type == "oid":
        return RemoteColumn(name, "BIGINT", "CAST({0} AS bigint)")
    if type == "numeric" and decimal:
        return RemoteColumn(name, decimal, sent=_AS_TEXT, received=_REFUSING_NAN)
    if type in ("numeric", "money"):
        return RemoteColumn(name, "VARCHAR", "CAST({0} AS numeric)", _AS_TEXT, sizing=_ANY_NUMERIC)
    if type.startswith("_"):
        return _array(name, type[1:])
    return RemoteColumn(name, "VARCHAR", "abbrev({0})" if type == "inet" else _AS_TEXT[0])


def _declared_decimal(modifier: int) -> str | None:
    precision, scale = divmod(modifier - 4, 1 << 16)
    return f"DECIMAL({precision},{scale})" if scale <= precision <= 38 else None


def _array(name: str, element: str) -> RemoteColumn:
    """An array's type does not say how many dimensions it has. A mix is read as JSON text."""
    known = {**_NATIVE, **_DATED, **_SPELLED, "bytea": None}
    type = known.get(element) or "VARCHAR"

    def choose(most: int | None, negated_least: int | None) -> str:
        return type + "[]" * (most or 1) if (most or 0) == -(negated_least or 0) else "VARCHAR"

    return RemoteColumn(
        name,
        "VARCHAR",
        sent=("CAST(to_json(CAST({0} AS text[])) AS text)",),
        received="CAST(CAST(CAST({0} AS JSON) AS VARCHAR{depth}) AS {type})",
        sizing=Sizing(("array_ndims({0})", "-array_ndims({0})"), choose),
    )


@dataclass(frozen=True)
class Outgoing:
    """How a DuckDB column is written."""

    type: str
    """As PostgreSQL's `format_type` spells it."""
    sent: str = "CAST({0} AS VARCHAR)"
    staged: str = "text"


def _native(type: str, sent_as: str) -> Outgoing:
    return Outgoing(type, f"CAST({{0}} AS {sent_as})", type)


_TIMESTAMP = "timestamp without time zone"
_WHOLE_MICROSECONDS = (
    "CASE WHEN nanosecond({0}) % 1000 <> 0 THEN error('The column {name} holds nanoseconds, which "
    "PostgreSQL would round. Cast it to TIMESTAMP or VARCHAR.') ELSE CAST({0} AS VARCHAR) END"
)
_OUTGOING = {
    "BOOLEAN": _native("boolean", "BOOLEAN"),
    **dict.fromkeys(("TINYINT", "UTINYINT", "SMALLINT"), _native("smallint", "SMALLINT")),
    **dict.fromkeys(("USMALLINT", "INTEGER"), _native("integer", "INTEGER")),
    **dict.fromkeys(("UINTEGER", "BIGINT"), _native("bigint", "BIGINT")),
    **dict.fromkeys(("UBIGINT", "HUGEINT", "UHUGEINT", "BIGNUM"), Outgoing("numeric")),
    "FLOAT": _native("real", "FLOAT"),
    "DOUBLE": _native("double precision", "DOUBLE"),
    "BLOB": _native("bytea", "BLOB"),
    "DATE": Outgoing("date"),
    "TIME": Outgoing("time without time zone"),
    "TIME WITH TIME ZONE": Outgoing("time with time zone"),
    **dict.fromkeys(("TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS"), Outgoing(_TIMESTAMP)),
    "TIMESTAMP_NS": Outgoing(_TIMESTAMP, _WHOLE_MICROSECONDS),
    "TIMESTAMP WITH TIME ZONE": Outgoing("timestamp with time zone"),
    "INTERVAL": Outgoing("interval"),
    "UUID": Outgoing("uuid"),
    "JSON": Outgoing("jsonb"),
    "VARCHAR": Outgoing("text"),
}
_ARRAY_LITERAL = (
    "CASE WHEN {0} IS NOT NULL THEN '{{' || coalesce(array_to_string(list_transform({0}, lambda e: "
    r"""coalesce('"' || regexp_replace(CAST(e AS VARCHAR), '["\\]', '\\\0', 'g') || '"', 'NULL')"""
    "), ','), '') || '}}' END"
)


def outgoing(type: str) -> Outgoing:
    if type in _OUTGOING:
        return _OUTGOING[type]
    if re.fullmatch(r"DECIMAL\(\d+,\d+\)", type):
        return Outgoing(type.replace("DECIMAL", "numeric"))
    listed = re.fullmatch(r"([\w ]+|DECIMAL\(\d+,\d+\))\[\d*\]", type)
    if listed and listed[1] not in ("BLOB", "TIMESTAMP_NS"):
        return Outgoing(outgoing(listed[1]).type + "[]", _ARRAY_LITERAL)
    if type.endswith("]") or type.startswith(("STRUCT", "MAP", "TUPLE", "UNION")):
        return Outgoing("jsonb", "CAST(to_json({0}) AS VARCHAR)")
    return Outgoing("text")
