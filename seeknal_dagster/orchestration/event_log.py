"""Dagster's SQLite event log, without a new SQLAlchemy engine for every statement.

The stock storage spends half of a run of small assets opening connections. This one uses the same
files and schema, so either can be switched to at any time. It is the only code here that relies
on Dagster's private names, and it is used only when `dagster.yaml` names it.
"""

import os
from collections import OrderedDict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import dagster as dg
import sqlalchemy
from dagster._core.storage.event_log import SqliteEventLogStorage
from dagster._core.storage.sqlite import SQLITE_BUSY_TIMEOUT_SECONDS

_MOST_OPEN_SHARDS = 8


class PooledEventLogStorage(SqliteEventLogStorage):
    def __init__(self, base_dir: str | None = None, inst_data: Any = None) -> None:
        self._chosen_dir, self._inst_data = base_dir, inst_data
        self._engines: OrderedDict[str, sqlalchemy.Engine] = OrderedDict()
        self._schema: set[str] = set()
        """The tables, columns and indexes found. Dagster asks for each asset, and drops none."""

    @classmethod
    def config_type(cls) -> Any:
        return {"base_dir": dg.Field(dg.StringSource, is_required=False)}

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> Self:
        return cls(inst_data=inst_data, **config_value)

    def register_instance(self, instance: dg.DagsterInstance) -> None:
        # Only the instance knows its home, which is what lets one dagster.yaml serve any.
        default = Path(instance.root_directory, "history", "runs")
        super().__init__(self._chosen_dir or str(default), self._inst_data)
        super().register_instance(instance)

    def has_table(self, table_name: str) -> bool:
        if table_name not in self._schema and super().has_table(table_name):
            self._schema.add(table_name)
        return table_name in self._schema

    def _has_asset_key_col_on_connection(self, conn: Any, column_name: str) -> bool:
        name = f"asset_keys.{column_name}"
        if name not in self._schema and super()._has_asset_key_col_on_connection(conn, column_name):
            self._schema.add(name)
        return name in self._schema

    def has_secondary_index(self, name: str) -> bool:
        if name not in self._schema and super().has_secondary_index(name):
            self._schema.add(name)
        return name in self._schema

    def _get_latest_materialization_records(
        self, raw_asset_rows: Any
    ) -> Mapping[dg.AssetKey, dg.EventLogRecord | None]:
        """The stock method also runs a query for old and wiped rows, even when there are none."""
        stored = [_stored_record(row["last_materialization"]) for row in raw_asset_rows]
        if None in stored or any(row["asset_details"] for row in raw_asset_rows):
            return super()._get_latest_materialization_records(raw_asset_rows)
        return {record.asset_key: record for record in stored if record and record.asset_key}

    def store_event(self, event: dg.EventLogEntry) -> None:
        super().store_event(event)
        # The UI follows a run by watching this file, and an open connection writes only its WAL.
        with suppress(FileNotFoundError):
            os.utime(self.path_for_shard(event.run_id))

    def wipe(self) -> None:
        self._close_engines()
        super().wipe()

    def dispose(self) -> None:
        super().dispose()
        self._close_engines()

    @contextmanager
    def _connect(self, shard: str) -> Iterator[sqlalchemy.Connection]:
        with self._db_lock, self._engine(shard).begin() as connection:
            yield connection

    def _engine(self, shard: str) -> sqlalchemy.Engine:
        if shard not in self._engines:
            engine = sqlalchemy.create_engine(
                self.conn_string_for_shard(shard),
                poolclass=sqlalchemy.StaticPool,
                connect_args={"timeout": SQLITE_BUSY_TIMEOUT_SECONDS, "check_same_thread": False},
            )
            if shard not in self._initialized_dbs:
                self._initdb(engine)
                self._initialized_dbs.add(shard)
            self._engines[shard] = engine
            if len(self._engines) > _MOST_OPEN_SHARDS:
                self._engines.popitem(last=False)[1].dispose()
        self._engines.move_to_end(shard)
        return self._engines[shard]

    def _close_engines(self) -> None:
        with self._db_lock:
            while self._engines:
                self._engines.popitem()[1].dispose()


@lru_cache(maxsize=128)  # Each of an asset's children asks for it.
def _stored_record(text: str | None) -> dg.EventLogRecord | None:
    value = dg.deserialize_value(text) if text else None
    return value if isinstance(value, dg.EventLogRecord) else None
