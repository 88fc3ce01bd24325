"""The dated rows that have arrived, and what a load adds to them.

All of them are kept in `observed`, since one that made no version may make one when a late row
arrives. `recent` holds the few that decide each key's newest version, so a load without late rows
never reads the others.
"""

from collections.abc import Iterator

from seeknal_dagster.kinds.history.dimension import Dimension
from seeknal_dagster.kinds.history.timeline import IS_LAST, MARKS, is_given, last_of, standing
from seeknal_dagster.kinds.history.workspace import names, same
from seeknal_dagster.sqltext import quote_identifier as quote
from seeknal_dagster.warehouse.records import Table

_TICK = "INTERVAL 1 MICROSECOND"


class Observations:
    def __init__(self, dimension: Dimension, effective: str, recent: Table | None) -> None:
        d, work = self.d, self.work = dimension, dimension.work
        self.effective, self.keys = effective, names(d.keys)
        self.recent = work.shaped(recent, [*d.columns, *MARKS, IS_LAST])
        self.last = f"(SELECT * FROM {self.recent} AS r WHERE __is_last)"
        dated = f", CAST(CAST({quote(effective)} AS {dict(d.columns)[effective]}) AS TIMESTAMP)"
        self.batch = work.shaped(d.batch, d.columns, f"{dated} AS __at")
        self.unseen = work.read(self._unseen()).source
        self.late = self._late_keys() if recent else None
        """The keys whose whole past the load needs, if there are any."""
        self._past = work.read(self._past_of(self.late)).source if self.late else None

    def known(self, keys: str) -> str:
        """What earlier loads told of these keys, as far as this load needs it."""
        d = self.d
        rows = f"(SELECT {names(n for n, _ in (*d.columns, *MARKS))} FROM {self.recent} AS r)"
        if self.late:
            others = d.without_keys(rows, self.late)
            rows = f"(SELECT * FROM {others} AS r UNION ALL SELECT * FROM {self._past})"
        return d.with_keys(rows, keys)

    def new(self) -> Table:
        """What the load tells that was not known."""
        self._refuse_bad_dates()
        return self.work.store(" UNION ALL ".join(self._news()))

    def _unseen(self) -> Table:
        # The values hold the date, so this also finds a row that came back with its old one.
        d, present = self.d, f"(SELECT * FROM {self.recent} AS r WHERE NOT __gone)"
        return self.work.store(
            f"SELECT DISTINCT n.* FROM {self.batch} AS n"
            f" ANTI JOIN {present} AS o ON {same([*d.keys, *d.values], 'n', 'o')}"
        )

    def _late_keys(self) -> str | None:
        d = self.d
        # A row that takes the last one's place alters no version, unless `track` has changed.
        tracked_since = max(
            (
                first if name in d.tracked else last + 1
                for name, (first, last) in d.tracking.items()
            ),
            default=0,
        )
        late = self.work.store(
            f"SELECT DISTINCT {names(d.keys, 'n')} FROM {self.unseen} AS n"
            f" JOIN {self.last} AS o ON {same(d.keys, 'n', 'o')} WHERE n.__at < o.__at"
            f" OR (n.__at = o.__at AND (o.__gone OR o.__load < {tracked_since}))"
        )
        return self.work.read(late).source if late.rows else None

    def _past_of(self, keys: str) -> Table:
        d = self.d
        past = d.with_keys(self.work.shaped(d.kept.observed, [*d.columns, *MARKS]), keys)
        return self.work.store(f"SELECT * FROM {standing(d, past)} AS past")

    def _refuse_bad_dates(self) -> None:
        d, work, rows = self.d, self.work, self.unseen
        undated = f"SELECT * FROM {rows} WHERE __at IS NULL"
        work.refuse_keys(undated, d.keys, f"'{self.effective}' is NULL", "Give every row a date.")
        differs = [
            f"o.__load >= {d.tracking[name][0]} AND {is_given(d, name, 'o.')}"
            f" AND NOT {same([name], 'o', 'n')}"
            for name in d.tracked
        ]
        queries = [f"SELECT {self.keys} FROM {rows} GROUP BY {self.keys}, __at HAVING count(*) > 1"]
        for others, conflict in [
            (self.batch, f"NOT {same(d.values, 'n', 'o')}"),
            (self.known(rows), f"NOT o.__gone AND ({' OR '.join(differs) or 'false'})"),
        ]:
            pairs = f"{rows} AS n JOIN {others} AS o ON {same([*d.keys, '__at'], 'n', 'o')}"
            queries.append(f"SELECT {names(d.keys, 'n')} FROM {pairs} WHERE {conflict}")
        for conflicts in queries if d.kept.observed else queries[:1]:
            problem = f"A key has different values at one '{self.effective}'"
            work.refuse_keys(conflicts, d.keys, problem, "Give a changed row a later one.")

    def _news(self) -> Iterator[str]:
        d, every = self.d, [name for name, _ in self.d.columns]
        lacking = [name for name in every if name not in (*d.keys, *d.values)]
        places = "".join(f"{every.index(name)}," for name in lacking)
        lacks = f"',{places}'" if lacking else "CAST(NULL AS VARCHAR)"

        def row(values: str, at: str, gone: str = "false") -> str:
            marks = f"{at} AS __at, CAST({d.load} AS BIGINT) AS __load, {gone} AS __gone"
            return f"SELECT {values}, {marks}, {lacks} AS __lacks FROM"

        if self.late or lacking:
            # A row that takes another's place keeps what its load does not give.
            values = ", ".join(f"{'o' if n in lacking else 'n'}.{quote(n)}" for n in every)
            earlier = self.known(self.unseen)
            yield (
                f"{row(values, 'n.__at')} {self.unseen} AS n"
                f" LEFT JOIN {earlier} AS o ON {same([*d.keys, '__at'], 'n', 'o')}"
                f" WHERE o.__at IS NULL OR NOT {same(d.values, 'n', 'o')}"
            )
        else:
            yield f"{row(names(every, 'n'), 'n.__at')} {self.unseen} AS n"
        if d.closes:
            # Leaving and coming back have no date of their own, so they take the run's.
            now = f"greatest({d.instant}, o.__at + {_TICK})"
            absent = d.without_keys(self.last, self.batch)
            yield f"{row(names(every, 'o'), now, 'true')} {absent} AS o WHERE NOT o.__gone"
            gone = f"(SELECT * FROM {self.last} AS r WHERE __gone)"
            returned = last_of(d.with_keys(self.unseen, gone), self.keys, "__at")
            yield (
                f"{row(names(every, 'n'), now)} {returned} AS n"
                f" JOIN {gone} AS o ON {same(d.keys, 'n', 'o')} WHERE n.__at < o.__at"
            )
