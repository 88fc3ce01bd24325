"""The options of a surrogate key."""

from typing import Annotated, Literal, Self

from pydantic import model_validator

from seeknal_dagster.components.steps.registry import register_step
from seeknal_dagster.components.steps.step import Step
from seeknal_dagster.components.steps.table import Table
from seeknal_dagster.models import Lowered, Many


@register_step("surrogate_key")
class SurrogateKey(Step):
    """Add a key that never changes and is never reused. Only `scd` may come after it."""

    example = "surrogate_key: {column: sk, strategy: row_number, order_by: [id]}"

    column: str = "surrogate_key"
    """The new column."""
    strategy: Annotated[
        Literal["monotonic", "monotonically_increasing_id", "row_number", "uuid"], Lowered
    ] = "monotonic"
    """`monotonic` numbers new rows in any order, `row_number` by `order_by`; `uuid` is random."""
    order_by: Many[str] = ()
    """The order in which `row_number` numbers new rows."""
    keys: Many[str] = ()
    """What a key stands for. By default a row of `scd` or `write`, else `order_by`, else all."""

    @model_validator(mode="after")
    def _is_ordered(self) -> Self:
        if self.strategy == "row_number" and not self.order_by:
            raise ValueError("`row_number` needs `order_by`, or its keys would be arbitrary.")
        return self

    def compile(self, table: Table) -> Table:
        # Only the node knows the keys that were given before, so it adds the column.
        table.chosen([*self.keys, *self.order_by])
        return table.without_order()
