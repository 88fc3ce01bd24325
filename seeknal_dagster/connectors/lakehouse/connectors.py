"""What Delta's and Iceberg's sources and targets share."""

from abc import abstractmethod
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from seeknal_dagster.connectors.connector import Delivery, SourceConnector, TargetConnector
from seeknal_dagster.connectors.lakehouse.changes import Change, Mode
from seeknal_dagster.connectors.lakehouse.fitting import Batch, fit
from seeknal_dagster.connectors.lakehouse.routing import report_one_task
from seeknal_dagster.errors import BuildError, NotOnSpark, did_you_mean
from seeknal_dagster.models import Lowered, Many, Sql
from seeknal_dagster.project.project import Project
from seeknal_dagster.results import Column

if TYPE_CHECKING:
    from seeknal_dagster.engines.spark.session import SparkSqlSession

Instant = Annotated[
    datetime, AfterValidator(lambda at: at if at.tzinfo else at.replace(tzinfo=UTC))
]
# Seeknal writes `schema_evolution` as a mapping too.
Evolution = Annotated[
    bool,
    BeforeValidator(lambda v: v.get("mode") == "auto" if isinstance(v, dict) else v),
]


class LakehouseSource(SourceConnector):
    variable_prefixes = ("AWS_", "KEYCLOAK_", "LAKEKEEPER_")

    timestamp: Instant | None = None
    """Read the table as it was then. UTC, unless it has an offset."""

    def read_on_spark(self, spark: SparkSqlSession, project: Project) -> str | None:
        """A query for Spark, if Spark can read the table with the values that `read` gives."""
        try:
            return self._spark_query(spark, project)
        except NotOnSpark as refusal:
            report_one_task(f"reads {self.table}", refusal)
            return None

    @abstractmethod
    def _spark_query(self, spark: SparkSqlSession, project: Project) -> str: ...

    @property
    def has_row_order(self) -> bool:
        return False


class LakehouseTarget(TargetConnector):
    own_types: ClassVar[dict[str, str]] = {}
    """How the format stores DuckDB's types, where it differs from the other format."""

    mode: Annotated[Mode, Lowered] = "append"
    unique_keys: Many[str] = ()
    partition_by: Many[str] = ()
    when_matched_update_if: Sql | None = None
    compare_columns: Many[str] = ()
    when_not_matched: Literal["insert", "skip"] = "insert"
    when_not_matched_by_source: Literal["keep", "delete"] = "keep"
    create_table: bool = True
    schema_evolution: Evolution = False

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.type == "delta" and (lack := self.lack):  # Iceberg's may come from the profile.
            raise ValueError(lack)
        return self

    @property
    def lack(self) -> str | None:
        if self.mode in ("upsert", "merge") and not self.unique_keys:
            return f"The mode `{self.mode}` needs `unique_keys`."
        if self.mode == "insert_overwrite" and not self.partition_by:
            return "The mode `insert_overwrite` needs `partition_by`."
        return None

    def mirroring(self, keys: Sequence[str]) -> Self:
        """Unless it has a mode of its own, a target that is kept equal to the node's table."""
        if "mode" in self.model_fields_set:
            return self
        merging = {"mode": "merge", "unique_keys": tuple(keys), "schema_evolution": True}
        return self.model_copy(update={**merging, "when_not_matched_by_source": "delete"})

    def change(self, batch: Batch, delivery: Delivery, stored: Sequence[Column]) -> Change:
        """`stored` is empty if the table does not exist."""
        if self.lack:
            raise BuildError(self.lack)
        if not (stored or self.create_table):
            raise BuildError("The table does not exist. Create it, or set `create_table: true`.")
        given = {column.name.lower() for column in batch.columns}
        batch = fit(batch, stored, self.own_types, may_add=self.schema_evolution)
        names = {name.lower(): name for name, _ in batch.columns if name.lower() in given}

        def spelled(option: str) -> tuple[str, ...]:
            for name in getattr(self, option):
                if name.lower() not in names:
                    hint = did_you_mean(name, names.values())
                    raise BuildError(f"`{option}` names '{name}', which is not a column.{hint}")
            return tuple(names[name.lower()] for name in getattr(self, option))

        keys = spelled("unique_keys") if self.mode in ("upsert", "merge") else ()
        updated = tuple(name for name in names.values() if name not in keys)
        return Change(
            mode=self.mode,
            batch=batch,
            token=delivery.token,
            is_first=not stored,
            added=batch.columns[len(stored) :] if stored else (),
            keys=keys,
            partition_by=spelled("partition_by"),
            updated=updated,
            compared=spelled("compare_columns") or updated,
            condition=self.when_matched_update_if,
            dialect=delivery.dialect,
            inserts=self.when_not_matched == "insert" or not keys,
            deletes=self.when_not_matched_by_source == "delete",
        ).checked()
