"""The checks of rows that rules and audits are made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from seeknal_dagster.components.column_types import is_number, is_numeral, is_text
from seeknal_dagster.errors import BuildError
from seeknal_dagster.kinds.sql.relation import Relation
from seeknal_dagster.results import CheckResult, Sample, Verdict


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    message: str
    failing_rows: int = 0
    sample: Sample | None = None

    def as_result(self, name: str, *, only_warns: bool) -> CheckResult:
        verdict = "warn" if only_warns and self.verdict == "fail" else self.verdict
        return CheckResult(name, verdict, self.message, self.failing_rows, self.sample)


def counted(count: int, noun: str = "row") -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def none_of(offenders: Relation, which: str, noun: str = "row") -> Finding:
    """Holds when there are no rows. `which` completes "orders has 3 rows ..."."""
    session = offenders.context.session
    count = session.count(offenders.query)
    message = f"{offenders.label} has {counted(count, noun)} {which}."
    if count == 0:
        return Finding("pass", message)
    return Finding("fail", message, count, session.sample(offenders.query))


def none_where(rows: Relation, condition: str, which: str) -> Finding:
    query = f"SELECT * FROM {rows.source} WHERE {condition}"
    return none_of(Relation(rows.context, query, rows.label), which)


def no_nulls(rows: Relation, columns: Sequence[str], allowed_share: float = 0) -> Finding:
    condition = " OR ".join(f"{rows.quoted(name)} IS NULL" for name in columns)
    found = none_where(rows, condition, f"with NULL in {' or '.join(columns)}")
    if not (found.failing_rows and allowed_share):
        return found
    share = found.failing_rows / rows.context.session.count(rows.query)
    message = f"{found.message} That is {share * 100:.4g}%; {allowed_share * 100:.4g}% may be."
    if share <= allowed_share:
        return Finding("pass", message)
    return Finding("fail", message, found.failing_rows, found.sample)


def no_repeats(rows: Relation, columns: Sequence[str]) -> Finding:
    keys = ", ".join(map(rows.quoted, columns))
    query = (
        f"SELECT {keys}, count(*) AS occurrences FROM {rows.source} "
        f"GROUP BY {keys} HAVING count(*) > 1 ORDER BY {keys}"
    )
    repeats = Relation(rows.context, query, rows.label)
    return none_of(repeats, f"of ({', '.join(columns)})", "repeated value")


def within(rows: Relation, column: str, lowest: Any, highest: Any) -> Finding:
    limits = [("<", "below", lowest), (">", "above", highest)]
    limits = [limit for limit in limits if limit[2] is not None]
    if is_text(rows.column(column).type) and any(is_numeral(str(b)) for *_, b in limits):
        raise BuildError(f"{column} holds text, in which 10 sorts before 9. Cast it to a number.")
    condition = " OR ".join(
        f"{rows.quoted(column)} {sign} {_literal(rows, column, bound)}" for sign, _, bound in limits
    )
    outside = " or ".join(f"{word} {bound}" for _, word, bound in limits)
    return none_where(rows, condition, f"with {column} {outside}")


def among(rows: Relation, column: str, values: Sequence[Any]) -> Finding:
    value = rows.quoted(column)
    if is_text(rows.column(column).type):
        value = f"CAST({value} AS STRING)"
    # With a NULL in its list, NOT IN is true of no row.
    listed = ", ".join(_literal(rows, column, each) for each in values if each is not None)
    condition = f"{value} NOT IN ({listed})" if listed else f"{value} IS NOT NULL"
    return none_where(rows, condition, f"whose {column} is not an accepted value")


def _literal(rows: Relation, column: str, value: Any) -> str:
    """In the column's type: quoted, 0.5 would be rounded before it met an integer."""
    type = rows.column(column).type
    text = str(value).lower() if isinstance(value, bool) else str(value)
    if not is_number(type):
        return rows.context.session.string(text)
    if text in ("inf", "-inf"):
        return f"CAST('{text}' AS DOUBLE)"
    if not is_numeral(text.strip()):
        raise BuildError(f"{column} holds numbers, so it cannot be compared with '{text}'.")
    # Spark would widen the column instead, and find its 0.1 above 0.1.
    return f"CAST({text} AS FLOAT)" if type.upper() == "FLOAT" else text
