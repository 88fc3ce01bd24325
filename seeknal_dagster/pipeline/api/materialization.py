"""The objects that a decorator's `materialization` may be, each a spelling of a mapping."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from pathlib import PurePath
from types import SimpleNamespace
from typing import Any


@dataclass
class OfflineConfig:
    format: str = "parquet"
    partition_by: Any = None


@dataclass
class OnlineConfig:
    enabled: bool = False
    ttl_seconds: int | None = None


@dataclass
class IcebergTable:
    namespace: str
    name: str
    catalog: str | None = None

    def __str__(self) -> str:
        return ".".join(filter(None, (self.catalog, self.namespace, self.name)))


@dataclass
class Materialization:
    offline: OfflineConfig | bool | None = None
    online: OnlineConfig | bool | None = None
    table: IcebergTable | str | None = None
    event_time_col: str | None = None
    ttl_days: int | None = None


class MaterializationConfig(SimpleNamespace):
    """Takes the keys of an entry of `materializations`."""

    def __init__(
        self, enabled: bool | None = None, table: Any = None, mode: Any = None, **keys: Any
    ) -> None:
        super().__init__(enabled=enabled, table=table, mode=mode, **keys)


def plain(value: Any) -> Any:
    """A decorator's argument as a manifest can hold it, the same in every process."""
    if isinstance(value, Enum):
        return plain(value.value)
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, IcebergTable | PurePath | Decimal | date | time | timedelta):
        return str(value)
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(plain, value), key=str)
    if isinstance(value, MaterializationConfig):
        return given(vars(value))
    if is_dataclass(value) and not isinstance(value, type):
        return given({field.name: getattr(value, field.name) for field in fields(value)})
    return f"<{getattr(value, '__qualname__', type(value).__qualname__)}>"


def given(keys: Mapping[str, Any]) -> dict[str, Any]:
    return {key: plain(value) for key, value in keys.items() if value is not None}
