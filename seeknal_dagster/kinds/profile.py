"""A profile: the statistics of its first input, one to a row."""

from dataclasses import replace
from typing import TYPE_CHECKING

from pydantic import Field, NonNegativeInt

from seeknal_dagster.components.column_types import is_moment
from seeknal_dagster.components.statistics import Statistic, statistics
from seeknal_dagster.kinds.spec import Output
from seeknal_dagster.kinds.sql.relation import Relation
from seeknal_dagster.kinds.table import TableSpec
from seeknal_dagster.models import Many, Section
from seeknal_dagster.results import Column

if TYPE_CHECKING:
    from seeknal_dagster.kinds.context import BuildContext


class ProfileLimits(Section):
    max_top_values: NonNegativeInt = 5
    """How many of a column's most frequent values to list."""


class ProfileOptions(Section):
    columns: Many[str] = ()
    """By default, all of them."""
    params: ProfileLimits = Field(default_factory=ProfileLimits)


class Profile(TableSpec):
    profile: ProfileOptions = Field(default_factory=ProfileOptions)

    def build(self, context: BuildContext) -> Output:
        output = super().build(context)
        if any(is_moment(column.type) for column in self._columns(Relation.in_duckdb_sql(context))):
            return replace(output, volatile="its freshness_hours change with the clock")
        return output

    def query(self, context: BuildContext) -> str:
        rows, session = Relation.in_duckdb_sql(context), context.session
        if unknown := [name for name in self.profile.columns if not rows.find(name)]:
            context.log.warning(
                f"{context.node.id} skips {', '.join(unknown)}, which {rows.label} does not have."
            )
        found = statistics(
            rows.session,
            rows.source,
            self._columns(rows),
            top_values=self.profile.params.max_top_values,
            now=context.run.now,
            on_spark=context.engine_name == "spark",
        )

        def literal(text: str | None) -> str:
            return "CAST(NULL AS STRING)" if text is None else session.string(text)

        values = ",\n".join(f"({', '.join(map(literal, statistic))})" for statistic in found)
        return f"SELECT * FROM (VALUES {values}) AS profile({', '.join(Statistic._fields)})"

    def _columns(self, rows: Relation) -> list[Column]:
        wanted = {name.lower() for name in self.profile.columns}
        return [column for column in rows.columns if not wanted or column.name.lower() in wanted]
