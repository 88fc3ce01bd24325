"""Sets of options that several commands take whole, and the run that they describe."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from seeknal_dagster.cli import options

if TYPE_CHECKING:
    from seeknal_dagster.planning.selection import Scope
    from seeknal_dagster.planning.tasks import BoundProject

Text = str | None
Names = list[str] | None


@dataclass
class Parameters:
    path: options.ProjectPath = options.HERE
    param: options.Param = None
    params: Annotated[Text, Option(metavar="JSON", help="Run parameters, as an object.")] = None
    date: Annotated[Text, Option(metavar="YYYY-MM-DD", help="The day that the run stands for.")] = (
        None
    )
    start_date: Annotated[Text, Option(help="The parameter `start_date`.")] = None
    end_date: Annotated[Text, Option(help="The parameter `end_date`.")] = None
    profile: options.Profile = None
    env: options.Environment = None

    @property
    def environment(self) -> str:
        from seeknal_dagster.warehouse.environments import environment_name

        return environment_name(self.env)

    def load(self, *, engine: Text = None, run_id: Text = None) -> BoundProject:
        from seeknal_dagster.project.parameters import parameter_values

        given = options.given_parameters(self.param, self.params)
        given |= {"run_id": run_id} if run_id else {}
        values = parameter_values(
            given, day=self.date, start_date=self.start_date, end_date=self.end_date
        )
        return options.load(
            self.path, values, profile=self.profile, environment=self.env, engine=engine
        )

    def load_node(self, name: str, *, engine: Text = None) -> tuple[BoundProject, str]:
        from seeknal_dagster.planning.selection import find_node

        bound = self.load(engine=engine)
        bound.check()
        node_id = find_node(bound.project, name)
        bound.check([node_id])
        return bound, node_id


@dataclass
class Run(Parameters):
    full: Annotated[
        bool, Option("--full", "-f", help="Build unchanged nodes too. Keeps history.")
    ] = False
    nodes: Annotated[Names, Option("--nodes", "-n", help="These and their descendants.")] = None
    tags: Annotated[Names, Option(help="Only nodes with these tags, and their ancestors.")] = None
    exclude_tags: Annotated[Names, Option(help="Leave out nodes with these tags.")] = None
    types: Annotated[Names, Option("--types", "-t", help="Only these kinds of node.")] = None
    reset: Annotated[Names, Option(metavar="NODE", help="Discard this node's history.")] = None
    run_id: Annotated[Text, Option(help="The run's id, instead of a random one.")] = None
    engine: options.Engine = None

    def load_scope(self) -> tuple[BoundProject, Scope]:
        from seeknal_dagster.planning.selection import select

        bound = self.load(engine=self.engine, run_id=self.run_id)
        names = ("nodes", "tags", "exclude_tags", "types", "reset")
        selectors = {name: options.listed(getattr(self, name)) for name in names}
        bound.check(() if any(selectors.values()) else bound.tasks)
        scope = select(bound.project, full=self.full, **selectors)
        bound.check(scope.nodes)
        return bound, scope


def spread(command: Callable[..., None]) -> Callable[..., None]:
    """Typer has no groups of options, so show it the fields of a command's first parameter."""
    first, *own = inspect.signature(command).parameters.values()
    group: Any = first.annotation
    if not is_dataclass(first.annotation):
        return command
    shared = inspect.signature(group).parameters

    @wraps(command, assigned=("__name__", "__doc__"))
    def spread_command(**values: Any) -> None:
        command(group(**{name: values.pop(name) for name in shared}), **values)

    parameters = [*own, *shared.values()]
    spread_command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return spread_command
