"""What every kind of node is: typed options, a few facts that need no data, and a build."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pydantic import Field, NonNegativeInt

from seeknal_dagster.errors import BuildError, Fault
from seeknal_dagster.models import OpenModel
from seeknal_dagster.project.node import Node
from seeknal_dagster.project.partitions import Partitions
from seeknal_dagster.project.project import Project
from seeknal_dagster.project.settings import EngineName
from seeknal_dagster.project.templating.resolver import Resolver
from seeknal_dagster.results import CheckResult
from seeknal_dagster.warehouse.records import Build, Table

if TYPE_CHECKING:
    from seeknal_dagster.kinds.context import BuildContext


@dataclass(frozen=True)
class Watch:
    """What a node's result depends on, besides its own keys and its inputs."""

    files: tuple[Path, ...] = ()
    """Data files, compared by content."""
    code: Mapping[str, str] = field(default_factory=dict)
    """Digests of other code, under a user's name for each, such as a module's path."""
    clock: bool = False
    """Whether it is out of date once the day has moved on."""
    volatile: str | None = None
    """Why it must be built on every manual or scheduled run, if no change can be seen cheaply."""

    def __or__(self, other: Watch) -> Watch:
        return Watch(
            (*self.files, *other.files),
            {**self.code, **other.code},
            self.clock or other.clock,
            self.volatile or other.volatile,
        )


@dataclass(frozen=True)
class Output:
    """What a build gives. The fields are those of `Build`, which it becomes if no check fails."""

    tables: dict[str, Table] = field(default_factory=dict)
    artifacts: dict[str, str] = field(default_factory=dict)
    attributes: dict[str, Any] = field(default_factory=dict)
    memory: dict[str, Any] = field(default_factory=dict)
    checks: tuple[CheckResult, ...] = ()
    metrics: dict[str, int | float | str] = field(default_factory=dict)
    version: str | None = None
    """For a node without tables. By default it changes with the node's keys and inputs."""
    volatile: str | None = None
    """As in `Watch`, for a node that learns it only from its data."""


class Target(ABC):
    """A place outside the warehouse that receives a node's data."""

    @property
    @abstractmethod
    def name(self) -> str:
        """For people: a path, a URL's host or a table."""

    @abstractmethod
    def deliver(self, context: BuildContext, build: Build) -> None:
        """Send the data, all of it or none, or raise `BuildError`."""

    def identity(self, project: Project) -> object:
        """Two targets with one identity share their record of deliveries."""
        return repr(self)

    def is_intact(self, project: Project) -> bool:
        """False when it is cheap to see that an earlier delivery is gone."""
        return True


class NodeSpec(OpenModel):
    """The keys of one kind of node, after `{{ }}` is resolved.

    Every field is fingerprinted unless it is listed in `cosmetic`.
    """

    cosmetic: ClassVar[frozenset[str]] = frozenset({"retries", "partitions"})
    is_gate: ClassVar[bool] = False
    """Whether a failure blocks the node's children in later runs too."""
    reads_params: ClassVar[bool] = False
    """Whether `params` are options of the build, and not only values for `{{ }}`."""

    params: dict[str, Any] = Field(default_factory=dict)
    """Values for `{{ }}`, which run parameters replace, and options of the kind."""
    engine: EngineName | None = None
    dialect: EngineName | None = None
    """What the node's SQL is written in."""
    retries: NonNegativeInt = 0
    """How many more times to try a failed build."""
    partitions: Partitions | None = None
    """Build the node one window of time at a time."""

    @abstractmethod
    def build(self, context: BuildContext) -> Output: ...

    def in_run(self, node: Node, resolver: Resolver) -> Self:
        """A copy that also holds what it takes from the run in some other way than `{{ }}`."""
        return self

    def faults(self, node: Node, specs: Mapping[str, NodeSpec]) -> Iterator[Fault]:
        """What is wrong in the light of the node's inputs, or of the other nodes."""
        yield from ()

    def watch(self, node: Node, project: Project) -> Watch:
        """Called on every plan, so it starts no engine. `Sql` fields are looked into anyway."""
        return Watch()

    def definitions_used(self, node: Node, specs: Mapping[str, NodeSpec]) -> Iterable[str]:
        """The ids of the nodes whose keys it reads with no edge, so that their edits rebuild it."""
        return ()

    def code_files(self, node: Node, project: Project) -> tuple[Path, ...]:
        """The project's Python files that the node needs, which a run records."""
        return ()

    def table_ids(self, node: Node) -> tuple[str, ...]:
        """The tables that a build gives."""
        return ()

    def check_names(self) -> tuple[str, ...]:
        """The checks that a build reports."""
        return ()

    def targets(self, environment: str) -> Sequence[Target]:
        """Where builds are delivered. No other environment may share a target with production."""
        return ()

    def engine_in(self, project: Project) -> EngineName:
        """The engine that is asked for."""
        return self.engine or project.settings.engine

    @property
    def why_not_spark(self) -> str | None:
        """Why Spark would have no work in this node, whichever engine is asked for."""
        return "A node of this kind does its work in one process."

    def labels(self) -> tuple[str, ...]:
        """The technologies to show on the asset."""
        return ("duckdb",)

    @property
    def plain_query(self) -> str | None:
        """The SQL, when the node's table is nothing but that query's result over its inputs."""
        return None

    @property
    def keeps_history(self) -> bool:
        """Whether a build adds to the rows that earlier builds stored."""
        return False

    @property
    def hides_input(self) -> bool:
        """Whether it masks values, so that an error which may quote one must not be shown."""
        return False

    @property
    def has_row_order(self) -> bool:
        """False when the engine gives the rows in any order, so that order is no change."""
        return True


class Unbuildable(NodeSpec):
    """Stands in for a node that belongs in the graph but cannot run."""

    reason: str

    def build(self, context: BuildContext) -> Output:
        raise BuildError(self.reason)

    def table_ids(self, node: Node) -> tuple[str, ...]:
        return (node.id,)
