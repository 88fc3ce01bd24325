"""Row-level changes to an Iceberg table, as a step."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from seeknal_dagster.components.steps.registry import register_step
from seeknal_dagster.components.steps.step import Step
from seeknal_dagster.components.steps.table import Table
from seeknal_dagster.models import Lowered, Many, Sql
from seeknal_dagster.sqltext import code_tokens


@register_step("iceberg_dml")
class IcebergDml(Step):
    """Pass the rows on, and change an Iceberg table once the node is published in production."""

    example = "- iceberg_dml: {operation: delete, table: lake.shop.orders, where: amount < 0}"

    operation: Annotated[Literal["delete", "update", "merge"], Lowered]
    """A merge takes the node's rows, so only other `iceberg_dml` steps may follow it."""
    table: str = Field(pattern=r"^[^.]+(\.[^.]+){2,}$")
    """As `catalog.namespace.table`."""
    where: Sql | None = None
    """The rows to delete or update. In a merge, a condition on `source` and `target` to update."""
    set: dict[str, Sql] = Field(default_factory=dict)
    """For an update: each column's new value."""
    keys: Many[str] = ()
    """For a merge: the columns that match rows."""
    catalog_uri: str | None = None
    """By default the profile's."""
    warehouse: str | None = None
    """By default the profile's."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.operation != "merge" and not code_tokens(self.where or ""):
            raise ValueError(
                f"{self.operation.upper()} with no WHERE would change every row. Give `where`."
            )
        if bool(self.set) != (self.operation == "update"):
            raise ValueError("An update needs `set`, and no other operation takes it.")
        if bool(self.keys) != (self.operation == "merge"):
            raise ValueError("A merge needs `keys`, and no other operation takes them.")
        return self

    def compile(self, table: Table) -> Table:
        # The change is one of the node's deliveries, which no dry run or failed build reaches.
        table.chosen(self.keys)
        return table
