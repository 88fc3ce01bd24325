"""Which class reads or writes each type. A module is imported only if a project uses it."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from seeknal_dagster.connectors.connector import SourceConnector, TargetConnector
from seeknal_dagster.connectors.unsupported import UnsupportedSource, UnsupportedTarget

DATABASES = {
    "duckdb": "databases.duckdb_file:DuckDBSource",
    "mariadb": "databases.mysql:MySQLSource",
    "mysql": "databases.mysql:MySQLSource",
    "postgres": "databases.postgresql:PostgreSQLSource",
    "postgresql": "databases.postgresql:PostgreSQLSource",
    "sqlite": "databases.sqlite:SQLiteSource",
    "starrocks": "databases.mysql:MySQLSource",
}
SOURCES = {
    **DATABASES,
    "csv": "files.connector:FileSource",
    "delta": "lakehouse.delta.connectors:DeltaSource",
    "excel": "excel.connector:ExcelSource",
    "hive": "files.connector:FileSource",
    "iceberg": "lakehouse.iceberg.connectors:IcebergSource",
    "json": "files.connector:FileSource",
    "jsonl": "files.connector:FileSource",
    "parquet": "files.connector:FileSource",
}
TARGETS = {
    "delta": "lakehouse.delta.connectors:DeltaTarget",
    "duckdb": "databases.duckdb_file:DuckDBTarget",
    "iceberg": "lakehouse.iceberg.connectors:IcebergTarget",
    "postgres": "databases.postgresql:PostgreSQLTarget",
    "postgresql": "databases.postgresql:PostgreSQLTarget",
}


def source_connector(type: str, table: str | None, params: Mapping[str, Any]) -> SourceConnector:
    if type not in SOURCES:
        return UnsupportedSource(type=type, supported=tuple(SOURCES))
    options = {**params, "type": type, "table": table, "table_param": params.get("table")}
    connector: SourceConnector = _load(SOURCES[type]).model_validate(options)
    return connector


def target_connector(type: str, options: Mapping[str, Any]) -> TargetConnector:
    if type not in TARGETS:
        return UnsupportedTarget(type=type, table=str(options["table"]), supported=tuple(TARGETS))
    connector: TargetConnector = _load(TARGETS[type]).model_validate({**options, "type": type})
    return connector


def _load(name: str) -> Any:
    return resolve_name(f"{__package__}.{name}")
