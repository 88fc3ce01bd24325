"""How an environment's tables differ from production's."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Literal

from seeknal_dagster.engines.duckdb import DuckDBEngine
from seeknal_dagster.engines.session import Session
from seeknal_dagster.project.settings import Settings
from seeknal_dagster.sqltext import quote_identifier
from seeknal_dagster.warehouse.records import Table
from seeknal_dagster.warehouse.state import State
from seeknal_dagster.warehouse.tables import scan
from seeknal_dagster.warehouse.warehouse import Warehouse


@dataclass(frozen=True)
class TableDifference:
    table_id: str
    status: Literal["added", "changed"]
    production_rows: int
    rows: int
    rows_added: int
    rows_removed: int
    """Rows are compared on the columns that both sides have."""
    columns_added: dict[str, str]
    columns_removed: dict[str, str]
    columns_retyped: dict[str, tuple[str, str]]


def compare(settings: Settings, warehouse: Warehouse, state: State) -> Iterator[TableDifference]:
    before, after = _tables(state.production), _tables(state)
    engine = DuckDBEngine(settings.timezone, settings.duckdb, warehouse.scratch_folder)
    with closing(engine), engine.session() as session:
        for id, new in sorted(after.items()):
            if id not in before:
                yield TableDifference(
                    id, "added", 0, new.rows, new.rows, 0, dict(new.columns), {}, {}
                )
            elif before[id].version != new.version:
                yield _difference(session, warehouse, id, before[id], new)


def _tables(state: State) -> dict[str, Table]:
    return {id: t for build in state.visible_builds().values() for id, t in build.tables.items()}


def _difference(
    session: Session, warehouse: Warehouse, table_id: str, old: Table, new: Table
) -> TableDifference:
    was, now = dict(old.columns), dict(new.columns)
    retyped = {
        name: (was[name], now[name]) for name in now if was.get(name, now[name]) != now[name]
    }
    shared = ", ".join(
        f"CAST({quote_identifier(name)} AS VARCHAR)" if name in retyped else quote_identifier(name)
        for name in now
        if name in was
    )
    old_rows, new_rows = (f"SELECT {shared or 1} FROM ({scan(warehouse, t)})" for t in (old, new))
    added = session.count(f"{new_rows} EXCEPT ALL {old_rows}")
    return TableDifference(
        table_id,
        "changed",
        production_rows=old.rows,
        rows=new.rows,
        rows_added=added,
        rows_removed=old.rows - (new.rows - added),
        columns_added={name: type for name, type in now.items() if name not in was},
        columns_removed={name: type for name, type in was.items() if name not in now},
        columns_retyped=retyped,
    )
