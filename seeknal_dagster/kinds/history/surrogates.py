"""Giving rows surrogate keys that last."""

from collections.abc import Sequence

from seeknal_dagster.components.history.surrogate_key import SurrogateKey
from seeknal_dagster.errors import BuildError
from seeknal_dagster.kinds.history.columns import combined_columns
from seeknal_dagster.kinds.history.memory import KeyMap, followed_by
from seeknal_dagster.kinds.history.workspace import Rows, Workspace, names, same
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import quote_identifier as quote

_ORDINAL, _LOAD, _KEY = "__ordinal", "__load", "__key"


class Surrogates:
    def __init__(self, work: Workspace, step: SurrogateKey | None, keys: KeyMap | None) -> None:
        self.work, self.step, self.keys = work, step, keys

    @property
    def columns(self) -> list[Column]:
        if self.step is None:
            return []
        return [Column(self.step.column, "VARCHAR" if self.step.strategy == "uuid" else "BIGINT")]

    def added_to(self, query: str, row_identity: Sequence[str] = (), load: int = 0) -> str:
        """The rows with their keys. Appended rows of different loads are different rows."""
        step, work = self.step, self.work
        if step is None:
            return query
        rows = work.read(work.store(query))
        every = [name for name, _ in rows.columns]
        identity = list(step.keys or row_identity or step.order_by or every)
        # Rows that nothing else tells apart are told apart by counting them.
        counted = f"row_number() OVER (PARTITION BY {names(identity)} ORDER BY {names(every)})"
        ordinal, load = ("1", 0) if step.keys or row_identity else (counted, load)
        marked = f"(SELECT *, {ordinal} AS {_ORDINAL}, {load} AS {_LOAD} FROM {rows.source})"

        wanted = {name.lower() for name in identity}
        own = [column for column in rows.columns if column.name.lower() in wanted]
        keys = self._extended(step, Rows(marked, tuple(own)), is_declared=ordinal == "1")
        on = same([*identity, _ORDINAL, _LOAD], "r", "k")
        return (
            f"SELECT {names(every, 'r')}, k.{_KEY} AS {quote(step.column)}"
            f" FROM {marked} AS r JOIN {work.read(keys.table).source} AS k ON {on}"
        )

    def _extended(self, step: SurrogateKey, rows: Rows, *, is_declared: bool) -> KeyMap:
        work, identity = self.work, tuple(sorted(name.lower() for name, _ in rows.columns))
        given, known = (self.keys.given, self.keys.table) if self.keys else (0, None)
        if self.keys and self.keys.identity != identity:
            if is_declared:
                raise BuildError(f"What the surrogate key stands for has changed. {work.reset}")
            known = None
        columns = combined_columns(work, known.columns[:-3] if known else (), [known], rows)
        columns += (Column(_ORDINAL, "BIGINT"), Column(_LOAD, "BIGINT"))
        matched = [name for name, _ in columns]
        typed = ", ".join(f"CAST(r.{quote(n)} AS {type}) AS {quote(n)}" for n, type in columns)
        orders = [f"min(r.{quote(name)})" for name in step.order_by]
        order = ", ".join(
            f"{sql} NULLS FIRST" for sql in (*orders, *(f"r.{quote(n)}" for n in matched))
        )
        key = f"{given} + row_number() OVER (ORDER BY {order})"
        unknown = (
            f"FROM {rows.source} AS r ANTI JOIN {work.shaped(known, columns)} AS k"
            f" ON {same(matched, 'r', 'k')} GROUP BY {names(matched, 'r')}"
        )
        if step.strategy == "uuid":  # It has no translation, but reads alike in both dialects.
            found = work.context.from_duckdb(f"SELECT {typed} {unknown}")
            new = work.context.store(f"SELECT *, CAST(uuid() AS STRING) AS {_KEY} FROM ({found})")
        else:
            new = work.store(f"SELECT {typed}, {key} AS {_KEY} {unknown}")
        self.keys = KeyMap(identity=identity, table=followed_by(known, new), given=given + new.rows)
        return self.keys
