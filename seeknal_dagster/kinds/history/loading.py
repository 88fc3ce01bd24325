"""One build of a node that keeps history."""

import re
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta
from typing import TYPE_CHECKING

from seeknal_dagster.components.history.scd import Scd
from seeknal_dagster.components.history.surrogate_key import SurrogateKey
from seeknal_dagster.components.history.writing import Write
from seeknal_dagster.components.steps.table import may_vary
from seeknal_dagster.digests import digest
from seeknal_dagster.errors import BuildError
from seeknal_dagster.kinds.history.columns import combined_columns
from seeknal_dagster.kinds.history.dated import DatedLoad
from seeknal_dagster.kinds.history.dimension import Dimension, Loaded
from seeknal_dagster.kinds.history.memory import Kept, LastLoad, Memory, followed_by
from seeknal_dagster.kinds.history.small_files import with_fewer_files
from seeknal_dagster.kinds.history.surrogates import Surrogates
from seeknal_dagster.kinds.history.undated import UndatedLoad
from seeknal_dagster.kinds.history.workspace import Rows, Workspace
from seeknal_dagster.kinds.spec import Output
from seeknal_dagster.warehouse.records import Table

if TYPE_CHECKING:
    from seeknal_dagster.kinds.context import BuildContext

_MAY_CHANGE = {"track", "deletes", "allow_empty", "keys"}
_NAMES_AND_SELECTS = re.compile(r'"[^"\n]*"|\bselect\b', re.IGNORECASE)
_PICKS_ROWS = re.compile(r"\b(limit|(table)?sample|distinct|qualify)\b", re.IGNORECASE)
_GIVEN_DAY = "the day of the load"


