"""Text read as DuckDB's casts read it. Each template takes the text as #0."""

from seeknal_dagster.dialects.to_spark.values import let, string
from seeknal_dagster.engines.datatypes import DataType

_SPACE = r"[ \t-\r]*"
_DIGITS = r"[0-9]+(?:_[0-9]+)*"
_NUMBER = rf"[-+]?(?:{_DIGITS}(?:\.(?:{_DIGITS})?)?|\.{_DIGITS})(?:[eE][-+]?[0-9]+)?"
_PLAIN_DIGITS = "regexp_replace(#0, '[_\\\\s]', '')"
_DATE = r"((?!0+\D)[0-9]{2,4})([-/ \\])([0-9][0-9]?)\2([0-9][0-9]?)"
_OFFSET = r"Z|[-+](?:0[0-9]|1[0-7])(?::?[0-5][0-9])?"
_TIME = rf"([01]?[0-9]|2[0-3]):([0-5]?[0-9])(?::([0-5]?[0-9])(?:\.([0-9]+))?)?({_OFFSET})?"
# What DuckDB may read as a time, beyond the forms above: eras, zone names, 24:00, infinity.
_RARE_TIME = r"(?is)-?(?:[0-9]+([-/ \\])[0-9]+\1[0-9][0-9]?(?![0-9]).*|inf|infinity|epoch)"


def matches(pattern: str) -> str:
    return "#0 RLIKE " + string(rf"\A{_SPACE}(?:{pattern}){_SPACE}\z")


def invalid(wanted: str, lenient: bool) -> str:
    if lenient:
        return "NULL"
    return f"IF(#0 IS NULL, NULL, raise_error('Could not read \"' || #0 || '\" as {wanted}'))"


def template(kind: str, target: DataType, lenient: bool) -> str | None:
    match kind:
        case "int":
            cases = _integer()
        case "decimal":
            cases = f"WHEN {matches(_NUMBER)} THEN #CAST({_PLAIN_DIGITS} AS #T)"
        case "float" | "double":
            is_real = matches(f"{_NUMBER}|[-+]?(?i:inf|infinity|nan)")
            unsigned_nan = f"regexp_replace({_PLAIN_DIGITS}, '(?i)[-+](?=nan)', '')"
            cases = f"WHEN {is_real} THEN CAST({unsigned_nan} AS #T)"
        case "bool":
            cases = (
                "WHEN lower(#0) IN ('true', 't', 'yes', 'y', '1') THEN TRUE "
                "WHEN lower(#0) IN ('false', 'f', 'no', 'n', '0') THEN FALSE"
            )
        case "date" | "timestamp" | "instant":
            cases = _time(kind)
        case _:
            return None
    return f"CASE {cases} ELSE {invalid(target.name, lenient)} END"


def _integer() -> str:
    cases = [
        f"WHEN {matches('[-+]?[0-9]+')} THEN #CAST(#0 AS #T)",
        f"WHEN {matches(_NUMBER)} THEN #CAST(#CAST({_PLAIN_DIGITS} AS decimal(38,0)) AS #T)",
    ]
    for base, pattern in [(16, "0x[0-9a-f]+(_[0-9a-f]+)*"), (2, "0b[01]+(_[01]+)*")]:
        number = f"conv(substr({_PLAIN_DIGITS}, 3), {base}, 10)"
        cases.append(f"WHEN {matches(f'(?i){pattern}(?!.)')} THEN #CAST({number} AS #T)")
    return " ".join(cases)


def _time(kind: str) -> str:
    pattern = rf"{_DATE}(?:(?: +|T){_TIME})?"
    # A space behind a date announces a time of day, so without one the text is invalid.
    bare_date = f"WHEN {matches(_DATE + ' ')} THEN #CAST(#0 || '?' AS #T) " * (kind != "date")
    date = "lpad(_part_[0], 4, '0') || '-' || _part_[2] || '-' || _part_[3]"
    clock = (
        "' ' || lpad(_part_[4], 2, '0') || ':' || lpad(_part_[5], 2, '0') || ':' || "
        "lpad(_part_[6], 2, '0') || '.' || rpad(_part_[7], 6, '0')"
    )
    text = {"date": date, "timestamp": f"{date} || {clock}"}.get(
        kind, f"{date} || {clock} || _part_[8]"
    )
    groups = string(",".join(f"${group}" for group in range(1, 10)))
    parts = f"split(regexp_replace(#0, {string(_SPACE + pattern + _SPACE)}, {groups}), ',')"
    unknown = (
        "raise_error('Spark cannot read \"' || #0 || '\" as DuckDB would. Use engine: duckdb')"
    )
    return (
        f"{bare_date}WHEN {matches(pattern)} THEN {let('_part_', parts, f'#CAST({text} AS #T)')} "
        f"WHEN {matches(_RARE_TIME)} THEN {unknown}"
    )
