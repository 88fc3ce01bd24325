"""What the targets that write to a database share."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, NonNegativeInt, model_validator

from seeknal_dagster.connectors.connector import TargetConnector
from seeknal_dagster.connectors.databases.connection import Connected
from seeknal_dagster.connectors.databases.database import dotted_name, name_parts
from seeknal_dagster.models import Lowered, Many

_SYNONYMS = {"overwrite": "full", "replace": "full", "upsert": "upsert_by_key"}

Mode = Annotated[
    Literal["full", "incremental_by_time", "upsert_by_key", "append"],
    BeforeValidator(lambda mode: _SYNONYMS.get(str(mode), mode)),
    Lowered,
]


class DatabaseTarget(TargetConnector, Connected):
    mode: Mode = "full"
    create_table: bool = True
    """Whether the schema and the table are made when they are missing."""
    unique_keys: Many[str] = ()
    time_column: str | None = None
    lookback: NonNegativeInt = 0
    """Has no effect: rows older than the batch stay, since nothing would put them back."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.mode == "upsert_by_key" and not self.unique_keys:
            raise ValueError("The mode `upsert_by_key` needs `unique_keys`.")
        if self.mode == "incremental_by_time" and not self.time_column:
            raise ValueError("The mode `incremental_by_time` needs `time_column`.")
        if len(self.parts) not in (1, 2) or not all(self.parts):
            raise ValueError("Write `table` as `table` or `schema.table`.")
        return self

    @property
    def parts(self) -> list[str]:
        return name_parts(self.table)

    def in_environment(self, environment: str) -> Self:
        schema, name = ["main", *self.parts][-2:]
        table = dotted_name([f"{environment}_{schema}", name])
        return self.model_copy(update={"table": table})
