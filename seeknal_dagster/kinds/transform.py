"""A transform: SQL, steps, or both."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Self

from pydantic import model_validator

from seeknal_dagster.errors import Fault
from seeknal_dagster.kinds.spec import NodeSpec
from seeknal_dagster.kinds.sql.scripts import reference_faults, run_script
from seeknal_dagster.kinds.table import TableSpec
from seeknal_dagster.models import Sql
from seeknal_dagster.project.node import Node
from seeknal_dagster.sqltext import outer_words

if TYPE_CHECKING:
    from seeknal_dagster.kinds.context import BuildContext

_WORDS_THAT_SHUFFLE = {"group", "distinct", "join", "over", "intersect", "except"}


class Transform(TableSpec):
    transform: Sql | None = None
    """A query, or a script whose last query is the result."""

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if not (self.transform or self.steps):
            raise ValueError("A transform needs `transform` (SQL), `steps`, or both.")
        return self

    def faults(self, node: Node, specs: Mapping[str, NodeSpec]) -> Iterator[Fault]:
        yield from super().faults(node, specs)
        if self.transform:
            yield from reference_faults(
                node, self.transform, self.dialect or "duckdb", ["transform"]
            )
        elif not node.inputs:
            yield node.origin.fault("Steps need a table. List one under `inputs`.", ["steps"])

    def query(self, context: BuildContext) -> str:
        if self.transform:
            return run_script(context, self.transform)
        return f"SELECT * FROM {context.view(context.first_input())}"

    def labels(self) -> tuple[str, ...]:
        return ("sql", *super().labels()) if self.transform else super().labels()

    @property
    def plain_query(self) -> str | None:
        # An audit's own SQL may read the inputs too.
        has_other_sql = self.steps or any(audit.sql for audit in self.audits)
        return None if has_other_sql or self.keeps_history else self.transform

    @property
    def has_row_order(self) -> bool:
        if self.steps or not self.transform:
            return True
        words = set(outer_words(self.transform))
        return "order" in words or not words & _WORDS_THAT_SHUFFLE
