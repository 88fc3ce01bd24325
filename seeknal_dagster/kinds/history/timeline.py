"""The dated rows of some keys in order of time, and the versions that they make."""

from seeknal_dagster.kinds.history.dimension import Dimension
from seeknal_dagster.kinds.history.workspace import listed, names
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import quote_identifier as quote

MARKS = (
    Column("__at", "TIMESTAMP"),
    Column("__load", "BIGINT"),
    Column("__gone", "BOOLEAN"),  # The row only marks the key's absence.
    Column("__lacks", "VARCHAR"),  # The places of the columns that its load did not have: `,3,5,`
)
IS_LAST = Column("__is_last", "BOOLEAN")


class Timeline:
    def __init__(self, dimension: Dimension, observations: str) -> None:
        """`observations` has one row for each key and instant."""
        self.d, self.keys = dimension, names(dimension.keys)
        self.every = [name for name, _ in dimension.columns]
        self.with_previous = list(dimension.tracking) if dimension.scd.type == 3 else []
        work = dimension.work
        self.rows = work.read(work.store(self._numbered(observations))).source

    def versions(self) -> str:
        """The carried columns and `__end`."""
        d = self.d
        # A column that the input no longer has keeps the last value that it had.
        items = [
            (n, f"arg_max_null({quote(n)}, __at) FILTER (WHERE {is_given(d, n)})")
            if n not in d.keys
            else (n, quote(n))
            for n in self.every
        ]
        items += [(d.start, "min(__at)")] if d.keeps_versions else []
        for at, name in enumerate(self.with_previous):
            previous = f"arg_max_null(__was{at}, __at) FILTER (WHERE __moved{at})"
            items.append((d.scd.previous_prefix + name, previous))
        return (
            f"SELECT {listed(items)}, arg_max_null(__next, __at) AS __end FROM {self.rows}"
            f" WHERE NOT __gone GROUP BY {self.keys}, __later_versions"
        )

    def deciding(self) -> str:
        """The rows that give each key's newest version just as all of its rows do."""
        kept = names([*self.every, *(name for name, _ in MARKS)])
        return (
            f"SELECT {kept}, __next IS NULL AS __is_last FROM {self.rows}"
            " WHERE __later_versions = 0 AND (__begins = 1 OR __next IS NULL OR __matters)"
        )

    def _numbered(self, observations: str) -> str:
        d, in_time = self.d, f"OVER (PARTITION BY {self.keys} ORDER BY __at)"

        def differs(neighbour: str, name: str) -> str:
            return f"{neighbour}({quote(name)}) {in_time} IS DISTINCT FROM {quote(name)}"

        moves = {
            name: f"coalesce(NOT lag(__gone) {in_time} AND {differs('lag', name)}"
            f" AND {is_given(d, name)}"
            f" AND greatest(__load, lag(__load) {in_time}) BETWEEN {first} AND {last}, false)"
            for name, (first, last) in d.tracking.items()
        }
        begins = ["__gone", f"coalesce(lag(__gone) {in_time}, true)"]
        begins += moves.values() if d.keeps_versions else ()
        # Without both sides of a difference, it would seem to have come with another load.
        compared = d.tracking if d.scd.type != 1 else ()
        matters = [differs(side, name) for name in compared for side in ("lag", "lead")]
        matters.append(differs("lead", "__lacks"))
        marks = [
            f"CASE WHEN {' OR '.join(begins)} THEN 1 ELSE 0 END AS __begins",
            f"({' OR '.join(matters)}) AS __matters",
            f"lead(__at) {in_time} AS __next",
        ]
        for at, name in enumerate(self.with_previous):
            marks += [f"lag({quote(name)}) {in_time} AS __was{at}", f"{moves[name]} AS __moved{at}"]
        backwards = f"OVER (PARTITION BY {self.keys} ORDER BY __at DESC)"
        return (
            f"SELECT *, CAST(sum(__begins) {backwards} AS BIGINT) - __begins AS __later_versions"
            f" FROM (SELECT *, {', '.join(marks)} FROM {observations} AS r) AS marked"
        )


def is_given(d: Dimension, name: str, row: str = "") -> str:
    """Whether a row tells the column's value. `row` is a table's alias and a dot."""
    place = [each for each, _ in d.columns].index(name)
    lacks = f"coalesce({row}__lacks, '') LIKE '%,{place},%'"
    return f"({row}{quote(name)} IS NOT NULL OR NOT {lacks})"


def standing(d: Dimension, observations: str) -> str:
    """Of the rows of one key and instant, the one that came last."""
    return last_of(observations, f"{names(d.keys)}, __at", "__load")


def last_of(rows: str, within: str, order: str) -> str:
    ranked = f"row_number() OVER (PARTITION BY {within} ORDER BY {order} DESC)"
    return f"(SELECT * FROM {rows} AS every QUALIFY {ranked} = 1)"
