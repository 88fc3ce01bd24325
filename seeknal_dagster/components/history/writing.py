"""A node's `write`: how a build combines with its stored rows."""

from typing import Annotated, Literal, Self

from pydantic import model_validator

from seeknal_dagster.models import Lowered, Many, Sql, StrictModel


class Write(StrictModel):
    mode: Annotated[Literal["overwrite", "append", "upsert", "merge"], Lowered] = "overwrite"
    keys: Many[str] = ()
    """What identifies a row, for `upsert` and `merge`."""
    update: Many[str] | None = None
    """For `merge`: the columns that a matched row takes from the load. By default all."""
    update_when: Sql | None = None
    """For `merge`: a matched row is updated only if this holds. `target.x` is the stored value."""
    delete_when: Sql | None = None
    """For `merge`: a row of the load for which this holds deletes its key, and is not inserted."""
    insert: bool = True
    """For `merge`: whether a row with a new key is inserted."""

    @model_validator(mode="after")
    def _options_suit_the_mode(self) -> Self:
        if bool(self.keys) != (self.mode in ("upsert", "merge")):
            raise ValueError("`upsert` and `merge` need `keys`, and the other modes take none.")
        if self.mode != "merge" and (extra := self.model_fields_set - {"mode", "keys"}):
            raise ValueError(f"`{min(extra)}` needs `mode: merge`.")
        return self
