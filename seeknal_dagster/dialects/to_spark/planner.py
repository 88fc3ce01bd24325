"""What the operators of one plan share while it is translated."""

from collections.abc import Callable, Mapping, Sequence

from seeknal_dagster.dialects.to_spark.binder import Binder, Node
from seeknal_dagster.dialects.to_spark.expressions import Expressions
from seeknal_dagster.dialects.to_spark.refusal import Untranslatable
from seeknal_dagster.dialects.to_spark.selects import Select, Steps
from seeknal_dagster.dialects.to_spark.values import Value


class Planner:
    def __init__(
        self,
        binder: Binder,
        operators: Mapping[str, Callable[[Node, Planner], Select]],
        views: Sequence[str],
    ) -> None:
        self._binder, self._operators = binder, operators
        self.steps = Steps(views)
        self.shared: dict[int, Select] = {}
        """The query's own CTEs, by their number in the plan."""
        self.outer_values: list[Select] = []
        """For each enclosing correlated subquery, the values that it is run for."""

    def __call__(self, node: Node) -> Select:
        if node["type"] not in self._operators:
            raise Untranslatable(node["type"].removeprefix("LOGICAL_").replace("_", " "))
        return self._operators[node["type"]](node, self)

    def child(self, node: Node) -> Select:
        return self(node["children"][0])

    def over(self, *selects: Select) -> Expressions:
        return Expressions(self._binder, [value for one in selects for value in one.columns])


def picked(columns: tuple[Value, ...], positions: Sequence[int] | None) -> tuple[Value, ...]:
    """The plan lists no positions where all columns are kept."""
    return tuple(columns[at] for at in positions) if positions else columns
