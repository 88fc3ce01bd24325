"""Types without a connector. Their nodes load, so that the graph is whole, and fail when built."""

from seeknal_dagster.connectors.connector import (
    Access,
    Delivery,
    Mark,
    Signs,
    SourceConnector,
    TargetConnector,
)
from seeknal_dagster.errors import BuildError
from seeknal_dagster.project.project import Project


class UnsupportedSource(SourceConnector):
    supported: tuple[str, ...]

    def signs(self, project: Project) -> Signs:
        return Signs()

    def read(self, access: Access, since: Mark | None = None) -> str:
        known = ", ".join(sorted(self.supported))
        raise BuildError(f"Sources of type '{self.type}' are not supported. Use {known}.")


class UnsupportedTarget(TargetConnector):
    supported: tuple[str, ...]

    def write(self, access: Access, delivery: Delivery) -> None:
        raise BuildError(
            f"Targets of type '{self.type}' are not supported. Use "
            f"{', '.join(sorted(self.supported))}, or set `enabled: false` to build without it."
        )
