"""The classes with which an undecorated function describes the feature group that it builds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from seeknal_dagster.pipeline.runtime.running import current_or_none


@dataclass
class Entity:
    name: str
    join_keys: Sequence[str] | None = None
    description: str | None = None


@dataclass
class Materialization:
    event_time_col: str | None = None
    ttl_days: int | None = None
    """How old a row may be and still answer a point-in-time read."""
    offline: bool | None = None
    online: bool | None = None


@dataclass
class FeatureGroupDuckDB:
    name: str
    entity: Entity | None = None
    materialization: Materialization | None = None
    description: str | None = None
    owner: str | None = None
    tags: Sequence[str] = ()
    project: str | None = None
    dataframe: Any = field(default=None, repr=False)
    features: Any = None
    """Documentation. It never selects or casts."""

    def __post_init__(self) -> None:
        if running := current_or_none():
            running.groups[self.name.strip()] = self

    def set_dataframe(self, dataframe: Any) -> Self:
        self.dataframe = dataframe
        return self

    def set_features(self, features: Any = None) -> Self:
        self.features = features
        return self

    def write(self, *arguments: Any, **options: Any) -> Self:
        """Has nothing to do: the rows are stored once the function has returned."""
        return self