class HistoryLoad:
    def __init__(
        self, context: BuildContext, write: Write, scd: Scd | None, key: SurrogateKey | None
    ) -> None:
        self.context, self.write, self.work = context, write, Workspace(context)
        self.scd = scd or (Scd(type=1, keys=write.keys) if write.keys else None)
        options = self.scd and self.scd.model_dump(exclude=_MAY_CHANGE, exclude_defaults=True)
        keys = sorted(name.lower() for name in self.scd.keys) if self.scd else write.mode
        shape = digest([options, keys])
        saved = context.previous.memory.get("history") if context.previous else None
        self.memory = Memory.model_validate(saved) if saved else Memory(shape=shape)
        if self.memory.shape != shape:
            raise BuildError(
                "The `type`, `keys`, `mode` or column names of the history have changed. "
                + self.work.reset
            )
        self.surrogates = Surrogates(self.work, key, self.memory.keys)
        self.parameters = dict(context.load.parameters)
        if self.scd and (day := context.run.given_day):
            self.parameters[_GIVEN_DAY] = day.isoformat()

    def run(self, query: str) -> Output:
        node_id, scd = self.context.node.id, self.scd
        if scd:
            loaded = self._merge(scd, query)
        elif self.write.mode == "append":
            loaded = self._append(query)
        else:
            keyed = self.surrogates.added_to(f"SELECT * FROM {self.work.named(query).source}")
            loaded = Loaded(Kept(current=self.work.store(keyed)))
        current, closed = loaded.kept.current, loaded.kept.closed
        assert current is not None
        tables = {node_id: followed_by(closed, current) if scd and scd.type == 2 else current}
        if scd and scd.type == 4 and closed:
            shown = tuple(c for c in current.columns if c.name != scd.effective_column)
            tables[node_id] = replace(current, columns=shown)
            tables[f"{node_id}_{scd.history_suffix}"] = closed
        memory = self.memory.model_copy(update={"now": loaded.kept, "keys": self.surrogates.keys})
        return Output(
            tables=tables,
            artifacts={file: file for file in memory.files()},
            memory={"history": memory.model_dump(mode="json")},
            metrics={f"rows_{name}": count for name, count in loaded.counts.items()},
        )

    def _merge(self, scd: Scd, query: str) -> Loaded:
        work, memory = self.work, self.memory
        # The batch is read more than once, so one that could differ each time is stored first.
        is_stable = not may_vary(_NAMES_AND_SELECTS.sub("", query)) and not _PICKS_ROWS.search(
            query
        )
        batch = work.named(query) if is_stable else work.read(self.context.store(query))

        def load(kept: Kept, at: datetime) -> Loaded:
            dimension = Dimension(work, scd, self.surrogates, kept, batch, at)
            if scd.effective:
                return DatedLoad(dimension, scd.effective).run()
            return UndatedLoad(dimension, self.write).run()

        if memory.last and self._is_repeat(memory.last):
            again = load(memory.before, memory.last.instant)
            return again if self._differs(again.kept) else replace(again, kept=memory.now)
        at, kept = self._instant(), with_fewer_files(work, memory.now)
        self._remember(at, kept)
        return load(kept, at)

    def _differs(self, again: Kept) -> bool:
        """Whether the same load gave other rows this time, as it may after an edit."""
        now, work = self.memory.now, self.work
        for old, new in ((now.current, again.current), (now.observed, again.observed)):
            if old and new and old.version != new.version:
                if (old.rows, old.columns) != (new.rows, new.columns):
                    return True
                one, other = work.read(old).source, work.read(new).source
                if work.has(f"(SELECT * FROM {one} EXCEPT ALL SELECT * FROM {other})"):
                    return True
        return now.tracked != again.tracked

    def _append(self, query: str) -> Loaded:
        work, memory = self.work, self.memory
        batch = self.context.store(query)
        is_repeat = memory.last is not None and self._is_repeat(memory.last, batch)
        kept = memory.before if is_repeat else with_fewer_files(work, memory.now)
        self._remember(self._now(), kept, batch)
        rows = Rows(work.read(batch).source, batch.columns)
        columns = combined_columns(work, kept.columns, [kept.current], rows)
        if columns != batch.columns or self.surrogates.columns:
            widened = f"SELECT * FROM {work.shaped(rows, columns)} AS batch"
            batch = work.store(self.surrogates.added_to(widened, load=kept.loads + 1))
        after = Kept(
            loads=kept.loads + 1, columns=columns, current=followed_by(kept.current, batch)
        )
        return Loaded(after, {"inserted": batch.rows})

    def _is_repeat(self, last: LastLoad, batch: Table | None = None) -> bool:
        """A parameter that only one of the two loads uses came with an edit, and does not count."""
        if any(last.parameters.get(name, now) != now for name, now in self.parameters.items()):
            return False
        if _GIVEN_DAY in self.parameters and _GIVEN_DAY not in last.parameters:
            return False
        if self.context.load.data and last.data:
            return self.context.load.data == last.data
        if batch is None or batch.version == last.batch:
            return batch is not None
        return self._is_last_batch(batch)

    def _is_last_batch(self, batch: Table) -> bool:
        """A database or a GROUP BY may give the same rows in another order."""
        work, now, before = self.work, self.memory.now.current, self.memory.before.current
        if now is None or batch.rows != now.rows - (before.rows if before else 0):
            return False
        earlier = set(before.files if before else ())
        last = replace(now, files=tuple(file for file in now.files if file not in earlier))
        if not (last.files and set(batch.columns) <= set(last.columns)):
            return not batch.rows
        old, new = work.shaped(last, batch.columns), work.read(batch).source
        return not work.has(f"(SELECT * FROM {new} EXCEPT ALL SELECT * FROM {old} AS old)")

    def _remember(self, at: datetime, before: Kept, batch: Table | None = None) -> None:
        data, version = self.context.load.data, batch.version if batch else None
        last = LastLoad(data=data, parameters=self.parameters, instant=at, batch=version)
        self.memory = self.memory.model_copy(update={"last": last, "before": before})

    def _now(self) -> datetime:
        run = self.context.run
        return (run.scheduled_at or run.now).astimezone(UTC).replace(tzinfo=None)

    def _instant(self) -> datetime:
        run, newest = self.context.run, self.memory.now.newest
        day = None if run.scheduled_at else run.given_day
        at = datetime.combine(day, time()) if day else self._now()
        if newest is None or at > newest:
            return at
        if day and day < newest.date():
            raise BuildError(
                f"This load is dated {day}, before the newest version, of {newest}. Give a later "
                f"`--date`, or give `scd` an `effective` column. {self.work.reset}"
            )
        # A second load on one day, or a run that was overtaken by a later one.
        return newest + timedelta(microseconds=1)
