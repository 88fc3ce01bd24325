"""What every step is: options, some facts that need no data, and a way to become SQL."""

from abc import abstractmethod
from typing import ClassVar

from seeknal_dagster.components.steps.options import Options
from seeknal_dagster.components.steps.table import Table


class Step(Options):
    """One transformation. Its fields are its options in YAML."""

    step_name: ClassVar[str]
    """Its key in YAML, set by `register_step`."""
    example: ClassVar[str] = ""
    """YAML for the reference page."""

    @abstractmethod
    def compile(self, table: Table) -> Table | str:
        """The step's output, as a table or as a query for the session's engine."""

    def other_inputs(self) -> tuple[str, ...]:
        """The ids of the nodes that it names."""
        return ()

    def check_names(self) -> tuple[str, ...]:
        """The names of the checks that it reports."""
        return ()

    def side_tables(self) -> tuple[str, ...]:
        """The suffixes of the tables that it gives besides its output."""
        return ()

    def python_modules(self) -> tuple[str, ...]:
        """The project's modules whose code decides its result."""
        modules = (kind.__module__ for kind in type(self).__mro__ if issubclass(kind, Step))
        return tuple(dict.fromkeys(m for m in modules if not m.startswith("seeknal_dagster.")))

    @property
    def reads_clock(self) -> bool:
        """Whether its result depends on when it runs. An `Expression` is looked into anyway."""
        return False

    @property
    def hides_input(self) -> bool:
        """Whether values from before this step must never be shown."""
        return False

    def hide(self, table: Table) -> Table:
        """For a step that hides its input: the same treatment for rows that were set aside."""
        return table

    def hidden_columns(self) -> tuple[str, ...]:
        """The columns that `hide` treats."""
        return ()
