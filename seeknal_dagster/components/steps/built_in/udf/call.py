"""One use of a user's Python function, ready for either engine."""

from dataclasses import dataclass
from typing import Any

from seeknal_dagster.engines.datatypes import DataType


@dataclass(frozen=True)
class Call:
    form: str
    label: str
    """The function's name in the project."""
    function: Any
    """The Python function, or None for a JVM class."""
    inputs: list[str]
    keys: list[str]
    outputs: dict[str, DataType]
    """The columns that it gives: one, unless it returns frames."""

    @property
    def output(self) -> str:
        return next(iter(self.outputs))

    @property
    def result(self) -> DataType:
        return self.outputs[self.output]
