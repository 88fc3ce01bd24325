"""One load of a dimension. Current rows are rewritten; closed rows stay in their own files."""

from dataclasses import replace
from datetime import UTC, datetime, time
from typing import TYPE_CHECKING

from seeknal_dagster.components.history.columns import combined_columns
from seeknal_dagster.components.history.scd import Scd
from seeknal_dagster.components.steps.table import refuse_repeated
from seeknal_dagster.digests import digest
from seeknal_dagster.errors import BuildError
from seeknal_dagster.kinds.spec import Output
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import quote_string
from seeknal_dagster.warehouse.records import Table

if TYPE_CHECKING:
    from seeknal_dagster.kinds.context import BuildContext


class DimensionLoad:
    """In its SQL, `o` is a stored current row and `n` is a row of the load."""

    def __init__(self, scd: Scd, context: "BuildContext", query: str, reset: str) -> None:
        self.scd, self.context, self.session = scd, context, context.as_duckdb
        self.quote = self.session.identifier
        self.reset = reset
        previous = context.previous
        self.memory = previous.memory.get("scd", {}) if previous else {}
        self.stored = previous.tables if previous and self.memory else {}
        self.shape = scd.model_dump(mode="json", exclude={"track", "deletes", "allow_empty"})
        if self.memory and self.memory["shape"] != self.shape:
            raise BuildError(
                f"The `type`, `keys` or column names of the history have changed. {self.reset}"
            )
        day = context.run.given_day
        at = datetime.combine(day, time(), UTC) if day else context.run.now.astimezone(UTC)
        self.at = at.replace(tzinfo=None).isoformat(" ", "microseconds")
        self.instant = f"TIMESTAMP {quote_string(self.at)}"
        self.start = scd.start_column if scd.type == 2 else scd.effective_column

        self.batch = context.store(query)
        given = self.batch.columns
        known = [Column(*column) for column in self.memory.get("columns", ())]
        self.columns = combined_columns(known, given, self.reset)
        loaded = {column.name.lower() for column in given}
        keys, track = ({name.lower() for name in names} for names in (scd.keys, scd.track))
        self.values = [c.name for c in self.columns if c.name.lower() in loaded - keys]
        self.keys = [c.name for c in self.columns if c.name.lower() in keys]
        if missing := keys - loaded:
            raise BuildError(f"The load lacks the key column {', '.join(sorted(missing))}.")
        self.tracked = [name for name in self.values if not track or name.lower() in track]
        self.with_previous = list(dict.fromkeys([*self.memory.get("tracked", ()), *self.tracked]))

    def run(self) -> Output:
        scd, node_id = self.scd, self.context.node.id
        self._check()
        counts = {"inserted": self.batch.rows, "changed": 0, "closed": 0, "unchanged": 0}
        gone = "n.__step_row IS NULL" if scd.deletes == "close" else "false"
        both = "n.__step_row AND o.__step_row"
        if self.stored:
            differs = self._differs(self.values)
            tests = ["o.__step_row IS NULL", f"{both} AND {differs}", gone]
            tests.append(f"o.__step_row AND NOT ({gone}) AND NOT coalesce({tests[1]}, false)")
            items = ", ".join(f"count(*) FILTER (WHERE {test})" for test in tests)
            found = self.session.rows(f"SELECT {items} FROM {self._joined()}")[0]
            counts = dict(zip(counts, found, strict=True))
        metrics: dict[str, int | float | str] = {f"rows_{k}": n for k, n in counts.items()}
        columns = [list(column) for column in self.columns]
        moved = counts["inserted"] + counts["changed"] + counts["closed"]
        if self.stored and not moved and columns == self.memory["columns"]:
            tables = {id: self.stored[id] for id in self._table_ids()}
            return Output(tables=tables, memory={"scd": self.memory}, metrics=metrics)

        renewed = f"coalesce({both} AND {self._differs(self.tracked)}, false)"
        items = self._current_items(renewed)
        current = self._store(f"SELECT {items} FROM {self._joined()} WHERE NOT ({gone})")
        tables = {node_id: current}
        if scd.type in (2, 4):
            closed = self._closed(f"{renewed} OR {gone}")
            if scd.type == 2:
                tables[node_id] = _followed_by(closed, current)
            else:
                tables[self._table_ids()[1]] = closed
        memory = {
            "shape": self.shape,
            "columns": columns,
            "tracked": self.with_previous,
            "at": self.at,
            "current_rows": current.rows,
            "current_files": len(current.files),
        }
        return Output(tables=tables, memory={"scd": memory}, metrics=metrics)

    def _store(self, query: str) -> Table:
        return self.context.store(self.context.from_duckdb(query))

    def _table_ids(self) -> list[str]:
        node_id = self.context.node.id
        return [node_id, *(f"{node_id}_{suffix}" for suffix in self.scd.side_tables())]

    def _check(self) -> None:
        scd = self.scd
        if scd.type in (2, 4) and self.at < self.memory.get("at", ""):
            raise BuildError(
                f"This load is dated {self.at}, before the newest version, {self.memory['at']}. "
                f"Give a later `--date`. {self.reset}"
            )
        if self.stored and scd.deletes == "close" and not (self.batch.rows or scd.allow_empty):
            raise BuildError("An empty input would close every row. If meant, set `allow_empty`.")
        keys = ", ".join(map(self.quote, self.keys))
        repeated = self.session.rows(
            f"SELECT {keys} FROM ({self.context.scan(self.batch)}) "
            f"GROUP BY {keys} HAVING count(*) > 1 LIMIT 5"
        )
        if repeated:
            raise BuildError(
                f"The load holds a key ({', '.join(self.keys)}) more than once: "
                f"{', '.join(map(str, repeated))}. Deduplicate it first."
            )

    def _differs(self, names: list[str]) -> str:
        tests = [f"o.{name} IS DISTINCT FROM n.{name}" for name in map(self.quote, names)]
        return f"({' OR '.join(tests) or 'false'})"

    def _added(self) -> list[Column]:
        """The columns that a current row carries from one load to the next, besides the input's."""
        if self.scd.type == 3:
            kept = (c for c in self.columns if c.name in self.with_previous)
            return [Column(self.scd.previous_prefix + c.name, c.type) for c in kept]
        return [] if self.scd.type == 1 else [Column(self.start, "TIMESTAMP")]

    def _side(self, table: Table | None, columns: list[Column]) -> str:
        held = {column.name.lower() for column in table.columns} if table else set()
        items = ", ".join(
            f"CAST({self.quote(name) if name.lower() in held else 'NULL'} AS {type}) "
            f"AS {self.quote(name)}"
            for name, type in columns
        )
        source = f"FROM ({self.context.scan(table)})" if table else "WHERE false"
        return f"(SELECT {items}, true AS __step_row {source})"

    def _joined(self) -> str:
        old = self.stored.get(self.context.node.id)
        if old:
            old = replace(old, files=old.files[-self.memory["current_files"] :])
        columns = [*self.columns, *self._added()]
        refuse_repeated(column.name for column in columns)
        on = " AND ".join(f"o.{k} IS NOT DISTINCT FROM n.{k}" for k in map(self.quote, self.keys))
        new = self._side(self.batch, self.columns)
        return f"{new} AS n FULL JOIN {self._side(old, columns)} AS o ON {on}"

    def _current_items(self, renewed: str) -> str:
        scd, quote, items = self.scd, self.quote, []
        for name, _ in self.columns:
            side = "n" if name in (*self.keys, *self.values) else "o"
            sql = f"CASE WHEN n.__step_row THEN {side}.{quote(name)} ELSE o.{quote(name)} END"
            if side == "o" and scd.type in (2, 4):  # The input no longer has the column.
                sql = f"CASE WHEN NOT {renewed} THEN o.{quote(name)} END"
            items.append((name, sql))
        if scd.type == 3:
            for name in self.with_previous:
                previous = scd.previous_prefix + name
                moves = f"n.__step_row AND {self._differs([name] if name in self.tracked else [])}"
                sql = f"CASE WHEN {moves} THEN o.{quote(name)} ELSE o.{quote(previous)} END"
                items.append((previous, sql))
        elif scd.type != 1:
            begins = f"o.__step_row IS NULL OR {renewed}"
            sql = f"CASE WHEN {begins} THEN {self.instant} ELSE o.{quote(self.start)} END"
            items.append((self.start, sql))
        if scd.type == 2:
            items += [(scd.end_column, "CAST(NULL AS TIMESTAMP)"), (scd.current_column, "true")]
        return self._listed(items)

    def _listed(self, items: list[tuple[str, str]]) -> str:
        refuse_repeated(name for name, _ in items)
        return ", ".join(f"{sql} AS {self.quote(name)}" for name, sql in items)

    def _closed(self, ends: str) -> Table:
        scd = self.scd
        items = [(name, f"o.{self.quote(name)}") for name, _ in (*self.columns, *self._added())]
        items.append((scd.end_column, self.instant))
        if scd.type == 2:
            items.append((scd.current_column, "false"))
        # A version that began at this instant was never true for any time, so it is replaced.
        lasted = f"o.{self.quote(self.start)} < {self.instant}" if self.stored else "false"
        closed = self._store(
            f"SELECT {self._listed(items)} FROM {self._joined()} WHERE {lasted} AND ({ends})"
        )
        if not self.stored:
            return closed
        earlier = self.stored[self._table_ids()[-1]]
        if scd.type == 2:
            files = earlier.files[: -self.memory["current_files"]]
            earlier = replace(earlier, files=files, rows=earlier.rows - self.memory["current_rows"])
        return _followed_by(earlier, closed)


def _followed_by(first: Table, last: Table) -> Table:
    version = digest([first.version, last.version])
    return Table((*first.files, *last.files), last.columns, first.rows + last.rows, version)
