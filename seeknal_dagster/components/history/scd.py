"""The options of a slowly changing dimension."""

from typing import Annotated, Literal

from pydantic import Field

from seeknal_dagster.components.steps.registry import register_step
from seeknal_dagster.components.steps.step import Step
from seeknal_dagster.components.steps.table import Table
from seeknal_dagster.models import Many


@register_step("scd")
class Scd(Step):
    """Combine the rows with those of earlier loads. Only `surrogate_key` may come after it."""

    example = "scd: {type: 2, keys: [id], deletes: close}"

    type: Annotated[int, Field(ge=1, le=4)]
    """1 overwrites, 2 keeps versions, 3 keeps previous values, 4 keeps a history table."""
    keys: Many[str] = Field(min_length=1)
    """The business key."""
    track: Many[str] = ()
    """Columns whose change is kept, by default all. The others are updated in place."""
    deletes: Literal["ignore", "close"] = "ignore"
    """What happens to a key that is absent from the input."""
    effective: str | None = None
    """A column that says when each row became true. By default the run's time."""
    allow_empty: bool = False
    """Whether an empty input may close every row."""
    start_column: str = "start_date"
    """Type 2: when a version began."""
    end_column: str = "end_date"
    """Types 2 and 4: when a version ended."""
    current_column: str = "is_current"
    """Type 2: whether a version is open."""
    previous_prefix: str = "prev_"
    """Type 3: starts the names of the columns that hold previous values."""
    effective_column: str = "effective_date"
    """Type 4: when a version began."""
    history_suffix: str = Field("history", pattern=r"^\w+$")
    """Type 4: ends the name of the history table."""

    def compile(self, table: Table) -> Table:
        # Only the node knows the stored rows, so it does the combining.
        table.chosen([*self.keys, *self.track, *filter(None, [self.effective])])
        return table.without_order()

    def side_tables(self) -> tuple[str, ...]:
        return (self.history_suffix,) if self.type == 4 else ()
