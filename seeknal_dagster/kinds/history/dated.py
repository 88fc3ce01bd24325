"""A load whose rows say when they became true, and so may arrive in any order.

The versions of each key that the load affects are worked out again from all of its dated rows.
"""

from collections.abc import Iterator

from seeknal_dagster.kinds.history.dimension import Dimension, Loaded
from seeknal_dagster.kinds.history.memory import followed_by
from seeknal_dagster.kinds.history.workspace import listed, names, same
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import quote_identifier as quote
from seeknal_dagster.warehouse.records import Table

# When a row was true, which load brought it, and whether it only marks the key's absence.
_MARKS = (Column("__at", "TIMESTAMP"), Column("__load", "BIGINT"), Column("__gone", "BOOLEAN"))
_TICK = "INTERVAL 1 MICROSECOND"


class DatedLoad:
    def __init__(self, dimension: Dimension, effective: str) -> None:
        self.d, self.work = dimension, dimension.work
        [self.effective] = dimension.spelled([effective])
        self.every = [name for name, _ in dimension.columns]
        self.keys = names(dimension.keys)
        self.known = self.work.shaped(dimension.kept.observed, [*dimension.columns, *_MARKS])

    def run(self) -> Loaded:
        d, work = self.d, self.work
        batch = work.read(self._checked_batch()).source
        new = work.store(" UNION ALL ".join(self._observations(batch)))
        stored = d.kept.current.rows if d.kept.current else 0
        if not new.rows and not d.is_reshaped:
            return Loaded(
                d.after(), {"inserted": 0, "changed": 0, "closed": 0, "unchanged": stored}
            )

        observed = followed_by(d.kept.observed, new)
        affected = f"(SELECT DISTINCT {self.keys} FROM {work.read(new).source})"
        versions = work.read(work.store(self._versions(observed, affected))).source
        carried = names(name for name, _ in d.carried)
        fresh = f"SELECT {carried} FROM {versions} WHERE __end IS NULL"
        current = d.store_current(fresh, affected)
        closed = self._closed(versions, affected) if d.keeps_versions else None

        held = work.shaped(d.kept.current, d.columns)
        [(touched, changed)] = work.session.rows(
            f"SELECT count(*), count(f.__here) FROM {held} AS o"
            f" SEMI JOIN {affected} AS a ON {same(d.keys, 'o', 'a')}"
            f" LEFT JOIN (SELECT *, true AS __here FROM ({fresh}) AS f) AS f"
            f" ON {same(d.keys, 'o', 'f')}"
        )
        unchanged = stored - touched
        counts = {"inserted": current.rows - changed - unchanged, "changed": changed}
        counts |= {"closed": touched - changed, "unchanged": unchanged}
        return Loaded(d.after(current=current, closed=closed, observed=observed), counts)

    def _checked_batch(self) -> Table:
        d, work, effective = self.d, self.work, quote(self.effective)
        d.refuse_emptying()
        batch = work.store(
            f"SELECT DISTINCT *, CAST({effective} AS TIMESTAMP) AS __at"
            f" FROM {work.shaped(d.batch, d.columns)} AS n"
        )
        rows = work.read(batch).source
        undated = f"SELECT * FROM {rows} WHERE __at IS NULL"
        work.refuse_keys(undated, d.keys, f"'{self.effective}' is NULL", "Give every row a date.")
        differs = [
            f"o.__load >= {d.tracking[name][0]} AND NOT {same([name], 'o', 'n')}"
            for name in d.tracked
        ]
        for conflicts in (
            f"SELECT {self.keys} FROM {rows} GROUP BY {self.keys}, __at HAVING count(*) > 1",
            f"SELECT {names(d.keys, 'n')} FROM {rows} AS n JOIN {self.known} AS o"
            f" ON {same([*d.keys, '__at'], 'n', 'o')}"
            f" WHERE NOT o.__gone AND ({' OR '.join(differs) or 'false'})",
        ):
            problem = f"A key has different values at one '{self.effective}'"
            work.refuse_keys(conflicts, d.keys, problem, "Give a changed row a later one.")
        return batch

    def _observations(self, batch: str) -> Iterator[str]:
        """Queries for what the load tells that was not known."""
        d = self.d

        def row(side: str, at: str, gone: str) -> str:
            marks = f"{at} AS __at, CAST({d.load} AS BIGINT) AS __load, {gone} AS __gone"
            return f"SELECT {names(self.every, side)}, {marks} FROM"

        latest = self._last(self.known, f"{self.keys}, __at", "__load")
        repeated = same([*d.keys, *d.values, "__at"], "n", "o")
        yield f"{row('n', 'n.__at', 'false')} {batch} AS n ANTI JOIN {latest} AS o ON {repeated}"
        if d.closes:
            # Leaving and coming back have no date of their own, so they take the run's.
            state, now = (
                self._last(latest, self.keys, "__at"),
                f"greatest({d.instant}, o.__at + {_TICK})",
            )
            on = same(d.keys, "n", "o")
            absent = f"{state} AS o ANTI JOIN {batch} AS n ON {on} WHERE NOT o.__gone"
            yield f"{row('o', now, 'true')} {absent}"
            yield (
                f"{row('n', now, 'false')} {self._last(batch, self.keys, '__at')} AS n"
                f" JOIN {state} AS o ON {on} WHERE o.__gone AND n.__at < o.__at"
            )

    def _versions(self, observed: Table, affected: str) -> str:
        d = self.d
        rows = (
            f"(SELECT o.* FROM {self.work.read(observed).source} AS o"
            f" SEMI JOIN {affected} AS a ON {same(d.keys, 'o', 'a')})"
        )
        in_time = f"OVER (PARTITION BY {self.keys} ORDER BY __at)"
        moves = {
            name: f"coalesce(NOT lag(__gone) {in_time} AND lag({quote(name)}) {in_time}"
            f" IS DISTINCT FROM {quote(name)} AND greatest(__load, lag(__load) {in_time})"
            f" BETWEEN {first} AND {last}, false)"
            for name, (first, last) in d.tracking.items()
        }
        begins = ["__gone", f"coalesce(lag(__gone) {in_time}, true)"]
        begins += moves.values() if d.keeps_versions else ()
        marks = [f"CASE WHEN {' OR '.join(begins)} THEN 1 ELSE 0 END AS __begins"]
        marks.append(f"lead(__at) {in_time} AS __next")
        # A column that the input no longer has keeps the last value that it had.
        newest = {n: "arg_max_null" if n in d.values else "arg_max" for n in self.every}
        items = [
            (n, quote(n) if n in d.keys else f"{f}({quote(n)}, __at)") for n, f in newest.items()
        ]
        items += [(d.start, "min(__at)")] if d.keeps_versions else []
        for at, name in enumerate(moves if d.scd.type == 3 else ()):
            marks += [f"lag({quote(name)}) {in_time} AS __was{at}", f"{moves[name]} AS __moved{at}"]
            previous = f"arg_max_null(__was{at}, __at) FILTER (WHERE __moved{at})"
            items.append((d.scd.previous_prefix + name, previous))
        latest = self._last(rows, f"{self.keys}, __at", "__load")
        marked = f"SELECT *, {', '.join(marks)} FROM {latest} AS r"
        numbered = f"SELECT *, sum(__begins) {in_time} AS __version FROM ({marked}) AS m"
        return (
            f"SELECT {listed(items)}, arg_max_null(__next, __at) AS __end FROM ({numbered}) AS v"
            f" WHERE NOT __gone GROUP BY {self.keys}, __version"
        )

    def _closed(self, versions: str, affected: str) -> Table:
        d, work = self.d, self.work
        ended = d.keyed(f"SELECT * FROM {versions} WHERE __end IS NOT NULL")
        table = work.store(d.closed_rows(f"({ended})", "__end"))
        if d.kept.closed is None:
            return table
        every = [name for name, _ in table.columns]
        new, old = work.read(table).source, work.shaped(d.kept.closed, table.columns)
        of_affected, of_others = (
            f"SELECT o.* FROM {old} AS o {kind} JOIN {affected} AS a ON {same(d.keys, 'o', 'a')}"
            for kind in ("SEMI", "ANTI")
        )
        equal = same(every, "n", "o")
        if work.has(f"(SELECT o.* FROM ({of_affected}) AS o ANTI JOIN {new} AS n ON {equal})"):
            # A late row was spliced in, which is the one load that rewrites closed history.
            return work.store(f"{of_others} UNION ALL SELECT * FROM {new}")
        added = f"SELECT n.* FROM {new} AS n ANTI JOIN ({of_affected}) AS o ON {equal}"
        return followed_by(d.kept.closed, work.store(added))

    @staticmethod
    def _last(rows: str, within: str, order: str) -> str:
        ranked = f"row_number() OVER (PARTITION BY {within} ORDER BY {order} DESC)"
        return f"(SELECT * FROM {rows} AS every QUALIFY {ranked} = 1)"
