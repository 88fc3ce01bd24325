"""A load whose rows say when they became true, and so may arrive in any order."""

from seeknal_dagster.kinds.history.dimension import Dimension, Loaded
from seeknal_dagster.kinds.history.memory import followed_by
from seeknal_dagster.kinds.history.observations import Observations
from seeknal_dagster.kinds.history.patching import patched
from seeknal_dagster.kinds.history.timeline import IS_LAST, MARKS, Timeline, standing
from seeknal_dagster.kinds.history.workspace import names, same
from seeknal_dagster.warehouse.records import Table


class DatedLoad:
    """The versions of each key that the load affects are worked out again from its dated rows."""

    def __init__(self, dimension: Dimension, effective: str) -> None:
        self.d, self.work = dimension, dimension.work
        [self.effective] = dimension.spelled([effective])

    def run(self) -> Loaded:
        d, work = self.d, self.work
        d.refuse_emptying()
        recent = d.kept.recent or self._recent_of_all()
        observations = Observations(d, self.effective, recent)
        new = observations.new()
        stored = d.kept.current.rows if d.kept.current else 0
        if not new.rows and not d.is_reshaped:
            counts = {"inserted": 0, "changed": 0, "closed": 0, "unchanged": stored}
            return Loaded(d.after(recent=recent), counts)

        affected = work.read(new).source
        timeline = Timeline(
            d,
            f"(SELECT o.* FROM {observations.known(affected)} AS o ANTI JOIN {affected} AS n"
            f" ON {same([*d.keys, '__at'], 'o', 'n')} UNION ALL SELECT * FROM {affected})",
        )
        versions = work.read(work.store(timeline.versions())).source
        carried = names(name for name, _ in d.carried)
        fresh = f"SELECT {carried} FROM {versions} WHERE __end IS NULL"
        current = d.store_current(fresh, affected)
        kept = d.after(
            current=current,
            closed=self._closed(versions, observations.late, affected),
            observed=followed_by(d.kept.observed, new),
            recent=self._recent(recent, timeline.deciding(), affected),
        )

        held = d.with_keys(work.shaped(d.kept.current, d.columns), affected)
        [(touched, changed)] = work.session.rows(
            f"SELECT count(*), count(f.__here) FROM {held} AS o"
            f" LEFT JOIN (SELECT *, true AS __here FROM ({fresh}) AS f) AS f"
            f" ON {same(d.keys, 'o', 'f')}"
        )
        unchanged = stored - touched
        counts = {"inserted": current.rows - changed - unchanged, "changed": changed}
        return Loaded(kept, counts | {"closed": touched - changed, "unchanged": unchanged})

    def _recent_of_all(self) -> Table | None:
        """For a state that has `observed` alone."""
        d = self.d
        if d.kept.observed is None:
            return None
        every = self.work.shaped(d.kept.observed, [*d.columns, *MARKS])
        return self.work.store(Timeline(d, standing(d, every)).deciding())

    def _recent(self, recent: Table | None, deciding: str, affected: str) -> Table:
        d, work = self.d, self.work
        if recent and (table := patched(d, recent, affected, deciding)):
            return table
        others = d.without_keys(work.shaped(recent, [*d.columns, *MARKS, IS_LAST]), affected)
        return work.store(f"SELECT * FROM {others} AS o UNION ALL {deciding}")

    def _closed(self, versions: str, late: str | None, affected: str) -> Table | None:
        d, work = self.d, self.work
        if not d.keeps_versions:
            return None
        ended = d.keyed(f"SELECT * FROM {versions} WHERE __end IS NOT NULL")
        table = work.store(d.closed_rows(f"({ended})", "__end"))
        if d.kept.closed is None or late is None:
            return followed_by(d.kept.closed, table)
        # The versions of a key with a late row were all made again, the closed ones too.
        remade = d.with_keys(late, affected)
        new, old = work.read(table).source, work.shaped(d.kept.closed, table.columns)
        before = work.read(work.store(f"SELECT * FROM {d.with_keys(old, remade)} AS o")).source
        equal = same((name for name, _ in table.columns), "n", "o")
        if work.has(f"(SELECT o.* FROM {before} AS o ANTI JOIN {new} AS n ON {equal})"):
            # A late row was spliced in, which is the one load that rewrites closed history.
            others = d.without_keys(old, remade)
            return work.store(f"SELECT * FROM {others} AS o UNION ALL SELECT * FROM {new}")
        added = f"SELECT n.* FROM {new} AS n ANTI JOIN {before} AS o ON {equal}"
        return followed_by(d.kept.closed, work.store(added))
