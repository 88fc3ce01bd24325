"""The deliveries to Delta and Iceberg that a node's steps decide."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from seeknal_dagster.components.history.scd import Scd
from seeknal_dagster.components.steps.built_in.iceberg_dml import IcebergDml
from seeknal_dagster.components.steps.step import Step
from seeknal_dagster.connectors.lakehouse.connectors import LakehouseTarget
from seeknal_dagster.kinds.spec import Target
from seeknal_dagster.kinds.targets.materializations import ConnectorTarget
from seeknal_dagster.project.project import Project
from seeknal_dagster.project.settings import PRODUCTION


@dataclass(frozen=True)
class StatementTarget(ConnectorTarget):
    position: int
    """Among the node's statements, of which two may be alike."""

    def identity(self, project: Project) -> object:
        return [self.position, super().identity(project)]


def mirrored(target: Target, scd: Scd | None) -> Target:
    """A dimension is merged into a lakehouse table, so that only changed rows are written."""
    if (
        scd
        and isinstance(target, ConnectorTarget)
        and isinstance(target.connector, LakehouseTarget)
    ):
        keys = [*scd.keys, scd.start_column] if scd.type == 2 else scd.keys
        return ConnectorTarget(target.connector.mirroring(keys))
    return target


def statement_targets(steps: Sequence[Step], environment: str) -> Iterator[Target]:
    statements = [step for step in steps if isinstance(step, IcebergDml)]
    for position, step in enumerate(statements if environment == PRODUCTION else ()):
        from seeknal_dagster.connectors.lakehouse.iceberg.connectors import IcebergTarget
        from seeknal_dagster.connectors.lakehouse.iceberg.dml import IcebergStatement

        options = {"type": "iceberg", **step.model_dump()}
        if step.operation == "merge":
            options |= {"mode": "merge", "unique_keys": step.keys, "create_table": False}
            options |= {"when_matched_update_if": step.where, "partition_by": ()}
        kind = IcebergTarget if step.operation == "merge" else IcebergStatement
        yield StatementTarget(kind.model_validate(options), position)


def check_merges_come_last(steps: Sequence[Step]) -> None:
    for position, step in enumerate(steps):
        is_merge = isinstance(step, IcebergDml) and step.operation == "merge"
        if is_merge and not all(isinstance(later, IcebergDml) for later in steps[position:]):
            raise ValueError("An `iceberg_dml` merge takes the node's rows. Move it to the end.")
