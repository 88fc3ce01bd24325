"""Steps that tell Spark how to hold the rows. They change no result, and DuckDB ignores them."""

from dataclasses import replace
from typing import Annotated, Literal, Self

from pydantic import PositiveInt, model_validator

from seeknal_dagster.components.steps import Step, Table, register_step
from seeknal_dagster.components.steps.options import Choice, Name, Several, also_called

_HINTS = {"hash": "REPARTITION", "range": "REPARTITION_BY_RANGE", "coalesce": "COALESCE"}

_Level = Literal[
    "memory_only",
    "memory_only_2",
    "memory_only_ser",
    "memory_only_ser_2",
    "memory_and_disk",
    "memory_and_disk_2",
    "memory_and_disk_ser",
    "memory_and_disk_ser_2",
    "disk_only",
    "disk_only_2",
    "disk_only_3",
    "off_heap",
]
# Only PySpark has this name, for what the JVM calls MEMORY_AND_DISK.
StorageLevel = Annotated[Choice[_Level], also_called(memory_and_disk_deser="memory_and_disk")]


@register_step("repartition")
class Repartition(Step):
    """Spread the rows over Spark's partitions. On DuckDB it does nothing."""

    shorthand = "partitions"
    example = """
    - repartition: {strategy: hash, partitions: 4, columns: [region_id]}
    """

    strategy: Choice[Literal["hash", "range", "coalesce"]] = "hash"
    """`coalesce` merges partitions without a shuffle."""
    partitions: PositiveInt | None = None
    """How many."""
    columns: Several[Name] = ()
    """The columns to hash, or to divide into ranges."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.strategy == "coalesce" and (self.columns or not self.partitions):
            raise ValueError("`coalesce` needs `partitions`, and takes no columns")
        if self.strategy == "range" and not self.columns:
            raise ValueError("`range` needs `columns`")
        if not (self.partitions or self.columns):
            raise ValueError("Give `partitions`, `columns`, or both")
        return self

    def compile(self, table: Table) -> Table:
        arguments = [str(self.partitions)] if self.partitions else []
        arguments += map(table.ref, self.columns)
        if not table.on_spark:
            return table
        select = f"SELECT /*+ {_HINTS[self.strategy]}({', '.join(arguments)}) */ * FROM"
        return replace(table, rows=f"{select} {table.unordered}", stable=False)


@register_step("cache")
class Cache(Step):
    """Have Spark keep the rows for later steps that read them again. On DuckDB it does nothing."""

    shorthand = "storage_level"
    example = """
    - cache: {storage_level: MEMORY_ONLY, eager: true}
    """

    storage_level: StorageLevel = "memory_and_disk"
    """Where the rows are kept."""
    eager: bool = False
    """Whether they are computed now, rather than when first read."""

    def compile(self, table: Table) -> Table:
        if not table.on_spark:
            return table
        return table.stored(level=self.storage_level.upper(), lazy=not self.eager)
