"""A feature group: rows about an entity, each true from its event time."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BeforeValidator, Field

from seeknal_dagster.errors import Fault
from seeknal_dagster.kinds.spec import NodeSpec
from seeknal_dagster.kinds.sql.scripts import reference_faults, run_script
from seeknal_dagster.kinds.table import TableSpec
from seeknal_dagster.models import Many, Section, Sql
from seeknal_dagster.project.node import Node

if TYPE_CHECKING:
    from seeknal_dagster.kinds.context import BuildContext


class Entity(Section):
    name: str = Field(min_length=1)
    join_keys: Many[str] = ()
    """The columns that identify it. By default, `<name>_id`."""

    @property
    def keys(self) -> tuple[str, ...]:
        return self.join_keys or (f"{self.name}_id",)


def _from_name(value: Any) -> Any:
    return {"name": value} if isinstance(value, str) else value


class FeatureGroup(TableSpec):
    cosmetic = TableSpec.cosmetic | {"features", "mode", "feature_start_time", "feature_end_time"}

    entity: Annotated[Entity, BeforeValidator(_from_name, json_schema_input_type=Entity | str)]
    """`{name, join_keys}`, or a name `e`, whose key is `e_id`."""
    transform: Sql | None = None
    """SQL in which the first input is also named `source`. Without it, the rows are the input's."""
    features: dict[str, Any] | list[Any] | None = None
    """Documentation of the features. It never selects or casts."""
    mode: str | None = None
    """Like the two times, it concerns only Seeknal's own offline store, and has no effect."""
    feature_start_time: Any = None
    feature_end_time: Any = None

    def attributes(self) -> dict[str, Any]:
        entries = (*self.materialization, *self.materializations)
        return {
            "entity": self.entity.name,
            "join_keys": list(self.entity.keys),
            "event_time_col": next((e.event_time_col for e in entries if e.event_time_col), None),
            "ttl_days": next((e.ttl_days for e in entries if e.ttl_days is not None), None),
        }

    def faults(self, node: Node, specs: Mapping[str, NodeSpec]) -> Iterator[Fault]:
        yield from super().faults(node, specs)
        if self.transform:
            dialect = self.dialect or "duckdb"
            yield from reference_faults(node, self.transform, dialect, ["transform"])

    def query(self, context: BuildContext) -> str:
        if not self.transform:
            return f"SELECT * FROM {context.view(context.first_input())}"
        has_input = any(id in context.tables for id in context.node.inputs)
        aliases = {"source": context.first_input()} if has_input else {}
        return run_script(context, self.transform, aliases)
