"""What dated and undated loads of a keyed table share."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from seeknal_dagster.components.history.scd import Scd
from seeknal_dagster.errors import BuildError, did_you_mean
from seeknal_dagster.kinds.history.columns import combined_columns
from seeknal_dagster.kinds.history.memory import Kept
from seeknal_dagster.kinds.history.patching import patched
from seeknal_dagster.kinds.history.surrogates import Surrogates
from seeknal_dagster.kinds.history.workspace import Rows, Workspace, listed, names, same
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import quote_identifier as quote
from seeknal_dagster.warehouse.records import Table

_FOREVER = 2**31 - 1


@dataclass(frozen=True)
class Loaded:
    kept: Kept
    counts: dict[str, int] = field(default_factory=dict)


class Dimension:
    """One batch against one state. Closed rows stay in their files."""

    def __init__(
        self,
        work: Workspace,
        scd: Scd,
        surrogates: Surrogates,
        kept: Kept,
        batch: Rows,
        at: datetime,
    ) -> None:
        self.work, self.scd, self.surrogates = work, scd, surrogates
        self.kept, self.batch, self.at = kept, batch, at
        self.instant = f"TIMESTAMP '{at.isoformat(' ', 'microseconds')}'"
        self.columns = combined_columns(work, kept.columns, [kept.current, kept.closed], batch)
        self.keys = self.spelled(scd.keys)
        self.values = [n for n in self.spelled([n for n, _ in batch.columns]) if n not in self.keys]
        untracked = self.spelled([scd.effective] if scd.effective else [])
        chosen = self.spelled(scd.track) or self.values
        self.tracked = [name for name in self.values if name in chosen and name not in untracked]

        self.load = kept.loads + 1
        self.tracking = {name: (a, min(b, kept.loads)) for name, (a, b) in kept.tracked.items()}
        for name in self.tracked:
            self.tracking[name] = self.tracking.get(name, (self.load,))[0], _FOREVER
        self.start = scd.start_column if scd.type == 2 else scd.effective_column
        self.keeps_versions = scd.type in (2, 4)
        self.closes = scd.deletes == "close"

    def spelled(self, given: Sequence[str]) -> list[str]:
        """The stored spelling of columns of the batch."""
        stored = {name.lower(): name for name, _ in self.columns}
        held = [name.lower() for name, _ in self.batch.columns]
        for name in given:
            if name.lower() not in held:
                raise BuildError(f"The load has no column '{name}'.{did_you_mean(name, held)}")
        return [stored[name.lower()] for name in given]

    @property
    def carried(self) -> list[Column]:
        """The columns of a current row, apart from its surrogate key and those that are fixed."""
        if self.scd.type == 3:
            prefix = self.scd.previous_prefix
            kept = [Column(prefix + n, type) for n, type in self.columns if n in self.tracking]
            return [*self.columns, *kept]
        return [*self.columns, *([Column(self.start, "TIMESTAMP")] if self.keeps_versions else [])]

    @property
    def stored(self) -> list[Column]:
        return [*self.carried, *self.surrogates.columns]

    @property
    def is_reshaped(self) -> bool:
        """Whether the stored rows must be rewritten for their columns' sake."""
        current = self.kept.current
        return current is None or not set(self.stored) <= set(current.columns)

    def refuse_emptying(self) -> None:
        would_close = self.closes and self.kept.current and self.kept.current.rows
        if would_close and not self.scd.allow_empty and not self.work.has(self.batch.source):
            raise BuildError("An empty input would close every row. If meant, set `allow_empty`.")

    def with_keys(self, rows: str, keys: str) -> str:
        """A subquery for the rows whose key is in `keys`."""
        return f"(SELECT o.* FROM {rows} AS o SEMI JOIN {keys} AS a ON {same(self.keys, 'o', 'a')})"

    def without_keys(self, rows: str, keys: str) -> str:
        return f"(SELECT o.* FROM {rows} AS o ANTI JOIN {keys} AS a ON {same(self.keys, 'o', 'a')})"

    def keyed(self, query: str) -> str:
        identity = [*self.keys, *([self.start] if self.keeps_versions else [])]
        return self.surrogates.added_to(query, identity)

    def store_current(self, fresh: str, affected: str | None) -> Table:
        """`fresh` has the carried columns, and takes the place of the rows of the affected keys."""
        work, current = self.work, self.kept.current
        if current and not set(self.surrogates.columns) <= set(current.columns):
            every = self.keyed(self._with_unaffected(fresh, affected, self.carried))
            return work.store(self._as_current(every))
        fresh = self.keyed(fresh)
        if current and affected:
            table = patched(self, current, affected, self._as_current(fresh))
            if table:
                return table
        return work.store(self._as_current(self._with_unaffected(fresh, affected, self.stored)))

    def _as_current(self, query: str) -> str:
        items = [(name, quote(name)) for name, _ in self.stored]
        if self.scd.type == 2:
            items += [
                (self.scd.end_column, "CAST(NULL AS TIMESTAMP)"),
                (self.scd.current_column, "true"),
            ]
        return f"SELECT {listed(items)} FROM ({query}) AS merged"

    def closed_rows(self, rows: str, end: str) -> str:
        """`rows` has the stored columns."""
        items = [(name, quote(name)) for name, _ in self.stored] + [(self.scd.end_column, end)]
        items += [(self.scd.current_column, "false")] if self.scd.type == 2 else []
        return f"SELECT {listed(items)} FROM {rows} AS ended"

    def after(self, **changes: object) -> Kept:
        changes |= {"loads": self.load, "columns": self.columns, "tracked": self.tracking}
        return self.kept.model_copy(update=changes)

    def _with_unaffected(self, fresh: str, affected: str | None, columns: list[Column]) -> str:
        every = [name for name, _ in columns]
        new = f"SELECT {names(every)} FROM ({fresh}) AS fresh"
        if affected is None or self.kept.current is None:
            return new
        others = self.without_keys(self.work.shaped(self.kept.current, columns), affected)
        return f"SELECT * FROM {others} AS o UNION ALL {new}"
